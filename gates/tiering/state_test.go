package tiering

import (
	"fmt"
	"hash/fnv"
	"io"
	"maps"
	"slices"

	"github.com/residua/residua/gates/tiering/internal/boxes"
)

// A describer writes out all that a VM holds, numbering its objects as it meets them, so that sharing shows.
type describer struct {
	io.Writer
	vm      *boxes.VM
	numbers map[boxes.Value]int
}

func describe(w io.Writer, vm *boxes.VM) {
	d := describer{w, vm, map[boxes.Value]int{}}
	depth, pc := vm.Position()
	fmt.Fprintln(w, "depth", depth, "pc", pc, "sp", vm.SP, "steps", vm.Steps, "countdown", vm.Countdown)
	for _, values := range [][]boxes.Value{vm.Program.Constants, vm.Globals, vm.Stack[:]} {
		d.list(values)
		fmt.Fprintln(w)
	}
}

func (d describer) list(values []boxes.Value) {
	for _, v := range values {
		d.value(v)
		fmt.Fprint(d, " ")
	}
}

func (d describer) value(v boxes.Value) {
	switch v.(type) {
	case nil, boxes.Float, boxes.Text:
		fmt.Fprintf(d, "%#v", v)
		return
	}
	if n, met := d.numbers[v]; met {
		fmt.Fprint(d, "#", n)
		return
	}
	d.numbers[v] = len(d.numbers)
	switch v := v.(type) {
	case *boxes.Int:
		fmt.Fprint(d, v.N)
	case *boxes.List:
		fmt.Fprint(d, "[")
		d.list(v.Items[:cap(v.Items)])
		fmt.Fprint(d, len(v.Items), "]")
	case *boxes.Table:
		for _, key := range slices.Sorted(maps.Keys(v.Fields)) {
			fmt.Fprint(d, key, ":")
			d.value(v.Fields[key])
		}
	case *boxes.Pointer:
		for _, values := range [][]boxes.Value{d.vm.Globals, d.vm.Stack[:]} {
			for i := range values {
				if v.To == &values[i] {
					fmt.Fprint(d, "&", len(values), ".", i)
				}
			}
		}
	}
}

// observedEvery is how many calls of Go pass for each at which the state is described, which takes long.
const observedEvery = 37

// outcome runs a guest for at most so many steps, and writes out how it ended and a hash of what Go saw on the way.
func outcome(w io.Writer, funcs [][]boxes.Instr, steps int, jit bool) {
	seen, calls := fnv.New64a(), 0
	vm := &boxes.VM{Program: &boxes.Program{Funcs: funcs, Constants: constants(steps)}, Steps: steps}
	vm.Observe = func(vm *boxes.VM) {
		calls++
		if calls%observedEvery == 0 && calls < 100*observedEvery {
			describe(seen, vm)
		}
	}
	vm.Globals = slices.Clone(vm.Program.Constants[:boxes.Globals])
	for i := range vm.Stack {
		vm.Stack[i] = &boxes.Int{N: i}
	}
	defer func() {
		fmt.Fprintln(w, "panic", recover(), "calls", calls, "seen", seen.Sum64())
		describe(w, vm)
	}()
	fmt.Fprintln(w, "returned", vm.Run(jit))
}
