package core_test

import (
	"errors"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// FuzzParse holds that any text is refused with a CompileError, or is a program that survives printing.
func FuzzParse(f *testing.F) {
	f.Add(string(read(f, "testdata/text/tour.core")))
	eachCase(f, func(_, src string) { f.Add(src) })
	f.Fuzz(func(t *testing.T, src string) {
		checked, err := admit("fuzz.core", src)
		if err != nil && !errors.As(err, new(*core.CompileError)) {
			t.Fatalf("%T: %v", err, err)
		}
		if err == nil && len(checked.Program.Segment().Bytes) < 1<<16 {
			roundTrip(t, checked.Program)
		}
	})
}

// FuzzCheck damages programs in memory, as no text could.
func FuzzCheck(f *testing.F) {
	sources := validSources(f)
	f.Add(uint64(0))
	f.Fuzz(func(t *testing.T, seed uint64) { checkDamaged(t, sources, seed) })
}

func TestDamagedPrograms(t *testing.T) {
	sources := validSources(t)
	for seed := range uint64(4000) {
		checkDamaged(t, sources, seed)
	}
}

// validSources returns the tour, as often as all the other cases that parse together.
func validSources(t testing.TB) (sources []string) {
	tour := string(read(t, "testdata/text/tour.core"))
	eachCase(t, func(name, src string) {
		if name == "regions.core" {
			sources = append(sources, src, tour)
		}
	})
	return sources
}

func checkDamaged(t *testing.T, sources []string, seed uint64) {
	rng := rand.New(rand.NewPCG(seed, 0))
	p, err := core.Parse("a.core", []byte(sources[rng.IntN(len(sources))]))
	if err != nil {
		t.Fatal(err)
	}
	_, before := core.Check(p)
	hash := p.Hash()
	for range 1 + rng.IntN(2) {
		parts := appendParts(nil, reflect.ValueOf(p).Elem())
		damage(parts[rng.IntN(len(parts))], rng)
	}
	_, err = core.Check(p)
	switch same := p.Hash() == hash; {
	case err == nil:
		if _, err := admit("printed.core", p.StringWithPositions()); err != nil && p.Func("main") < 0 {
			t.Fatalf("seed %d: an accepted program does not read back: %v\n%v", seed, err, p)
		}
	case !errors.As(err, new(*core.CompileError)):
		t.Fatalf("seed %d: %T: %v", seed, err, err)
	case same && before == nil:
		t.Fatalf("seed %d: the hash is that of the sound program, though %v", seed, err)
	}
}

// appendParts appends v and every field and element in it, but for the insides of types and most positions.
func appendParts(parts []reflect.Value, v reflect.Value) []reflect.Value {
	switch v.Kind() {
	case reflect.Struct:
		if _, ok := v.Interface().(core.Position); ok {
			return append(parts, v.FieldByName("Caller"))
		}
		for i := range v.NumField() {
			parts = appendParts(parts, v.Field(i))
		}
		return parts
	case reflect.Slice:
		for i := range v.Len() {
			parts = appendParts(parts, v.Index(i))
		}
	case reflect.Pointer:
		if v.Type() == reflect.TypeFor[*core.Func]() && !v.IsNil() {
			parts = appendParts(parts, v.Elem())
		}
	}
	return append(parts, v)
}

func damage(v reflect.Value, rng *rand.Rand) {
	number := []int64{-1, 0, 1, 2, 3, 8, rng.Int64N(20), rng.Int64N(100), 1<<31 - 1, rng.Int64()}[rng.IntN(10)]
	switch {
	case v.CanInt():
		v.SetInt(number)
	case v.CanUint():
		v.SetUint(uint64(number))
	case v.Kind() == reflect.String:
		v.SetString([]string{"", "int", "true", "a b", "%1", "default", "\xff"}[rng.IntN(7)])
	case v.Type() == reflect.TypeFor[*core.Type]():
		pending, _ := core.DeclareRecord("pending")
		types := []*core.Type{
			nil, new(core.Type), pending, core.RefTo(pending), core.TupleOf(pending), core.RefTo(nil), core.SumOf(),
			core.ViewOf(op.I32, core.U8, true), core.ViewOf(op.String, core.F64, true), core.ArrayOf(-1, core.Int),
			core.ArrayOf(0, core.String), core.Unit, core.Bool, core.I64, core.F32, core.String, core.SliceOf(core.Int),
		}
		v.Set(reflect.ValueOf(types[rng.IntN(len(types))]))
	case v.Kind() == reflect.Slice && v.Len() > 0 && number&1 == 0:
		v.SetLen(v.Len() - 1)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
	default:
		v.SetZero()
	}
}
