package emit

import (
	"github.com/residua/residua/core/support/graph"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
	"github.com/residua/residua/x64target/capsule"
	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/dense"
	"github.com/residua/residua/x64target/internal/layout"
	"github.com/residua/residua/x64target/internal/regalloc"
)

const functionAlignment = 16

// A stub is code that waits for the end of the function.
type stub struct {
	kind         capsule.Kind
	edge         // for a trap exit or a yield stub, the index is the instruction
	symbol, back symbol
}

// function is the state of the emitter within one function.
type function struct {
	index       int32
	ir          *machineir.Func
	layout      *layout.Layout
	code        *regalloc.Code
	labels      symbol // of block 0; those of the other blocks follow
	transitions symbol // likewise for the edges
	routes      []route
	stubs       []stub
}

func (f *function) forget() { f.ir = nil }

// Func adds the next function.
func (e *Emitter) Func(index int, ir *machineir.Func, l *layout.Layout, code *regalloc.Code) {
	e.index, e.ir, e.layout, e.code, e.stubs = int32(index), ir, l, code, e.stubs[:0]
	e.labels, e.transitions = e.newSymbols(len(ir.Blocks)), e.newSymbols(len(code.Edges))
	dense.Reserve(&e.pieces, len(code.Insts)+len(l.Order))
	dense.Reserve(&e.encoder.Code, 5*len(code.Insts))
	e.planRoutes()
	if index > 0 {
		e.open(capsule.Fragment{Kind: capsule.Padding}).align = functionAlignment
	}
	e.bind(firstFunc + symbol(index))
	e.own(capsule.Prologue, 0, 0)
	e.adjustStack(asm.SubImm)
	padding, loopEnd := 0, int32(0)
	for i, b := range l.Placed {
		if e.worthAligning(b) {
			padding, loopEnd = len(e.pieces), l.Loops[l.Blocks[b].Loop].To
			e.open(capsule.Fragment{Kind: capsule.Padding})
		}
		e.block(b)
		if int32(i+1) == loopEnd {
			e.pieces[padding].loopEnd = int32(len(e.pieces))
		}
	}
	for _, s := range e.stubs {
		e.stub(s)
	}
}

func (e *Emitter) worthAligning(b machineir.BlockID) bool {
	at := &e.layout.Blocks[b]
	return at.Loop != graph.None && !at.Cold && at.Place == e.layout.Loops[at.Loop].From && e.layout.Flow.Loops()[at.Loop].Inner
}

func (e *Emitter) label(b machineir.BlockID) symbol { return e.labels + symbol(b) }

// destination returns where a conditional jump or a table entry goes to take an edge.
func (e *Emitter) destination(x edge) symbol {
	first := edge{x.block, e.code.Edges[e.number(x)].Same}
	if len(e.moves(first)) == 0 {
		return e.label(e.target(x))
	}
	if r := &e.routes[e.target(x)]; x == first && !(r.hasBefore && r.before == x) {
		e.stubs = append(e.stubs, stub{kind: capsule.Transition, edge: x})
	}
	return e.transitions + symbol(e.number(first))
}

func (e *Emitter) transition(x edge, falls bool) {
	if falls && len(e.moves(x)) == 0 {
		return
	}
	e.bind(e.transitions + symbol(e.number(x)))
	e.own(capsule.Transition, x.block, x.index)
	e.sequence(x.block, e.moves(x))
	if !falls {
		e.jump(e.label(e.target(x)))
	}
}

func (e *Emitter) block(b machineir.BlockID) {
	r := &e.routes[b]
	if r.hasBefore {
		e.transition(r.before, true)
	}
	e.bind(e.label(b))
	e.own(capsule.Label, b, 0)
	insts := e.insts(e.code.Blocks[b].Span)
	for i := range insts {
		if i == 0 || insts[i].Site != insts[i-1].Site {
			e.own(capsule.Site, b, insts[i].Site)
		}
		if i == len(insts)-2 {
			e.sequence(b, e.insts(r.early))
		}
		e.inst(b, &insts[i])
	}
	if r.inline >= 0 {
		e.transition(edge{b, r.inline}, r.fallsOn)
	}
}

