package residual

import (
	"fmt"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize/internal/budget"
	"github.com/residua/residua/core/specialize/internal/draft"
	"github.com/residua/residua/core/specialize/internal/partial"
)

// A writer writes one residual function. It joins the blocks of a chain of jumps as it goes.
type writer struct {
	to        *assembler
	u         *draft.Func
	f         *core.Func
	todo      []*draft.Block
	instrs    []core.Instr // of the block in hand
	prologue  []core.Instr // constants and scratch, which go before the first block's
	pos       core.Pos
	constants map[constantKey]core.Value
	addresses map[address]core.Value // those computed in the block in hand
	pool      []core.Value
}

type constantKey struct {
	typ  *core.Type
	bits uint64
}

func (w *writer) function() *core.Func {
	u, source := w.u, w.u.Source
	w.f = &core.Func{Name: source.Name, Pos: source.Pos, Effects: source.AllEffects, InferEffects: !w.to.declareEffects}
	if !u.Entry {
		w.f.Name = fmt.Sprintf("%s.%d", source.Name, w.to.funcIndex(u))
	}
	if w.f.InferEffects {
		w.f.Effects = 0
	}
	for _, signature := range u.Results {
		u.Space.EachHole(signature, signature, partial.Slot{}, func(_ partial.Slot, n *partial.Value) { w.f.Results = append(w.f.Results, n.Type) })
	}
	w.start(u.Root.Code, nil)
	u.EachParameter(u.Params, func(s partial.Slot, _ *partial.Value) {
		name := source.NameOf(source.Params()[s.Index])
		if s.Path != 0 && name != "" {
			name = fmt.Sprintf("%s_%d", name, len(w.f.ParamNames))
		}
		w.f.Blocks[0].Params = append(w.f.Blocks[0].Params, w.name(u.Arguments[s]))
		w.f.ParamNames = append(w.f.ParamNames, name)
	})
	w.to.meter.Spend(budget.DynamicParams, len(w.f.ParamNames))
	for i := 0; i < len(w.todo); i++ {
		w.block(w.todo[i])
	}
	w.f.Blocks[0].Instrs = append(w.prologue, w.f.Blocks[0].Instrs...)
	return w.f
}

// start returns the residual block that begins with b.
func (w *writer) start(b *draft.Block, phis []*partial.Value) core.BlockID {
	if b.Id == 0 {
		b.Id = w.f.NewBlock() + 1
		w.f.Blocks[b.Id-1].Params = w.list(len(phis))
		for i, phi := range phis {
			w.f.Blocks[b.Id-1].Params[i] = w.name(phi)
		}
		w.to.meter.Spend(budget.DynamicParams, len(phis))
		w.todo = append(w.todo, b)
	}
	return b.Id - 1
}

func (w *writer) block(b *draft.Block) {
	id := b.Id - 1
	w.instrs = w.instrs[:0]
	if len(w.addresses) > 0 {
		w.addresses = map[address]core.Value{}
	}
	for {
		for _, in := range b.Instrs {
			if in.Live {
				w.pos = w.to.locate(in.Pos)
				w.instr(in)
			}
		}
		if b.Edge == nil || len(b.Edge.To.Preds) > 1 {
			break
		}
		b = b.Edge.To.Code
	}
	w.pos = w.to.locate(b.Pos)
	end := w.end(b)
	w.count(len(end.Args) + len(end.Edges) + 2*len(end.Cases))
	w.f.Blocks[id].Instrs, w.f.Blocks[id].End = slices.Clone(w.instrs), end
}

