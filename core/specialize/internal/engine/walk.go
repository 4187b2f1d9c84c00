package engine

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/draft"
	"github.com/residua/residua/core/specialize/internal/eval"
	"github.com/residua/residua/core/specialize/internal/partial"
	"github.com/residua/residua/core/specialize/internal/policy"
	"github.com/residua/residua/core/support/graph"
)

// A walker follows the source's control flow through the versions of one residual function.
type walker struct {
	drafts  *draft.Program
	policy  *policy.Policy
	path    *draft.Path
	eval    *eval.Evaluator
	keys    *policy.Keys
	joins   *joins
	loops   *loops
	jumps   *jumps
	calls   *calls
	active  bool        // whether it is being drained
	passing draft.State // a buffer, for a snapshot that may not be needed
}

// drain evaluates the function's versions until none has changed.
func (w *walker) drain() {
	w.active = true
	for w.drafts.Revision == nil {
		v := w.path.Residual.NextVersion()
		if v == nil {
			break
		}
		w.evaluate(v)
	}
	w.active = false
}

// evaluate drafts the code of a version from its entry state.
func (w *walker) evaluate(v *draft.Version) {
	w.path.BeginVersion(v)
	if v == w.path.Residual.Root {
		w.eval.BindParameters()
	}
	w.loops.begin(v, &v.Entry)
	if v.Dispatcher {
		w.path.Pos, w.path.Running = v.Loop.Where.Pos, false
		w.jumps.dispatch(v)
	} else if v.Outside {
		w.loops.interpret(v)
	}
	w.run()
	for w.drafts.Revision == nil {
		st := w.path.NextFork()
		if st == nil {
			break
		} else if st.At.Next == 0 {
			w.arrive(st.At.Block, st)
		}
		w.run()
	}
}

// run follows the path until it ends.
func (w *walker) run() {
	path := w.path
	for path.Running && w.drafts.Revision == nil {
		path.Tick()
		block := &path.Func.Blocks[path.Block]
		if path.Next == len(block.Instrs) {
			path.Pos = block.End.Pos
			w.transfer(&block.End)
			continue
		}
		in := &block.Instrs[path.Next]
		path.Next++
		if in.Op != op.Const && in.Op != op.Zero {
			path.Pos = in.Pos
			w.step(in)
		}
	}
	path.ChargeWork()
}

// step evaluates an instruction.
func (w *walker) step(in *core.Instr) {
	path := w.path
	args := path.Operands(analysis.Operands(in))
	switch {
	case in.Op == op.Call:
		w.calls.call(w.drafts.Source.Funcs[in.Imm], args)
	case analysis.Opaque(in.Op):
		before := path.Mem
		w.path.Space.Epoch++
		w.eval.Residualize(in, args)
		w.jumps.guardKeys(before, path.After())
	case len(in.Results) == 0:
		w.keys.Instr(in, nil, args)
	case len(args) == 2 && args[0].Form == partial.View && args[1].Dynamic() && w.jumps.enumerable(in, args[0]):
		w.jumps.enumerate(in, args[0], args[1])
	default:
		n := w.keys.Instr(in, path.Func.Types[in.Results[0]], args)
		path.Regs[in.Results[0]] = n
		if analysis.IsLoad(in.Op) && n != nil && n.Dynamic() {
			w.loops.noteLoad(in, path.Regs[in.Args[0]].Object())
		}
	}
}

func (w *walker) transfer(end *core.End) {
	switch end.Kind {
	case core.Jump:
		w.follow(&end.Edges[0])
	case core.Return:
		w.calls.leaveFunction(w.path.Operands(end.Args))
	case core.TailCall:
		w.calls.tailCall(w.drafts.Source.Funcs[end.Callee], slices.Clone(w.path.Operands(end.Args)))
	case core.Raise:
		w.path.Raise(end, slices.Clone(w.path.Operands(end.Args)))
	default:
		w.choose(end, w.path.Regs[end.Args[0]])
	}
}

// choose takes one edge of a branch, switch or case if it can, and otherwise all of them.
func (w *walker) choose(end *core.End, on *partial.Value) {
	if on.Dynamic() {
		w.forkAll(end, on)
		return
	}
	w.path.NoteDecision(on.Origin, end.Args[0])
	if it := w.path.Iter; it != nil && it.Member != nil && (w.path.Func.Info[w.path.Block].Exits || it.Loop.Loop == graph.None) {
		it.Member.Tested = true
	}
	taken := int(on.Bits)
	if end.Kind == core.Branch {
		taken = 1 - taken
	} else if end.Kind == core.Switch {
		taken = slices.Index(end.Cases, on.Bits)
		if taken < 0 {
			taken = len(end.Cases)
		}
	}
	w.follow(&end.Edges[taken])
}

func (w *walker) forkAll(end *core.End, on *partial.Value) {
	if r := w.policy.OnBranch(w.path.Caller); r != nil {
		w.drafts.Restart(r)
		return
	}
	if w.path.Nest != nil {
		w.path.Nest.Forked = true
	}
	from := w.path.Out
	arms := w.path.Branch(end.Kind, on, end.Cases, len(end.Edges))
	for i, e := range slices.Backward(end.Edges) {
		w.path.ForkAt(w.drafts.Source.EntryOf(w.path.Func, e.To), w.path.Operands(e.Args), arms[i])
		if e.Count != 0 {
			if from.Counts == nil {
				from.Counts = make([]uint32, len(arms))
			}
			from.Counts[i] = e.Count
		}
	}
	w.path.Running = false
}

func (w *walker) follow(e *core.Edge) {
	w.path.Define(w.path.Func.Blocks[e.To].Params, w.path.Operands(e.Args))
	w.path.Block, w.path.Next = e.To, 0
	w.arrive(e.To, nil)
}

// arrive stops the path at the start of block b if others may come there too. There may be a snapshot already.
func (w *walker) arrive(b core.BlockID, st *draft.State) {
	info := &w.path.Func.Info[b]
	if w.path.Leave(w.path.Func, info, b) {
		w.path.Split = true
	}
	// The paths through an interpreter's latch may as well meet at its header.
	if !info.Cyclic && (!info.Join || !w.path.Split || info.Latch && w.path.Iter.Loop.Interprets) {
		return
	}
	w.path.Running = false
	if st == nil && info.Header && w.path.Iter != nil && w.path.Iter.Loop.At == info.Entry && w.loops.mayRunOn() {
		values := append(w.passing.Values[:0], w.path.Operands(info.Entry.Live)...)
		w.passing = w.path.State
		w.passing.At, w.passing.Values = info.Entry, values
		w.loops.repeat(&w.passing)
		return
	} else if st == nil {
		st = w.path.Snapshot(w.drafts.Source.EntryOf(w.path.Func, b), nil)
	}
	st.Iter, st.Nest = w.path.Iter, w.path.Nest
	if info.Header {
		w.loops.enterLoop(st)
	} else {
		w.joins.join(st)
	}
}
