//go:build amd64 || arm64

package differential_test

import (
	"context"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/x64native/jit"
	"github.com/residua/residua/x64native/pipeline"
)

// idioms returns statements that instruction selection folds into one instruction, with their near misses.
// Each leaves a value in r, or changes b or w.
func idioms() (list []string) {
	for _, t := range []string{"uint64", "uint32", "int64", "uint8"} {
		for _, relation := range []string{"<", "<=", ">", ">="} {
			for _, operands := range [][2]string{{"x", "y"}, {"x", "seven"}, {"seven", "y"}, {"w[1]", "y"}, {"x", "w[1]"}} {
				truth := fmt.Sprintf("truth(%s(%s) %s %[1]s(%[4]s))", t, operands[0], relation, operands[1])
				list = append(list, "r = y + "+truth, "r = "+truth+" + w[0]", "r = 5 - "+truth, "r = uint64(uint32(x) - uint32("+truth+"))")
			}
		}
	}
	for _, op := range []string{"+", "-", "&", "|", "^"} {
		for _, operand := range []string{"1", "200", "byte(x)", "b[2]"} {
			list = append(list, "b[y&3] "+op+"= "+operand, "b[1] = "+operand+op+"b[1]", "b[1] "+op+"= "+operand+"; r = uint64(b[1])")
		}
		list = append(list, "b[0] = byte(int8(b[0]) "+op+" -3)", "b[0] = byte(uint64(b[0]) "+op+" x)", "w[0] = uint64(byte(w[0]) "+op+" 3)")
	}
	for _, field := range []string{"x >> 3 & 31", "x >> 56 & 511", "w[0] >> 1 & (1<<40 - 1)", "uint32(x) >> 25 & 255", "byte(x >> 4)", "uint16(int32(x) >> 16)", "x & 0xffff"} {
		list = append(list, "r = y + uint64("+field+")")
	}
	for _, value := range []string{"int64(x)", "int32(x)", "int64(x) << 63"} {
		list = append(list, "{ v := "+value+"; s := v >> 63; r = uint64(v ^ s - s) }", "{ v := "+value+"; s := v >> 31; r = uint64(v ^ s - s) }")
	}
	return append(list, "r = x; if y&6 == 0 { r, w[0] = y, 0 }", "r = x; if y&6 == 0 { r++; y-- }; r *= y", "r = x*10 + y*31 + w[0]*33",
		"switch x { case 0, 7, 9, 10, 13, 63: w[0]++ }", "switch int32(x) { case -1, 0, 1: w[0]++; case 6, 7, 8: b[0]++; case 255: r = y }")
}

func TestIdioms(t *testing.T) {
	t.Parallel()
	list := idioms()
	var source strings.Builder
	source.WriteString("package p\nconst seven = 7\nfunc truth(b bool) uint64 { if b { return 1 }; return 0 }\n")
	source.WriteString("func F(which int, x, y uint64, b *[4]byte, w *[2]uint64) (r uint64) {\n_, _ = b[0], w[0]\nswitch which {\n")
	for i, statement := range list {
		fmt.Fprintf(&source, "case %d: %s\n", i, statement)
	}
	p, err := gosrc.Compile("idioms.go", []byte(source.String()+"}\nreturn r\n}\n"), "F")
	if err != nil {
		t.Fatal(err)
	}
	compile := func(option jit.Option) *jit.Unit {
		unit, err := jit.Compile(p, "F", option)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { unit.Close() })
		return unit
	}
	run := func(unit *jit.Unit, which int, x, y uint64) string {
		b, w := [4]byte{0x80, 0xff, 3, 0}, [2]uint64{math.MaxUint64, 7}
		r, err := unit.Call(context.Background(), which, x, y, &b, &w)
		return fmt.Sprint(r, err, b, w)
	}
	reference, inputs := compile(jit.Interpret()), []uint64{0, 7, 8, 255, 1 << 32, math.MaxUint64}
	for target := range pipeline.HostTarget() + 1 {
		native := compile(jit.Target(target))
		for which, statement := range list {
			for i := range len(inputs) * len(inputs) {
				x, y := inputs[i/len(inputs)], inputs[i%len(inputs)]
				if got, want := run(native, which, x, y), run(reference, which, x, y); got != want {
					t.Fatalf("%s on %v, with x = %d and y = %d: got %s, want %s", statement, target, x, y, got, want)
				}
			}
		}
	}
}

// A load keeps its offset where a constant keeps its value. Each of these is an idiom if one is taken for the other.
func TestALoadIsNotTheConstantOfItsOffset(t *testing.T) {
	t.Parallel()
	table := new([256]byte)
	for i := range table {
		table[i] = 2
	}
	const x = int32(-0x12345678)
	for expression, want := range map[string]int32{
		"x ^ x>>(b[31]&31) - x>>(b[31]&31)": x ^ x>>2 - x>>2,
		"x & int32(b[255]) | 1":             x&2 | 1,
		"int32(uint32(x) >> (b[9]&31) & 7)": x >> 2 & 7,
	} {
		p, err := gosrc.Compile("p.go", []byte("package p\nfunc F(x int32, b *[256]byte) int32 { return "+expression+" }"), "F")
		if err != nil {
			t.Fatal(err)
		}
		for target := range pipeline.HostTarget() + 1 {
			unit, err := jit.Compile(p, "F", jit.Target(target))
			if err != nil {
				t.Errorf("%s for %v: %v", expression, target, err)
				continue
			}
			if got, err := unit.Call(context.Background(), x, table); err != nil || got[0] != want {
				t.Errorf("%s for %v: got %v, %v; want %d", expression, target, got, err, want)
			}
			unit.Close()
		}
	}
}
