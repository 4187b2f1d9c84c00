package policy

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/callstack"
	"github.com/residua/residua/core/specialize/internal/draft"
	"github.com/residua/residua/core/specialize/internal/eval"
	"github.com/residua/residua/core/specialize/internal/partial"
	"github.com/residua/residua/core/support/graph"
)

// A Keys chooses and finds the keys of the loops and joins of one residual function.
type Keys struct {
	policy *Policy
	stack  *callstack.Tracker
	space  *partial.Space
	prog   *analysis.Program
}

// NewKeys returns the key policy for a path of an attempt.
func NewKeys(p *Policy, d *draft.Program, path *draft.Path, ev *eval.Evaluator) *Keys {
	return &Keys{policy: p, stack: callstack.NewTracker(&p.stack, d, path, ev), space: path.Space, prog: d.Source}
}

// Instr has the evaluator run an instruction, and follows what that does to the keys.
func (kp *Keys) Instr(in *core.Instr, t *core.Type, args []*partial.Value) *partial.Value {
	return kp.stack.Instr(in, t, args)
}

// Leaving returns a state as the version that it goes to will know it.
func (kp *Keys) Leaving(to *draft.Version, st *draft.State) *draft.State {
	return kp.stack.OnEdge(to, st)
}

// Generalizing is told of the keys that a loop is about to lose. It may ask for another attempt, with other keys.
func (kp *Keys) Generalizing(inst *draft.Loop, mask uint64) { kp.stack.Reconsider(inst.Keys, mask) }

// Locate finds a key in a state, following the refs on a directive's path. The value is nil if it is unknown.
func (kp *Keys) Locate(st *draft.State, k *partial.Key) (*partial.Value, partial.Location) {
	nowhere := partial.Location{Index: -1}
	if k.IsStack {
		return kp.stack.StackKey(st, k.Object), nowhere
	} else if k.Object != nil {
		return kp.space.Known(&st.Mem, k.Object, k.Offset, k.Type), k.Location
	}
	n, at := st.Values[k.Index], k.Location
	t := n.Type
	for i := 0; i < len(k.Path) || !t.Equal(k.Type); {
		switch {
		case t.Kind() == op.Ref:
			if at.Object != nil {
				n = kp.space.Known(&st.Mem, at.Object, at.Offset, t)
			}
			if n == nil || n.Object() == nil || !n.Place.Exact {
				return nil, nowhere
			}
			at, t = partial.Location{Object: n.Place.Object, Offset: n.Place.Lo}, t.Elem()
			continue
		case at.Object != nil:
			at.Offset += t.Offset(k.Path[i])
		case n.Dynamic():
			return nil, nowhere
		default:
			n = kp.space.Part(n, k.Path[i])
		}
		t = t.Field(k.Path[i]).Type
		i++
	}
	if at.Object == nil {
		return n, at
	} else if !analysis.IsAtom(t) {
		return nil, nowhere
	}
	return kp.space.Known(&st.Mem, at.Object, at.Offset, t), at
}

// AppendJoin appends the static values that keep paths apart at a join.
func (kp *Keys) AppendJoin(b *partial.KeyBuffer, st *draft.State) {
	for _, k := range st.At.Keys {
		b.Value(kp.space.Select(st.Values[k.Index], k.Path))
	}
	kp.stack.AppendStacks(b, &st.Mem)
	kp.appendCells(b, &st.Mem, nil)
}

// AppendInvariants appends the static values that a loop is unlikely to change. They keep its instances apart.
func (kp *Keys) AppendInvariants(b *partial.KeyBuffer, st *draft.State, info *analysis.LoopInfo) {
	at := st.At
	for _, k := range at.Keys {
		if k.Index >= at.Defined {
			b.Value(kp.space.Select(st.Values[k.Index], k.Path))
		}
	}
	if at.Func.Info[at.Block].Loop != graph.None {
		kp.appendCells(b, &st.Mem, info)
	}
}

// appendCells appends the static key cells in memory, but for those that a loop, unless it is nil, changes.
func (kp *Keys) appendCells(b *partial.KeyBuffer, m *partial.Memory, loop *analysis.LoopInfo) {
	for _, c := range m.Objects {
		for i := range c.Object.KeyCells {
			a := &c.Object.KeyCells[i]
			if n := kp.space.Known(m, c.Object, a.Offset, a.Type); n != nil && !n.Dynamic() && (loop == nil || !loop.Changes(a)) {
				b.Number(int64(c.Object.ID))
				b.Number(a.Offset)
				b.Value(n)
			}
		}
	}
}

// appendKeys appends a key for each part of v, the value with the given index, that has one of the marks.
func appendKeys(keys []partial.Key, prog *analysis.Program, f *analysis.Func, index int, v core.Value, marks analysis.Mark) []partial.Key {
	for _, part := range prog.AppendVariables(nil, f, index, v, marks) {
		keys = append(keys, partial.KeyOf(part))
	}
	return keys
}

