package build

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// Block is a place that Goto and the branches can lead to, in any pattern.
type Block struct {
	f  *Func
	id core.BlockID
}

// blockState is what one block does with variables.
type blockState struct {
	started bool
	first   core.Value // the first that was made after it was started
	reads   []binding  // stand-ins for what variables hold on entry
	writes  []binding  // what variables hold on exit, if it assigns them
}

type binding struct {
	variable int32
	value    core.Value
}

// NewBlock returns a block for Start to place later.
func (f *Func) NewBlock() Block {
	if f.b.finished {
		return Block{}
	}
	if !f.b.grow(f.at, 2) && len(f.blocks) > 0 {
		return Block{f, 0}
	}
	f.blocks = append(f.blocks, blockState{})
	return Block{f, f.fn.NewBlock()}
}

// Start makes b the current point. If the code before it has not ended, it runs on into b.
func (f *Func) Start(b Block) {
	if !f.ownsBlocks(b) {
		return
	}
	if f.blocks[b.id].started {
		f.Errorf("the block was already started")
		return
	}
	f.Goto(b)
	f.place(b.id)
}

func (f *Func) place(b core.BlockID) {
	if !f.b.finished {
		f.block, f.placed, f.blocks[b].started = b, append(f.placed, b), true
		f.blocks[b].first = core.Value(len(f.fn.Types))
	}
}

// Ended reports whether the last thing built was a jump, return or other transfer.
func (f *Func) Ended() bool { return !f.b.open() || f.fn.Blocks[f.block].End.Kind != core.Unfinished }

// current returns the block to add to, which after a transfer is one that nothing reaches.
func (f *Func) current() core.BlockID {
	if f.Ended() {
		f.place(f.NewBlock().id)
	}
	return f.block
}

func (f *Func) ownsBlocks(blocks ...Block) bool {
	if f.b.open() && slices.ContainsFunc(blocks, func(b Block) bool { return b.f != f }) {
		f.Errorf("the block was not made by this function's NewBlock")
	}
	return f.b.err == nil
}

func (f *Func) end(end core.End, args []Value, targets ...Block) {
	if !f.owns(args...) || !f.ownsBlocks(targets...) {
		return
	}
	end.Pos, end.Args = f.position(), f.operands(args)
	if len(targets) > 0 {
		end.Edges = make([]core.Edge, len(targets))
	}
	for i, b := range targets {
		end.Edges[i].To = b.id
	}
	if err := f.b.prog.CheckEnd(f.fn, &end); err != nil {
		f.Errorf("%v", err)
	} else if !f.Ended() {
		f.fn.Blocks[f.block].End = end
	}
}

// Goto jumps to a block.
func (f *Func) Goto(to Block) { f.end(core.End{Kind: core.Jump}, nil, to) }

// Branch jumps to yes if cond holds, and else to no.
func (f *Func) Branch(cond Value, yes, no Block) {
	f.end(core.End{Kind: core.Branch}, []Value{cond}, yes, no)
}

// BranchLikely is Branch for a condition that almost always holds. It guides layout only.
func (f *Func) BranchLikely(cond Value, yes, no Block) {
	if ended := f.Ended(); !ended {
		f.Branch(cond, yes, no)
		if edges := f.fn.Blocks[f.block].End.Edges; len(edges) == 2 {
			edges[0].Count, edges[1].Count = 100, 1
		}
	}
}

// BranchTable jumps to targets[i] if the integer x has the canonical bits cases[i], and else to otherwise.
func (f *Func) BranchTable(x Value, cases []uint64, targets []Block, otherwise Block) {
	f.end(core.End{Kind: core.Switch, Cases: slices.Clone(cases)}, []Value{x}, append(slices.Clip(targets), otherwise)...)
}

// BranchVariant jumps to targets[i] if the sum is of variant i.
func (f *Func) BranchVariant(sum Value, targets ...Block) {
	f.end(core.End{Kind: core.Case}, []Value{sum}, targets...)
}

// Return returns from the function.
func (f *Func) Return(results ...Value) { f.end(core.End{Kind: core.Return}, results) }

// TailCall returns the results of a call, in constant stack space.
func (f *Func) TailCall(callee *Func, args ...Value) {
	if f.canCall(callee) {
		f.end(core.End{Kind: core.TailCall, Callee: callee.index}, args)
	}
}

// Raise traps with the given fault. The message is as from fmt.Sprintf, on
// scalars and strings; without args, format is the message itself.
func (f *Func) Raise(fault op.Fault, format string, args ...Value) {
	f.end(core.End{Kind: core.Raise, Fault: fault, Format: format}, args)
}

// Panic raises op.User.
func (f *Func) Panic(format string, args ...Value) { f.Raise(op.User, format, args...) }

// Key has the specializer keep one version of a loop's header for each static
// value that x has on entry to it. A path selects fields, looking through refs.
func (f *Func) Key(header Block, name string, x Var, path ...int) {
	if f.ownsBlocks(header) && f.ownsVar(x) {
		f.KeyCell(header, name, Value{f, f.read(header.id, x.id)}, path...)
	}
}

// KeyCell is Key for the memory behind a ref that was computed before the loop.
func (f *Func) KeyCell(header Block, name string, ref Value, path ...int) {
	if f.ownsBlocks(header) && f.owns(ref) {
		block := &f.fn.Blocks[header.id]
		block.Keys = append(block.Keys, core.Key{Name: name, Value: ref.id, Path: slices.Clone(path)})
	}
}
