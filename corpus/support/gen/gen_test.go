package gen_test

import (
	"fmt"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/corpus/support/gen"
)

func ExampleNumbered() {
	c := gen.Numbered(7, gen.Loops|gen.Memory)
	_, err := core.Check(c.Program)
	fmt.Println(err, len(c.Args) == len(c.Program.Funcs[0].Params()))
	// Output: <nil> true
}

func TestProgramsAreValidAndCoverTheLanguage(t *testing.T) {
	var ops [op.Count]bool
	var ends [core.Raise + 1]bool
	for n := range 400 {
		c := gen.Numbered(uint64(n), gen.All|gen.Heap)
		if _, err := core.Check(c.Program); err != nil {
			t.Fatalf("case %d: %v\n%v", n, err, c.Program)
		}
		for _, f := range c.Program.Funcs {
			for _, b := range f.Blocks {
				ends[b.End.Kind] = true
				for _, in := range b.Instrs {
					ops[in.Op] = true
				}
			}
		}
	}
	for o := op.Op(1); o.Valid(); o++ {
		if !ops[o] && o != op.Fuel { // Metering inserts fuel.
			t.Errorf("no program uses %v", o)
		}
	}
	for kind := core.Jump; kind <= core.Raise; kind++ {
		if !ends[kind] {
			t.Errorf("no block ends with kind %d", kind)
		}
	}
}
