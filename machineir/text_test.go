package machineir_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/residua/residua/machineir"
)

func ExampleCursor() {
	f := machineir.NewFunc("double", 4)
	c := machineir.Cursor{F: f, Block: f.NewBlock()}
	x := f.NewParam(c.Block, machineir.I64)
	f.Results = []machineir.Type{machineir.I64}
	c.End(machineir.End{Kind: machineir.Return}, c.Op(machineir.Add, x, x))
	fmt.Print(f)
	// Output:
	// func "double" i64
	// b0(v1: i64):
	// 	v2: i64 = add v1, v1
	// 	return v2
}

func sample(t testing.TB) string {
	src, err := os.ReadFile("testdata/all.mir")
	if err != nil {
		t.Fatal(err)
	}
	return string(src)
}

func TestTextRoundTrips(t *testing.T) {
	src := sample(t)
	for _, saved := range []string{src, "\uFEFF" + strings.ReplaceAll(src, "\n", "\r\n"), strings.TrimSpace(src)} {
		p, err := machineir.Parse([]byte(saved))
		if err != nil {
			t.Fatal(err)
		}
		if err := p.Check(); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(src, p.Clone().String()); diff != "" {
			t.Error(diff)
		}
	}
}

func TestFaultsAreFoundAndChangeTheHash(t *testing.T) {
	src := sample(t)
	good, _ := machineir.Parse([]byte(src))
	for _, fault := range []struct{ old, new, want string }{
		{"check.ult v3, v2", "check.ult v3, v4", "does not dominate"},
		{"\texit #0", "\tctxstore v7 #0", "does not dominate"},
		{"check.ult", "check.flt", "ill-typed"},
		{"v2 #0", "v2 #3", "ill-typed"},
		{"check.ult v3, v2 #0", "check.eq v1, v1 #2", "ill-typed"},
		{"alloc #1", "alloc #2", "ill-typed"},
		{"v16: ptr(1)", "v16: f64", "ill-typed"},
		{"slot #0", "slot #2", "ill-typed"},
		{"call v3, v5", "call v5, v3", "ill-typed"},
		{"v6: f64 = result", "v6: i64 = result", "ill-typed"},
		{"ctxstore v6 #0", "ctxstore v6 #32", "ill-typed"},
		{"ctxstore v6 #0", "ctxstore v6 #120", "ill-typed"},
		{"v9: f64x4", "v9: f64x2", "ill-typed"},
		{"load8s v1 @param0", "load8s v2", "ill-typed"},
		{"ptradd v7, v2", "ptradd v2, v2", "ill-typed"},
		{"ptradd v7, v2", "ptradd v7, v7", "ill-typed"},
		{"ptradd v7, v2", "add v7, v7", "ill-typed"},
		{"ptradd v7, v2", "bitcast v2", "ill-typed"},
		{"ptradd v7, v2", "argptr v3", "ill-typed"},
		{"ptradd v7, v2", "ctxload #0", "ill-typed"},
		{"ptradd v7, v2", "select.eq v2, v2, v7, v2", "ill-typed"},
		{"ptradd v7, v2", "mask.eq v7, v7", "ill-typed"},
		{"address v13", "bitcast v13", "ill-typed"},
		{"v12: ptr = const #0", "v12: ptr = const #8", "ill-typed"},
		{"v8: f64x4", "v8: ptrx4", "ill-typed"},
		{"store.view v4", "store32 v4", "ill-typed"},
		{"pointers v4, v2", "pointers v2, v2", "ill-typed"},
		{"b1(v13), b4", "b1(v14), b4", "do not fit"},
		{"v1 @param0", "v1 @slot0", "wrong view"},
		{"load v7", "load v7 @slot2", "wrong view"},
		{"add v8, v8", "add v8, v8 @data", "wrong view"},
		{"v13: ptr", "v13: ptr(0)", "wrong view or shape"},
		{"[-1, 3]", "[3, 3]", "ill-formed end"},
		{"b1(v13), b4", "b1, b4", "do not fit"},
		{"b1(v13), b4", "b1(v13), b2", "ill-formed end"},
		{"b1(v13), b4", "b1(v13), b0", "no edge may go"},
		{"return v3", "return v1", "ill-formed end"},
		{"v2: i64):", "v2: f64):", "the entry must"},
	} {
		p, err := machineir.Parse([]byte(strings.Replace(src, fault.old, fault.new, 1)))
		if err != nil {
			t.Fatal(err)
		}
		if err, ok := errors.AsType[*machineir.CheckError](p.Check()); !ok || !strings.Contains(err.Msg, fault.want) {
			t.Errorf("%s: got %v, want %q", fault.new, err, fault.want)
		}
		if p.Hash() == good.Hash() {
			t.Errorf("%s: the hash did not change", fault.new)
		}
	}
}

func FuzzParse(f *testing.F) {
	src := sample(f)
	for n := 0; n < len(src); n += 7 {
		f.Add(src[:n])
	}
	f.Fuzz(func(t *testing.T, src string) {
		p, err := machineir.Parse([]byte(src))
		if err != nil || p.Check() != nil {
			return
		}
		if again, err := machineir.Parse([]byte(p.String())); err != nil || again.Hash() != p.Hash() {
			t.Errorf("the text of a checked program reads back differently: %v\n%s", err, p)
		}
	})
}
