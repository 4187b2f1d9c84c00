//go:build amd64 || arm64

package gosource

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/x64native/jit"
)

// A fault is a mistake that some compiler has shipped, as a body for func(a, b T) R.
type fault struct {
	operands, result, body string
	a, b                   any
	want                   string
}

// literal returns Go source for a value, which the optimizer can fold though the type checker cannot.
func literal(v any) string {
	if f, ok := v.(float64); ok {
		return fmt.Sprintf("math.Float64frombits(%#x)", math.Float64bits(f))
	}
	return fmt.Sprintf("%T(%[1]v)", v)
}

func knownFaults() (faults []fault) {
	for _, operator := range []string{"<", "<=", ">", ">=", "==", "!="} {
		want, negated := "9", "7"
		if operator == "!=" {
			want, negated = negated, want
		}
		for _, pair := range [][2]any{{math.NaN(), 2.5}, {2.5, math.NaN()}, {math.NaN(), math.NaN()}} {
			for body, want := range map[string]string{
				"if a # b { return 7 }; return 9":                        want,
				"r := 9; if float32(a) # float32(b) { r = 7 }; return r": want,
				"if c := !(a # b); c { return 7 }; return 9":             negated,
				"r := 9.0; if a # b { r = 7 }; return int(r)":            want,
				"for r := 7; a # b; { return r }; return 9":              want,
			} {
				faults = append(faults, fault{"float64", "int", strings.Replace(body, "#", operator, 1), pair[0], pair[1], want})
			}
		}
	}
	for _, pair := range [][2]any{{int64(math.MinInt64), int64(-1)}, {int32(math.MinInt32), int32(-1)}, {int16(math.MinInt16), int16(-1)}, {int8(math.MinInt8), int8(-1)}} {
		t := fmt.Sprintf("%T", pair[0])
		faults = append(faults,
			fault{t, t, "return a % b", pair[0], pair[1], "0"},
			fault{t, t, "return a / b", pair[0], pair[1], fmt.Sprint(pair[0])},
			fault{t, t, "return a / (b + 1)", pair[0], pair[1], "f.go:3: integer divide by zero"})
	}
	for t, want := range map[string][2]int{
		"uint8": {456, 200}, "int8": {456, -56}, "uint16": {0x1c8c8, 0xc8c8}, "int16": {0x1c8c8, -0x3738},
		"uint32": {0x1_c8c8_c8c8, 0xc8c8_c8c8}, "int32": {0x1_c8c8_c8c8, -0x3737_3738},
	} {
		faults = append(faults,
			fault{"int", "int", fmt.Sprintf("var m [4]%s; m[b] = %[1]s(a); return int(m[1]) + int(m[2])", t), want[0], 1, fmt.Sprint(want[1])},
			fault{"int", "int", fmt.Sprintf("p := new(%s); *p = %[1]s(a * b); return int(*p)", t), want[0], 1, fmt.Sprint(want[1])})
	}
	const fallsThrough = "r := 0; switch a { case 1: r = 10; case 2: fallthrough; case 3: r = 30; case 4: default: r = b }; return r"
	const bounds = "f.go:4: index or slice bounds out of range"
	return append(faults,
		fault{"int", "int", fallsThrough, 2, 50, "30"},
		fault{"int", "int", fallsThrough, 4, 50, "0"},
		fault{"int", "int", fallsThrough, 5, 50, "50"},
		fault{"int", "int", "if true { return a }; return b", 7, 9, "7"},
		fault{"int", "int", "if a < b { a++ } else { a = b }; return a", 6, 9, "7"},
		fault{"int", "int", "yes := true; if yes { return a }; return b", 7, 9, "7"},
		fault{"int", "int", "s := []int{1, 2, 3}; r := s[a]\nreturn r + s[b]", 2, -4, bounds},
		fault{"int", "int", "s := [3]int{1, 2, 3}; r := s[a]\nreturn r + s[a-6]", 2, 0, bounds},
		fault{"int8", "byte", "r := \"abc\"[a]\nreturn r + \"abc\"[b]", int8(2), int8(-4), bounds},
		fault{"uint64", "int", "s := []int{1, 2, 3}; r := s[a]\nreturn r + s[b]", uint64(2), uint64(1<<32 + 1), bounds},
	)
}

func TestKnownFaults(t *testing.T) {
	for _, f := range knownFaults() {
		// Each operand is known at compile time or only at run time.
		for _, known := range []string{"", "a = " + literal(f.a), "b = " + literal(f.b), "a, b = " + literal(f.a) + ", " + literal(f.b)} {
			src := fmt.Sprintf("package p; import \"math\"\nfunc F(a, b %s) %s { %s\n%s }", f.operands, f.result, known, f.body)
			prog, err := gosrc.Compile("f.go", []byte(src), "F")
			if err != nil {
				t.Fatal(err)
			}
			expect(t, prog, src, f.want, f.a, f.b)
		}
	}
}

// Go has no saturating conversion, so this one is built.
func TestSaturation(t *testing.T) {
	for _, test := range []struct {
		to   *core.Type
		want [3]string
	}{
		{core.I64, [3]string{fmt.Sprint(int64(math.MaxInt64)), fmt.Sprint(int64(math.MinInt64)), "0"}},
		{core.U64, [3]string{fmt.Sprint(uint64(math.MaxUint64)), "0", "0"}},
		{core.I32, [3]string{"2147483647", "-2147483648", "0"}},
		{core.U8, [3]string{"255", "0", "0"}},
	} {
		for i, x := range []float64{1e30, -1e30, math.NaN()} {
			for _, constant := range []bool{false, true} {
				b := build.New()
				f := b.Func("F", test.to)
				operand := f.Param("x", core.F64)
				if constant {
					operand = f.Float(x)
				}
				f.Return(f.ConvertSat(test.to, operand))
				prog, err := b.Program()
				if err != nil {
					t.Fatal(err)
				}
				expect(t, prog, prog.String(), test.want[i], x)
			}
		}
	}
}

func expect(t *testing.T, prog *core.Program, source, want string, args ...any) {
	t.Helper()
	for _, engine := range engines {
		unit, err := jit.Compile(prog, "F", engine.options...)
		if err != nil {
			t.Fatalf("%s: %v\n%s", engine.name, err, source)
		}
		var got string
		results, err := unit.Call(t.Context(), args...)
		if trap, ok := err.(*core.Trap); ok {
			got = fmt.Sprintf("%s:%d: %v", trap.Pos.File, trap.Pos.Line, trap.Code.Error())
		} else if err != nil {
			got = err.Error()
		} else {
			got = fmt.Sprint(results[0])
		}
		unit.Close()
		if got != want {
			t.Errorf("%s: F%v gives %s, want %s\n%s", engine.name, args, got, want, source)
		}
	}
}
