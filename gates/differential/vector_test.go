//go:build amd64 || arm64

package differential

import (
	"flag"
	"fmt"
	"runtime/debug"
	"slices"
	"testing"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/corpus/support/gen"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/eval"
	"github.com/residua/residua/x64native/pipeline"
	"github.com/residua/residua/x64target"
)

var loops = flag.Uint64("loops", 120, "how many generated loops to run, from -first; with 1, a failure prints the loop")

// strays returns an error if a run of p touches a byte of a buffer, or next to one, that is in none of the slices that it is given.
func strays(p *machineir.Program, test gen.Case) (err error) {
	c := newCall(test)
	within := func(address uint64, size int) {
		for i, arg := range test.Args {
			if t := c.paramType(i); t.Kind().IsView() {
				start := uint64(uintptr(c.address(i)))
				if start <= address && address+uint64(size) <= start+uint64(arg.Len)*uint64(t.Elem().Size()) {
					return
				}
			}
		}
		if slices.ContainsFunc(c.buffers, func(b []byte) bool { return address-uint64(uintptr(unsafe.Pointer(&b[0]))) < uint64(len(b)) }) {
			err = fmt.Errorf("%d bytes at %#x are in no slice of %#x", size, address, c.Args)
		}
	}
	_ = eval.Run(p, &eval.Env{Access: within}, c.Args, c.Results) // its outcome is compared elsewhere
	return err
}

func usesVectors(p *machineir.Program) bool {
	return slices.ContainsFunc(p.Funcs[0].Instrs, func(in machineir.Instr) bool { return in.Type.IsVector() })
}

// agreeOnLoop compares every engine on the calls of one loop, and counts the targets on which it is vectorized.
func agreeOnLoop(cases []gen.Case, seed uint64, vectorized []int) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v\n%s", r, debug.Stack())
		}
	}()
	engines, err := Engines(cases[0].Program)
	if err != nil {
		return err
	}
	for i, test := range cases {
		if err := Compare(test, engines); err != nil {
			return fmt.Errorf("call %d, %+v: %w", i, test.Args, err)
		}
	}
	checked, err := core.Check(cases[0].Program)
	if err != nil {
		return err
	}
	residual, err := residualUnits(cases[0], seed)
	if err == nil {
		err = Compare(cases[0], append(engines[:1:1], residual...))
	}
	if err != nil {
		return fmt.Errorf("call 0, %+v: %w", cases[0].Args, err)
	}
	for _, target := range x64target.Targets() {
		a, err := pipeline.Generate(checked, []int{0}, pipeline.Options{Target: target})
		if err != nil {
			return err
		}
		if !usesVectors(a.Final) {
			continue
		}
		vectorized[target]++
		for i, test := range cases {
			if err := strays(a.Final, test); err != nil {
				return fmt.Errorf("call %d, %+v: %v: %w", i, test.Args, target, err)
			}
		}
	}
	return nil
}

func TestGeneratedLoops(t *testing.T) { agreeOnLoops(t, gen.VectorLoop, 8) }

func TestGeneratedBlocks(t *testing.T) { agreeOnLoops(t, gen.BlockLoop, 3) }

// agreeOnLoops compares every engine on a series of loops, of which at least one in so many must be vectorized and proved.
func agreeOnLoops(t *testing.T, generate func(n uint64, calls int) (string, []gen.Case, error), oneIn uint64) {
	failures, vectorized := 0, make([]int, len(x64target.Targets()))
	for n := *first; n < *first+*loops && failures < 10; n++ {
		source, cases, err := generate(n, 3)
		if err == nil {
			err = agreeOnLoop(cases, n, vectorized)
		}
		if err != nil {
			failures++
			t.Errorf("-first %d -loops 1 (%d bytes): %v", n, len(source), err)
			if *loops == 1 {
				t.Log(source)
			}
		}
	}
	t.Logf("of %d loops, vectorized on %v: %v", *loops, x64target.Targets(), vectorized)
	if *loops >= 100 && slices.Min(vectorized) < int(*loops/oneIn) {
		t.Error("too few loops are vectorized for the comparison to mean much")
	}
}
