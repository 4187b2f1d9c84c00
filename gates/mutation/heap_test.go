package mutation

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
	"github.com/residua/residua/machineir/safety"
	"github.com/residua/residua/x64image/reject"
	"github.com/residua/residua/x64native/pipeline"
)

const heapSource = `package p

type node struct {
	next  *node
	items []int
}

func depth(n *node, d int) *node {
	if d == 0 {
		return n
	}
	fresh := &node{items: n.items}
	fresh.next = depth(&node{next: n}, d-1)
	n.next = depth(fresh, d/2)
	return fresh
}

func Build(head *node, k int) {
	for i := range k {
		old := head.next
		n := &node{items: make([]int, i+1)}
		n.next, n.items = old, n.items[1:]
		head.next = depth(n, i)
	}
}
`

// contextWord returns the word of the context that the address of an access was loaded from, or 0.
func contextWord(f *machineir.Func, access *machineir.Instr) int64 {
	if !access.Op.IsAccess() || f.Instrs[access.Args[0]].Op != machineir.CtxLoad {
		return 0
	}
	return min(f.Instrs[access.Args[0]].Imm, 0)
}

// A heapFault damages the ith instruction of a block, if that is of its kind.
type heapFault func(f *machineir.Func, b machineir.BlockID, i int) bool

func dropStoreTo(word int64) heapFault {
	return func(f *machineir.Func, b machineir.BlockID, i int) bool {
		in := &f.Instrs[f.Blocks[b].Code[i]]
		if in.Op != machineir.Store || contextWord(f, in) != word {
			return false
		}
		f.Blocks[b].Code = slices.Delete(f.Blocks[b].Code, i, i+1)
		return true
	}
}

// overshoot replaces a pointer by one far past its object, in the store and in all that follows it in the block.
func overshoot(word int64) heapFault {
	return func(f *machineir.Func, b machineir.BlockID, i int) bool {
		code := f.Blocks[b].Code
		in := f.Instrs[code[i]]
		if in.Op != machineir.Store || contextWord(f, &in) != word || f.Type(in.Args[1]) != machineir.Ptr {
			return false
		}
		pointer := in.Args[1]
		far := f.New(machineir.Instr{Op: machineir.Const, Type: machineir.I64, Imm: 1 << 20, Block: b})
		past := f.New(machineir.Instr{Op: machineir.PtrAdd, Type: machineir.Ptr, Block: b}, pointer, far)
		for _, v := range code[i:] {
			if later := &f.Instrs[v]; later.Op == machineir.Store && later.Args[1] == pointer {
				later.Args[1] = past
			}
		}
		f.Blocks[b].Code = slices.Insert(code, i, far, past)
		return true
	}
}

// eachMutant applies a fault at each place where it fits, and returns how many there are.
func eachMutant(p *machineir.Program, fault heapFault, try func(apply func(*machineir.Program))) (n int) {
	for fn, f := range p.Funcs {
		for b := range machineir.BlockID(len(f.Blocks)) {
			for i := range f.Blocks[b].Code {
				if fault(f.Clone(), b, i) {
					try(func(p *machineir.Program) { fault(p.Funcs[fn], b, i) })
					n++
				}
			}
		}
	}
	return n
}

// TestHeapFaults damages correct Machine IR, which the back end then encodes faithfully.
func TestHeapFaults(t *testing.T) {
	program := must(gosrc.Compile("heap.go", []byte(heapSource), "Build"))
	checked, entries := must(core.Check(program)), []int{program.Func("Build")}
	var stages pipeline.Stages
	if _, _, err := pipeline.Compile(checked, entries, pipeline.Options{Stages: &stages}); err != nil {
		t.Fatal(err)
	}
	refuses := func(t *testing.T, o pipeline.Options, rules ...safety.Rule) {
		t.Helper()
		_, verified, err := pipeline.Compile(checked, entries, o)
		if verified != nil || !errors.Is(err, reject.Unsafe) || !slices.ContainsFunc(rules, func(r safety.Rule) bool { return strings.Contains(err.Error(), string(r)) }) {
			t.Errorf("got %v, want a refusal for one of %q", err, rules)
		}
	}
	refuses(t, pipeline.Options{Omit: machineir.OmitLog}, safety.Log)
	refuses(t, pipeline.Options{Omit: machineir.OmitRoots}, safety.Root)
	for name, test := range map[string]struct {
		fault heapFault
		rules []safety.Rule
	}{
		"an entry of the log is left out":     {dropStoreTo(abi.LogCursor), []safety.Rule{safety.Log, safety.Runner}},
		"a root is left out":                  {dropStoreTo(abi.Roots), []safety.Rule{safety.Root}},
		"a push is left out":                  {dropStoreTo(abi.RootTop), []safety.Rule{safety.Log, safety.Root, safety.Stray}},
		"a root is past its object":           {overshoot(abi.Roots), []safety.Rule{safety.Stray}},
		"a pushed pointer is past its object": {overshoot(abi.RootTop), []safety.Rule{safety.Stray}},
	} {
		t.Run(name, func(t *testing.T) {
			try := func(apply func(*machineir.Program)) {
				refuses(t, pipeline.Options{Transform: apply, NoFallback: true}, test.rules...)
			}
			if eachMutant(stages.Optimized, test.fault, try) == 0 {
				t.Error("the fault fits nowhere")
			}
		})
	}
	t.Run("a logged and stored pointer is past its object", func(t *testing.T) {
		final := stages.Artifact.Final
		if _, err := safety.Prove(final, safety.Options{}); err != nil {
			t.Fatal(err)
		}
		try := func(apply func(*machineir.Program)) {
			mutant := final.Clone()
			apply(mutant)
			if _, err := safety.Prove(mutant, safety.Options{}); !errors.Is(err, safety.Stray) {
				t.Errorf("got %v, want %v", err, safety.Stray)
			}
		}
		if eachMutant(final, overshoot(abi.LogCursor), try) == 0 {
			t.Error("the fault fits nowhere")
		}
	})
}
