//go:build amd64 || arm64

package gosource

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/x64native/jit"
)

// agree calls an entry and a Go function with the same random arguments, and compares
// their results or panics, and what they leave in the arguments.
func agree(t *testing.T, prog *core.Program, entry string, fn reflect.Value, rounds int) {
	t.Helper()
	for _, engine := range engines {
		unit, err := jit.Compile(prog, entry, engine.options...)
		if err != nil {
			t.Fatalf("%s: %v", engine.name, err)
		}
		defer unit.Close()
		for round := range rounds {
			want := callGo(fn, arguments(fn.Type(), round))
			if got := callUnit(t, unit, arguments(fn.Type(), round)); got != want {
				t.Fatalf("%s, given %s:\n got %s\nwant %s", engine.name, show(arguments(fn.Type(), round)), got, want)
			}
		}
	}
}

func callGo(fn reflect.Value, args []reflect.Value) (outcome string) {
	defer func() {
		if r := recover(); r != nil {
			outcome = describePanic(fmt.Sprint(r))
		}
		outcome += ", leaving " + show(args)
	}()
	return show(fn.Call(args))
}

func callUnit(t *testing.T, unit *jit.Unit, args []reflect.Value) string {
	plain := make([]any, len(args))
	for i, arg := range args {
		plain[i] = arg.Interface()
	}
	results, err := unit.Call(t.Context(), plain...)
	if err != nil {
		return describeError(err) + ", leaving " + show(args)
	}
	values := make([]reflect.Value, len(results))
	for i, result := range results {
		values[i] = reflect.ValueOf(result)
	}
	return show(values) + ", leaving " + show(args)
}

// show writes values without their types' names. Floats are exact, but all NaNs are alike.
func show(values []reflect.Value) string {
	words := make([]string, len(values))
	for i, v := range values {
		var parts []reflect.Value
		switch v.Kind() {
		case reflect.Invalid, reflect.Interface, reflect.Pointer:
			words[i] = "nil"
			if v.IsValid() && !v.IsNil() {
				if err, ok := v.Interface().(error); ok {
					words[i] = err.Error()
				} else {
					words[i] = show([]reflect.Value{v.Elem()})
				}
			}
		case reflect.Struct:
			for _, field := range v.Fields() {
				parts = append(parts, field)
			}
			words[i] = show(parts)
		case reflect.Slice, reflect.Array:
			for _, elem := range v.Seq2() {
				parts = append(parts, elem)
			}
			words[i] = show(parts)
			if v.Kind() == reflect.Slice {
				words[i] += fmt.Sprint("cap ", v.Cap(), v.IsNil())
			}
		case reflect.String:
			words[i] = fmt.Sprintf("%q", v.String())
		default:
			words[i] = fmt.Sprint(v)
		}
	}
	return "(" + strings.Join(words, " ") + ")"
}

func arguments(fn reflect.Type, round int) (args []reflect.Value) {
	r := rand.New(rand.NewPCG(uint64(round), 1))
	for t := range fn.Ins() {
		args = append(args, reflect.New(t).Elem())
		fill(r, args[len(args)-1])
	}
	return args
}

func fill(r *rand.Rand, v reflect.Value) {
	switch {
	case v.CanInt():
		v.SetInt(int64(randomBits(r)))
	case v.CanUint():
		v.SetUint(randomBits(r))
	case v.CanFloat():
		v.SetFloat(randomFloat(r))
	case v.Kind() == reflect.Bool:
		v.SetBool(r.IntN(2) == 0)
	case v.Kind() == reflect.String:
		v.SetString(randomText(r))
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(r, v.Elem())
	case v.Kind() == reflect.Struct:
		for _, field := range v.Fields() {
			if field.CanSet() {
				fill(r, field)
			}
		}
	case v.Type() == reflect.TypeFor[[]byte]() && r.IntN(8) > 0:
		v.SetBytes([]byte(randomText(r)))
		v.SetCap(v.Len())
	default:
		if v.Kind() == reflect.Slice {
			n := r.IntN(12)
			v.Set(reflect.MakeSlice(v.Type(), n, n))
		}
		for _, elem := range v.Seq2() {
			fill(r, elem)
		}
	}
}

func oneOf[T any](r *rand.Rand, values ...T) T { return values[r.IntN(len(values))] }

func randomBits(r *rand.Rand) uint64 {
	edge := uint64(1)<<oneOf(r, 0, 7, 8, 11, 15, 16, 31, 32, 63) - uint64(r.IntN(2))
	return oneOf(r, edge, -edge, r.Uint64N(4), r.Uint64N(128), -r.Uint64N(400), r.Uint64N(0x600), r.Uint64N(0x20000), 0xd800+r.Uint64N(0x800),
		r.Uint64(), r.Uint64()>>r.IntN(64))
}

func randomFloat(r *rand.Rand) float64 {
	edge := oneOf(r, 0, 0.5, 0.49999999999999994, 1, 2.5, 0x1p31, 0x1p52+1, 0x1p63, 0x1p64, 1e30, 5e-324, math.MaxFloat64, math.Inf(1), math.NaN())
	return oneOf(r, edge, -edge, r.NormFloat64(), r.NormFloat64()*100, math.Float64frombits(r.Uint64()))
}

func randomText(r *rand.Rand) (text string) {
	for range oneOf(r, 0, 1, 1, 2, 3, 6, 12) {
		text += oneOf(r, "a", "a", "A", "b", "ab", " ", "/", ".", "7", "k", "\u212a", "é", "É", "\u2003", "😀", "\ufffd", "\xff", "\xe2\x82", "\xed\xa0\x80", "\x80")
	}
	return text
}
