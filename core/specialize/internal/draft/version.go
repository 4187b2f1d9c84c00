package draft

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/budget"
	"github.com/residua/residua/core/specialize/internal/growth"
	"github.com/residua/residua/core/specialize/internal/partial"
)

// A Version is a point specialized to a scope and to the static values of its
// keys. Its code is a tree of blocks, drafted anew whenever its entry state widens.
type Version struct {
	ID, Level int32 // deeper versions go first, so that a loop settles before what follows it
	Order     int64 // then those that come earlier in the source or the guest program
	parent    *Version
	Loop      *Loop          // if it is an iteration
	Member    *growth.Member // of an iteration with a static key
	Nest      *growth.Nest   // the members that its code counts against
	Host      *Version       // the last one that ran through it
	Stamp     int32          // of its last evaluation, or of the host's
	Label     int32          // of an iteration, if labels are wanted
	// A Dispatcher stands for the iterations whose program counter is dynamic.
	Dispatcher bool
	// Outside marks an iteration whose program counter points outside the static code.
	Outside       bool
	Decoded       bool // whether a static opcode has decided a branch of the iteration
	Dirty, queued bool
	*Body
}

// A Body is the part of a version that it has once a path has stopped there.
type Body struct {
	Func     *Func
	Index    int32 // among its versions
	Entry    State
	Code     *Block
	Passed   []*Version // the iterations that it runs through
	Issues   []Issue
	Fetches  bool  // whether it reads an opcode at run time
	Incoming *Edge // every edge ever drafted to it, newest first
	drafted  int32 // the most instructions of any evaluation

	// For writing the residual function.
	Preds []*Edge
	Phis  []*partial.Value
}

// A Block is a run of drafted instructions.
type Block struct {
	Instrs []*partial.Instr
	Kind   core.EndKind
	Pos    partial.Position
	Source *core.End // of a Raise
	Args   []*partial.Value
	Cases  []uint64
	Blocks []*Block // the targets of a branch, in the same version
	Counts []uint32
	Edge   *Edge          // of a jump to a version
	Call   *partial.Instr // of a tail call
	Id     core.BlockID
}

// An Edge leads from one evaluation of a version to another version.
type Edge struct {
	From, To *Version
	Stamp    int32
	Ordinal  int32 // among the final edges to its target
	Pos      core.Pos
	state    State
	Next     *Edge
}

// An Issue is a dynamic value that a user might have wanted static.
type Issue struct {
	Name  string
	Pos   core.Pos
	Value *partial.Value  // nil if it is somewhere in memory
	Loop  *analysis.Point // for a key; nil for an index
}

// discard lets go of what an outdated block holds: its edge stays listed with its target.
func (b *Block) discard() {
	if b.Edge != nil {
		b.Edge.state = State{}
	}
}

// EachBlock visits the blocks of a version's code.
func (b *Block) EachBlock(visit func(*Block)) {
	visit(b)
	for _, next := range b.Blocks {
		next.EachBlock(visit)
	}
}

// NewVersion returns a version, without a body, within the calls and iterations of a state.
func (u *Func) NewVersion(st *State) *Version {
	u.drafts.Meter.Spend(budget.Variants, 1)
	return &Version{ID: u.drafts.NewID(), Level: st.level(), parent: st.Enclosing(), Nest: st.Nest, Dirty: true}
}

// adopt gives a version its body.
func (u *Func) adopt(v *Version, entry *State) {
	v.Body = &Body{Func: u, Index: int32(len(u.Versions)), Entry: *entry}
	u.Versions = append(u.Versions, v)
}

// Interpreter returns the iteration of the innermost interpreter's loop that v, which may be nil, is or lies in; or nil.
func (v *Version) Interpreter() *Version {
	for v != nil && (v.Loop == nil || !v.Loop.Interprets) {
		v = v.parent
	}
	return v
}

// abandoned reports whether v lies in a loop that has been generalized since.
func (v *Version) abandoned() bool {
	for ; v != nil; v = v.parent {
		if v.Loop != nil && v.Loop.Abandoned {
			return true
		}
	}
	return false
}

// wanted reports whether current code still leads to v.
func (v *Version) wanted() bool {
	for v.Incoming != nil && (v.Incoming.Stamp != v.Incoming.From.Stamp || v.Incoming.From.abandoned()) {
		v.Incoming = v.Incoming.Next
	}
	return v == v.Func.Root || v.Incoming != nil && !v.abandoned()
}

// Refresh returns the value in a slot with each dynamic part that another evaluation left replaced by an input of v.
func (v *Version) Refresh(n *partial.Value, s partial.Slot) *partial.Value {
	switch {
	case n.Compound():
		return partial.Rebuild(n, func(i int, part *partial.Value) *partial.Value {
			if !part.Compound() && !part.StaleIn(v.Stamp) {
				return part
			}
			return v.Refresh(part, v.Func.Space.Pool.PartOf(s, i))
		})
	case !n.StaleIn(v.Stamp):
		return n
	}
	return partial.NewInput(n, v.Index, v.Stamp, s)
}

// Passed returns what an edge passes in a slot, as the evaluation that drafted the edge left it.
func (e *Edge) Passed(s partial.Slot, t *core.Type) *partial.Value {
	u, st := e.From.Func, &e.state
	u.drafts.Meter.Spend(budget.WorkUnits, 1)
	if s.Object != nil {
		return u.Space.Known(&st.Mem, s.Object, s.Index, t)
	}
	values := st.Values
	for f := st.Caller; f != nil && f.Depth >= s.Depth; f = f.Caller {
		values = f.Values
	}
	return u.Space.Project(values[s.Index], s.Path)
}

// Changed returns the cells that an edge passes on, but not as they came into its version.
func (e *Edge) Changed() partial.CellSet { return e.state.Mem.ChangedSince(&e.From.Entry.Mem) }
