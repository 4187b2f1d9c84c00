package lower

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/graph"
	mir "github.com/residua/residua/machineir"
)

// A funcLowerer lowers the blocks, calls and transfers of one function after another, and hands every other op to the part for it.
type funcLowerer struct {
	*emitter
	values  *valueMap
	exits   *exitLowerer
	scalars scalarLowerer
	maths   mathLowerer
	memory  memoryLowerer
	bytes   bytesLowerer
	heap    heapLowerer

	meter   core.Meter
	metered int // the size of the function in hand that the meter knows of
	err     error

	fn      int
	f       *core.Func
	isEntry bool // whether it is lowered straight into the entry, and so stores its results
	flow    *graph.Graph[core.BlockID]
	blocks  []mir.BlockID // by Core block
}

// stopped meters what has been emitted since the last call, and reports whether a limit stops the lowering.
func (l *funcLowerer) stopped() bool {
	size := len(l.F.Instrs) + 2*len(l.F.Blocks)
	if err := l.meter.Grow(size - l.metered); err != nil {
		l.err = &core.CompileError{Pos: l.tables.src.Positions.At(l.Pos), Msg: err.Error(), Err: err}
	}
	l.metered = size
	return l.err != nil
}

func (l *funcLowerer) newFunc(f *core.Func) {
	l.Cursor = mir.Cursor{F: mir.NewFunc(f.Name, 3*len(f.Types)/2+16), Pos: f.Pos}
	l.metered, l.constants = 0, constants{all: l.constants.all[:0]}
	l.F.Blocks = make([]mir.Block, 1, len(f.Blocks)+8)
}

func (l *funcLowerer) function(fn int) {
	f := l.tables.src.Funcs[fn]
	l.newFunc(f)
	l.tables.p.Funcs[l.tables.index[fn]], l.isEntry = l.F, false
	for _, word := range l.wordsOf(f.Results...) {
		l.F.Results = append(l.F.Results, machineType(word.Kind))
	}
	for _, word := range l.wordsOf(paramTypes(f)...) {
		l.hint(l.F.NewParam(0, machineType(word.Kind)), word)
	}
	l.body(fn, l.F.Blocks[0].Params)
}

// body lowers a function's blocks, starting in the current block, given the words of its parameters.
func (l *funcLowerer) body(fn int, params []mir.Value) {
	l.fn, l.f = fn, l.tables.src.Funcs[fn]
	l.values.reset(l.f)
	l.blocks = append(l.blocks[:0], make([]mir.BlockID, len(l.f.Blocks))...)
	l.findFlow()
	l.blocks[0] = l.Block
	l.values.define(l.f.Params(), params)
	for _, b := range l.flow.Order()[1:] {
		l.blocks[b] = l.F.NewBlock()
		l.values.flat = l.values.flat[:0]
		for _, v := range l.f.Blocks[b].Params {
			for _, word := range l.wordsOf(l.f.Types[v]) {
				l.values.flat = append(l.values.flat, l.hint(l.F.New(mir.Instr{Op: mir.Param, Type: machineType(word.Kind), Block: l.blocks[b]}), word))
			}
		}
		l.F.Blocks[l.blocks[b]].Params = l.F.List(l.values.flat...)
		l.values.define(l.f.Blocks[b].Params, l.values.flat)
		if l.stopped() {
			return
		}
	}
	for _, b := range l.flow.Order() {
		l.block(b)
		if l.stopped() {
			return
		}
	}
}

// findFlow makes the graph of the edges that native code can take. None leaves a block with a safe point that always fails.
// A VM's region has one at each exit, and half of its Core may come after them.
func (l *funcLowerer) findFlow() {
	if !l.opts.Deoptimize || !l.noteZeros() {
		l.f.Flow(l.flow)
		return
	}
	l.flow.Reset(len(l.f.Blocks))
	for b := range l.f.Blocks {
		block, fails := &l.f.Blocks[b], false
		for i := range block.Instrs {
			fails = fails || l.alwaysFails(&block.Instrs[i])
		}
		for i := 0; i < len(block.End.Edges) && !fails; i++ {
			l.flow.AddEdge(core.BlockID(b), block.End.Edges[i].To)
		}
	}
	l.flow.Finish()
}

// noteZeros marks the constants that are zero, and reports whether the function has a safe point.
func (l *funcLowerer) noteZeros() (hasSafePoint bool) {
	for b := range l.f.Blocks {
		for i := range l.f.Blocks[b].Instrs {
			switch in := &l.f.Blocks[b].Instrs[i]; in.Op {
			case op.Const:
				l.values.list[in.Results[0]].zero = in.Imm == 0
			case op.SafePoint:
				hasSafePoint = true
			}
		}
	}
	return hasSafePoint
}

func (l *funcLowerer) alwaysFails(in *core.Instr) bool {
	return in.Op == op.SafePoint && l.opts.Deoptimize && l.values.list[in.Args[0]].zero
}

func (l *funcLowerer) block(b core.BlockID) {
	block := &l.f.Blocks[b]
	l.Block = l.blocks[b]
	for i := range block.Instrs {
		in := &block.Instrs[i]
		l.Pos = in.Pos
		if l.alwaysFails(in) {
			l.deoptimize(in, b, i)
			return
		}
		l.instr(in, b, i)
		if l.stopped() {
			return
		}
	}
	l.Pos = block.End.Pos
	l.end(&block.End)
}

func paramTypes(f *core.Func) []*core.Type {
	types := make([]*core.Type, len(f.Params()))
	for i, v := range f.Params() {
		types[i] = f.Types[v]
	}
	return types
}
