package pipeline_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64native/pipeline"
	"github.com/residua/residua/x64target"
)

// TestFallbacks damages one of two recursive functions in the first few attempts, and sees which are still vectorized.
func TestFallbacks(t *testing.T) {
	const loop = "(a []int32, n int) { if n > 0 { SELF(a, n-1); SELF(a, n-2) }; for i := range a { a[i] += 3 }; a[n] = 0 }\n"
	source := "package p\nfunc F(a []int32, n int) { g(a, n); h(a, n) }\nfunc g" + strings.ReplaceAll(loop, "SELF", "g") + "func h" + strings.ReplaceAll(loop, "SELF", "h")
	p, err := gosrc.Compile("f.go", []byte(source), "F")
	if err != nil {
		t.Fatal(err)
	}
	checked, err := core.Check(p)
	if err != nil {
		t.Fatal(err)
	}
	for damaged, want := range [][]string{{"g", "h"}, {"h"}, nil, nil} {
		attempts := 0
		damage := func(p *machineir.Program) {
			attempts++
			for _, f := range p.Funcs {
				for i := range f.Instrs {
					if in := &f.Instrs[i]; f.Name == "g" && in.Op == machineir.Store && attempts <= damaged {
						in.Imm += 4
					}
				}
			}
		}
		a, _, err := pipeline.Compile(checked, []int{p.Func("F")}, pipeline.Options{Target: x64target.AVX2, Transform: damage})
		if err != nil {
			t.Fatal(err)
		}
		var vectorized []string
		for _, f := range a.Final.Funcs {
			if slices.ContainsFunc(f.Instrs, func(in machineir.Instr) bool { return in.Type.IsVector() }) {
				vectorized = append(vectorized, f.Name)
			}
		}
		slices.Sort(vectorized)
		if !slices.Equal(vectorized, want) || attempts != damaged+1 || (a.Unproved != nil) != (damaged > 0) || a.Final.AsLowered != (damaged == 3) {
			t.Errorf("with %d damaged, %v are vectorized after %d attempts; unproved: %v", damaged, vectorized, attempts, a.Unproved)
		}
	}
}