func (w *writer) end(b *draft.Block) core.End {
	end := core.End{Kind: b.Kind, Pos: w.pos, Args: w.values(b.Args), Cases: b.Cases}
	switch b.Kind {
	case core.Unfinished: // It follows a call that never returns.
		spin := w.f.NewBlock()
		end.Kind, end.Edges = core.Jump, []core.Edge{{To: spin}}
		w.f.Blocks[spin].End = core.End{Kind: core.Jump, Pos: w.pos, Edges: []core.Edge{{To: spin}}}
	case core.Jump:
		end.Edges = []core.Edge{w.edge(b.Edge)}
	case core.TailCall:
		end.Callee, end.Args = w.to.calleeOf(b.Call), w.values(b.Call.Args)
	case core.Raise:
		end.Fault, end.Format = b.Source.Fault, b.Source.Format
	}
	for i, arm := range b.Blocks {
		for passes(arm) && len(arm.Edge.To.Preds) == 1 {
			arm = arm.Edge.To.Code
		}
		var e core.Edge
		if passes(arm) && !computes(arm.Edge) {
			e = w.edge(arm.Edge)
		} else {
			e.To = w.start(arm, nil)
		}
		if b.Counts != nil {
			e.Count = b.Counts[i]
		}
		end.Edges = append(end.Edges, e)
	}
	return end
}

// passes reports whether a block does nothing but jump.
func passes(b *draft.Block) bool {
	return b.Edge != nil && !slices.ContainsFunc(b.Instrs, func(in *partial.Instr) bool { return in.Live })
}

// computes reports whether an edge passes a value that takes instructions to build.
func computes(e *draft.Edge) bool {
	return slices.ContainsFunc(e.To.Phis, func(phi *partial.Value) bool {
		n := partial.Actual(phi.In.Args[e.Ordinal])
		return !n.Dynamic() && n.Form != partial.Constant
	})
}

func (w *writer) edge(e *draft.Edge) core.Edge {
	args := w.list(len(e.To.Phis))
	for i, phi := range e.To.Phis {
		args[i] = w.value(phi.In.Args[e.Ordinal])
	}
	w.to.meter.Spend(budget.ResidualBytes, 4*len(args))
	return core.Edge{To: w.start(e.To.Code, e.To.Phis), Args: args}
}

func (w *writer) instr(in *partial.Instr) {
	if in.Op == op.Scratch {
		w.allocate(in.Into)
		return
	}
	out := core.Instr{Op: in.Op, Imm: in.Imm, Results: w.list(len(in.Results))}
	if in.Into != nil && in.Op == op.Store {
		out.Imm, out.Args = 0, w.values([]*partial.Value{partial.RefTo(w.to.pool.Layouts.RefType(in.Args[0].Type), in.Into, int64(in.Imm)), in.Args[0]})
	} else {
		out.Args = w.values(in.Args)
	}
	if in.Callee != 0 {
		out.Imm = uint64(w.to.calleeOf(in))
	}
	for i, n := range in.Results {
		out.Results[i] = w.name(n)
	}
	w.add(&w.instrs, out)
}

func (w *writer) add(to *[]core.Instr, in core.Instr) {
	in.Pos = w.pos
	*to = append(*to, in)
	w.count(2 + len(in.Args) + len(in.Results))
}

// count accounts for an instruction or a transfer with so many 32-bit operands.
func (w *writer) count(words int) {
	w.to.nodes++
	w.to.meter.Spend(budget.ResidualBytes, 4+4*words)
}

// emit adds an instruction that computes a static value, and returns its result.
func (w *writer) emit(to *[]core.Instr, o op.Op, imm uint64, t *core.Type, args ...core.Value) core.Value {
	values := w.list(len(args) + 1)
	values[copy(values, args)] = w.f.NewValue(t)
	w.add(to, core.Instr{Op: o, Imm: imm, Args: values[:len(args):len(args)], Results: values[len(args):]})
	return values[len(args)]
}

func (w *writer) list(n int) []core.Value {
	if n == 0 {
		return nil
	} else if len(w.pool) < n {
		w.pool = make([]core.Value, n+min(len(w.f.Types)+32, 4096))
	}
	list := w.pool[:n:n]
	w.pool = w.pool[n:]
	return list
}

func (w *writer) values(nodes []*partial.Value) []core.Value {
	list := w.list(len(nodes))
	for i, n := range nodes {
		list[i] = w.value(n)
	}
	return list
}

// name returns the residual value of one that is dynamic.
func (w *writer) name(n *partial.Value) core.Value {
	if n.Name == 0 {
		n.Name = w.f.NewValue(n.Type) + 1
	}
	return n.Name - 1
}