// namedKeys returns the keys of the directive at a loop's header.
func (kp *Keys) namedKeys(at *analysis.Point) (keys []partial.Key) {
	f := at.Func
	for _, k := range f.Blocks[at.Block].Keys {
		t := f.Types[k.Value]
		for _, step := range k.Path {
			for t.Kind() == op.Ref {
				t = t.Elem()
			}
			t = t.Field(step).Type
		}
		if t.Kind() == op.Ref && analysis.IsAtom(t.Elem()) && !slices.Contains(at.Live[:at.Defined], k.Value) {
			t = t.Elem() // a variable whose address is taken
		}
		if index := slices.Index(at.Live, k.Value); index >= 0 && !kp.policy.ignoreKeys {
			marks := kp.prog.Relevance.MarksOfKey(f, k)
			keys = append(keys, partial.Key{Name: k.Name, Type: t, Marks: marks, Named: true, Location: partial.Location{Index: index, Path: k.Path}})
		}
	}
	return keys
}

// maxKeys is the most keys that a loop or a function has: one for each bit of a mask.
const maxKeys = 64

// ChooseKeys returns the keys of a loop that st enters: those that its directive
// names, with the views of static data that it moves between, or else all that look relevant.
func (kp *Keys) ChooseKeys(st *draft.State, info *analysis.LoopInfo) []partial.Key {
	// A counter in a frame is followed with its array.
	at, keys := st.At, slices.DeleteFunc(kp.namedKeys(st.At), func(k partial.Key) bool {
		_, where := kp.Locate(st, &k)
		return where.Object != nil && where.Object.Frames.HoldsCounter(where.Offset)
	})
	named, marks := len(keys), analysis.Relevant|analysis.Counter
	if info.Fetches {
		marks = analysis.Relevant
	}
	var guesses []partial.Key
	for i, v := range at.Live[:at.Defined] {
		guesses = appendKeys(guesses, kp.prog, at.Func, i, v, marks)
	}
	// A directive that leaves out an interpreter's program counter only adds to what is inferred.
	infer := named == 0 || at.Func.Around(at.Block).Fetches && !slices.ContainsFunc(keys, func(k partial.Key) bool {
		return k.Marks&(analysis.Fetch|analysis.FrameIndex) == analysis.Fetch && !k.Type.Kind().IsView()
	})
	guesses = kp.appendCellKeys(guesses, st, info, infer)
	for _, guess := range guesses {
		_, where := kp.Locate(st, &guess)
		repeats := slices.ContainsFunc(keys[:named], func(k partial.Key) bool {
			_, other := kp.Locate(st, &k)
			return other.Object == where.Object && other.Offset == where.Offset &&
				(where.Object != nil || other.Index == where.Index && slices.Equal(other.Path, where.Path))
		})
		if !repeats && !kp.policy.Plain && (infer || guess.IsTable()) {
			keys = append(keys, guess)
		}
	}
	if info.Fetches {
		keys = slices.DeleteFunc(keys, func(k partial.Key) bool { return kp.stack.FollowsDepth(st, &k) })
	}
	for i := range keys {
		keys[i].IsCounter = keys[i].Marks&analysis.Fetch != 0 && (info.Fetches || keys[i].Named)
	}
	// The program counter comes first: it orders the work and the tests of a dispatcher.
	rank := func(k partial.Key) int {
		switch {
		case k.IsStack || k.IsCounter && k.Type.Kind().IsInt():
			return 0
		case k.IsCounter:
			return 1
		}
		return 2
	}
	slices.SortStableFunc(keys, func(a, b partial.Key) int { return rank(a) - rank(b) })
	return keys[:min(len(keys), maxKeys)]
}

// appendCellKeys appends the cells that may be keys of a loop.
func (kp *Keys) appendCellKeys(keys []partial.Key, st *draft.State, info *analysis.LoopInfo, stacks bool) []partial.Key {
	objects := slices.Clone(kp.space.Regions)
	var static []int32 // the classes that are static in some object
	for _, c := range st.Mem.Objects {
		if c.Object.Kind == partial.Scratch {
			objects = append(objects, c.Object)
		}
		for _, a := range c.Object.KeyCells {
			if n := kp.space.Known(&st.Mem, c.Object, a.Offset, a.Type); n != nil && !n.Dynamic() {
				static = append(static, a.Class)
			}
		}
	}
	for _, obj := range objects {
		name := obj.Name
		if obj.Frames != nil && info.Fetches && stacks {
			keys = append(keys, partial.Key{Name: name + obj.Frames.Name, Type: core.Unit, IsStack: true, Location: partial.Location{Object: obj}})
		}
		for _, a := range obj.KeyCells {
			// Of two machines of one type, the loop is taken to run the one that is static.
			n := kp.space.Known(&st.Mem, obj, a.Offset, a.Type)
			otherMachine := (n == nil || n.Dynamic()) && slices.Contains(static, a.Class)
			if info.Changes(&a) && !otherMachine && !kp.space.IsFixed(obj, a.Path) {
				keys = append(keys, partial.Key{Name: name + a.Name, Type: a.Type, Marks: a.Marks, Location: partial.Location{Path: a.Path, Object: obj, Offset: a.Offset}})
			}
		}
	}
	return keys
}
