package validate

import (
	"fmt"

	"github.com/residua/residua/core/support/graph"
	ir "github.com/residua/residua/machineir"
	"github.com/residua/residua/x64image/internal/cpu"
	"github.com/residua/residua/x64image/internal/term"
	"github.com/residua/residua/x64image/reject"
	"github.com/residua/residua/x64target/capsule"
)

// A function is the Machine IR function at hand, with the terms that an evaluator has given it, and the place that a refusal names.
type function struct {
	p     *ir.Program
	f     *ir.Func
	flow  *graph.Graph[ir.BlockID]
	frame *capsule.Frame

	terms     term.Table
	values    []value
	blocks    []block
	context   term.Term // the address in R15
	data      term.Term // that of the constant data
	bottom    term.Term // RSP after the prologue
	strays    bool      // whether the IR itself addresses the spill area, as code that cannot run may
	usesSlots bool      // whether it takes the address of a slot

	block  ir.BlockID
	offset int32 // of the machine instruction at hand
}

// value is what is known of an instruction or parameter of the function at hand.
type value struct {
	term     term.Term
	position int32     // from 1, among the block's instructions or its parameters; 0 if nothing reaches it
	address  term.Term // of a load or store
	loaded   term.Term // the symbol for the bytes of a load, until the code has read them
}

// block is what is known of a block of the function at hand.
type block struct {
	label   int32 // its fragment, or 0 if it has none
	guarded bool  // whether a stack check has passed, by its end
}

func (fn *function) refuse(reason reject.Reason, value ir.Value, format string, args ...any) {
	err := &reject.Error{Reason: reason, Offset: int(fn.offset), Value: value, Detail: fmt.Sprintf(format, args...)}
	if fn.f != nil {
		err.Func, err.Block = fn.f.Name, fn.block
	}
	panic(err)
}

// strictlyDominates reports whether a strictly dominates b. Both are reachable.
func (fn *function) strictlyDominates(a, b ir.BlockID) bool {
	return a != b && fn.flow.Dominates(a, b)
}

func (fn *function) term(x ir.Value) term.Term { return fn.values[x].term }

// guardedOnEntry reports whether a stack check dominates the block at hand.
func (fn *function) guardedOnEntry() bool {
	return fn.block != 0 && fn.blocks[fn.flow.Idom(fn.block)].guarded
}

// relation returns cond of the first two of args.
func (fn *function) relation(cond ir.Cond, args []ir.Value) term.Relation {
	return fn.terms.Relate(cond, fn.f.Type(args[0]).Lane().Offset(), fn.term(args[0]), fn.term(args[1]))
}

// access describes what a load or store of the IR touches.
func (fn *function) access(in *ir.Instr, size int) cpu.Access {
	if in.Op != ir.LoadMasked && in.Op != ir.StoreMasked {
		return cpu.Access{Size: size}
	}
	mask := in.Args[len(in.Args)-1]
	lane := fn.f.Type(mask).Lane()
	return cpu.Access{Size: size, Masked: true, Mask: fn.terms.Signs(lane, fn.term(mask)), Lane: lane}
}

// onBytes returns the low byte of a sum, difference or bitwise operation as that
// operation on the low bytes of its operands, which are all that it depends on. For any other value it returns Poison.
func (fn *function) onBytes(x ir.Value) term.Term {
	t, in := &fn.terms, &fn.f.Instrs[x]
	if ir.Ext8S <= in.Op && in.Op <= ir.Narrow {
		in = &fn.f.Instrs[in.Args[0]]
	}
	switch in.Op {
	case ir.Add, ir.Sub, ir.And, ir.Or, ir.Xor:
		return t.Binary(in.Op, ir.I8, t.Low(fn.term(in.Args[0]), 1), t.Low(fn.term(in.Args[1]), 1))
	}
	return term.Poison
}