func (e *Emitter) sequence(b machineir.BlockID, insts []asm.Inst) {
	for i := range insts {
		e.inst(b, &insts[i])
	}
}

func (e *Emitter) inst(b machineir.BlockID, in *asm.Inst) {
	if in.Op.Form().Layout == asm.Directive {
		e.directive(b, in)
		return
	}
	if in.In[asm.Base] == asm.Slots {
		in.In[asm.Base], in.Disp = asm.RSP, in.Disp+e.code.Frame.Spills
	}
	e.encoder.Encode(in)
	switch {
	case in.In[asm.Base] == asm.Pool:
		e.refer(capsule.Address, e.encoder.Field, e.constant(in.Ref))
	case in.In[asm.Base] == asm.Cases:
		e.refer(capsule.Address, e.encoder.Field, e.table(b))
	case in.Op == asm.JumpTo:
		e.last().Stops = true
	}
}

func (e *Emitter) table(b machineir.BlockID) symbol {
	t := table{Fragment: capsule.Fragment{Kind: capsule.Table, Func: e.index, Block: b}, symbol: e.newSymbols(1)}
	t.cases.From = int32(len(e.cases))
	for i := range e.ir.Blocks[b].End.Edges {
		e.cases = append(e.cases, e.destination(edge{b, int32(i)}))
	}
	t.cases.To = int32(len(e.cases))
	e.tables = append(e.tables, t)
	return t.symbol
}

func (e *Emitter) directive(b machineir.BlockID, in *asm.Inst) {
	switch in.Op {
	case asm.CallFunc:
		e.call(firstFunc + symbol(in.Ref))
	case asm.CallExit:
		e.encoder.Encode(&asm.Inst{Op: asm.MovImm, Size: 4, Dst: asm.RAX, Imm: int64(in.Ref)})
		e.callRunner(abi.CallExit)
	case asm.TailCall:
		e.adjustStack(asm.AddImm)
		e.jump(firstFunc + symbol(in.Ref))
	case asm.Return:
		e.adjustStack(asm.AddImm)
		if e.index == 0 {
			e.jump(returnTerminal)
		} else {
			e.encoder.Encode(&asm.Inst{Op: asm.Ret})
			e.last().Stops = true
		}
	case asm.Raise:
		e.call(trapTerminal)
	case asm.TrapIf, asm.YieldIf:
		s := stub{kind: capsule.TrapExit, edge: edge{b, in.Site}, symbol: e.newSymbols(1)}
		if in.Op == asm.YieldIf {
			s.kind, s.back = capsule.YieldStub, e.newSymbols(1)
			e.bind(s.back)
		}
		e.stubs = append(e.stubs, s)
		e.branch(in.Cond, s.symbol)
	case asm.BranchIf:
		taken := 1 - e.routes[b].inline
		e.branch(in.Cond^asm.Cond(taken), e.destination(edge{b, taken}))
	}
}

func (e *Emitter) stub(s stub) {
	if s.kind == capsule.Transition {
		e.transition(s.edge, false)
		return
	}
	e.bind(s.symbol)
	e.own(s.kind, s.block, s.index)
	if s.kind == capsule.TrapExit {
		e.call(trapTerminal)
		return
	}
	e.callRunner(abi.YieldExit)
	e.jump(s.back)
}

func (e *Emitter) callRunner(routine int32) {
	in := asm.Inst{Op: asm.CallAt}.At(asm.Context, routine)
	e.encoder.Encode(&in)
}

func (e *Emitter) adjustStack(op asm.Op) {
	if size := e.code.Frame.Size; size != 0 {
		in := asm.Inst{Op: op, Size: 8, Dst: asm.RSP, Imm: int64(size)}
		in.In[asm.A] = asm.RSP
		e.encoder.Encode(&in)
	}
}
