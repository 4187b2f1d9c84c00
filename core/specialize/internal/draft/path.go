package draft

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/budget"
	"github.com/residua/residua/core/specialize/internal/growth"
	"github.com/residua/residua/core/specialize/internal/partial"
)

// A Path is the path that is being followed through a residual function: where it is
// in the source, what it knows, and the block that it drafts.
type Path struct {
	State
	Residual *Func
	Func     *analysis.Func
	Regs     []*partial.Value // of fn
	Block    core.BlockID
	Next     int
	Pos      core.Pos
	Running  bool
	// Split says whether another path may reach the same points, so that this one must stop at joins.
	Split bool

	Current     *Version
	First       bool // whether this is the first evaluation of current
	Enumerated  bool // whether this evaluation has switched over a table
	Out         *Block
	Allocations int32          // how many objects of the heap this evaluation has taken as scratch
	LastStore   *partial.Instr // to an element, if nothing with an effect or a read has followed it in out

	drafts      *Program
	Space       *partial.Space
	meter       *budget.Meter
	pending     []fork
	drafted     int32        // instructions, in this evaluation
	lastOrigin  int32        // of the datum that last decided control
	charged     *growth.Nest // the members that the work since chargedWork counts against
	chargedWork int64
	args        []*partial.Value // a buffer
	buffer      partial.KeyBuffer
}

// A fork is a path that waits for its turn within an evaluation.
type fork struct {
	state *State
	out   *Block
}

// NewPath returns the path of a function, which is nowhere yet.
func NewPath(u *Func) *Path {
	return &Path{Residual: u, drafts: u.drafts, Space: u.Space, meter: u.drafts.Meter}
}

// BeginVersion starts an evaluation of v, at its entry state, and discards the last one's code.
func (p *Path) BeginVersion(v *Version) {
	p.Space.Epoch++
	if v.Code != nil {
		v.Code.EachBlock((*Block).discard)
	}
	p.Current, p.First, p.lastOrigin, p.LastStore = v, v.Code == nil && v.Host == nil, 0, nil
	v.Stamp, v.Dirty, v.Code, v.Issues, v.Passed = p.drafts.NewID(), false, new(Block), nil, v.Passed[:0]
	v.Fetches, p.Enumerated, p.charged, p.drafted = false, false, nil, 0
	p.Allocations = 0
	p.Out, p.Split = v.Code, v.Loop == nil && v != p.Residual.Root
	if v != p.Residual.Root {
		p.resume(&v.Entry, true)
		return
	}
	p.State, p.Pos, p.Running = State{Nest: v.Nest}, p.Residual.Source.Pos, true
	p.enter(p.Residual.Source, 0, 0)
}

func (p *Path) enter(f *analysis.Func, b core.BlockID, next int) {
	p.Func, p.Regs, p.Block, p.Next = f, p.drafts.registers(f), b, next
}

// resume goes on from a snapshot, whose dynamic values may be left from another evaluation.
func (p *Path) resume(st *State, stale bool) {
	p.State, p.Running = *st, true
	p.Restore(st.At, st.Values, st.Depth(), stale)
}

// Restore moves the path to a point with the given live values, which are stale if they come from another evaluation.
func (p *Path) Restore(at *analysis.Point, values []*partial.Value, depth int32, stale bool) {
	p.enter(at.Func, at.Block, at.Next)
	p.meter.Spend(budget.WorkUnits, len(values))
	for i, n := range values {
		if stale && n != nil {
			n = p.Refresh(n, partial.Slot{Depth: depth, Index: int64(i)})
		}
		p.Regs[at.Live[i]] = n
	}
}

// capture returns the live values at a point of the running function. It takes the first of them from defined, if that is not nil.
func (p *Path) capture(at *analysis.Point, defined []*partial.Value) []*partial.Value {
	values := make([]*partial.Value, len(at.Live))
	for i := copy(values, defined); i < len(values); i++ {
		values[i] = p.Regs[at.Live[i]]
	}
	return values
}

// Snapshot returns the state of the path at a point. The point's first values are those defined, if that is not nil.
func (p *Path) Snapshot(at *analysis.Point, defined []*partial.Value) *State {
	p.Space.Epoch++
	st := p.State
	st.At, st.Values = at, p.capture(at, defined)
	return &st
}

// ForkAt leaves a path for later, which goes on from a point into a block. The point's first values are those defined.
func (p *Path) ForkAt(at *analysis.Point, defined []*partial.Value, out *Block) {
	p.pending = append(p.pending, fork{p.Snapshot(at, defined), out})
}

// NextFork takes up the path that was left last, and returns its state. That is nil if there is none.
func (p *Path) NextFork() *State {
	if len(p.pending) == 0 {
		return nil
	}
	f := p.pending[len(p.pending)-1]
	p.pending = p.pending[:len(p.pending)-1]
	p.Out, p.Split, p.lastOrigin, p.LastStore = f.out, true, 0, nil
	p.resume(f.state, false)
	return f.state
}

// Unfold continues the path in a callee, which returns to the point resume.
func (p *Path) Unfold(f *analysis.Func, args []*partial.Value, resume *analysis.Point, nest *growth.Nest) {
	if p.First {
		p.meter.Spend(budget.HelperUnfolds, 1)
	}
	values := p.capture(resume, nil)
	clear(values[:resume.Defined])
	at := p.Position()
	c := p.drafts.chains[at]
	if c == nil {
		c = &partial.Chain{Position: at}
		p.drafts.chains[at] = c
	}
	p.Caller = &Frame{
		At: resume, Values: values, Caller: p.Caller, Iter: p.Iter, Nest: p.Nest, Inner: nest, chain: c,
		Stamp: p.Current.Stamp, Depth: p.Depth(), level: p.level(),
	}
	p.enter(f, 0, 0)
	p.Iter, p.Nest, p.lastOrigin = nil, nest, 0
	p.Define(f.Params(), args)
}

// RunThrough goes on into an iteration as part of the current version.
func (p *Path) RunThrough(v *Version) {
	p.ChargeWork()
	host := p.Current
	p.First, host.Passed = v.Host == nil, append(host.Passed, v)
	v.Host, v.Stamp = host, host.Stamp
	p.Iter, p.Nest, p.Running, p.Split, p.lastOrigin = v, v.Nest, true, false, 0
}

// After returns the point after the instruction in hand.
func (p *Path) After() *analysis.Point { return p.drafts.Source.ResumeOf(p.Func, p.Block, p.Next-1) }

// MarksOf returns the marks of a value of the running function.
func (p *Path) MarksOf(v core.Value) analysis.Mark { return p.drafts.Source.Relevance.Of(p.Func, v) }

// Operands returns the partial values of some of the running function's, in a buffer that the next call reuses.
func (p *Path) Operands(values []core.Value) []*partial.Value {
	p.args = p.args[:0]
	for _, v := range values {
		p.args = append(p.args, p.Regs[v])
	}
	return p.args
}

// Define gives values of the running function their partial values.
func (p *Path) Define(values []core.Value, nodes []*partial.Value) {
	for i, v := range values {
		p.Regs[v] = nodes[i]
	}
}

// Refresh returns the value in a slot as one that the current evaluation may use.
func (p *Path) Refresh(n *partial.Value, s partial.Slot) *partial.Value {
	return p.Current.Refresh(n, s)
}

// Fresh returns the value at a location as one that the current evaluation may use.
func (p *Path) Fresh(n *partial.Value, at partial.Location) *partial.Value {
	if n == nil || at.Object == nil {
		return n
	}
	return p.Refresh(n, partial.CellSlot(at.Object, at.Offset))
}

// Assume returns st with the value at a location, which it is known to have.
func (p *Path) Assume(st State, at partial.Location, n *partial.Value) *State {
	switch {
	case at.Object == nil:
		st.Values = slices.Clone(st.Values)
		st.Values[at.Index] = p.With(st.Values[at.Index], at.Path, n)
	case at.Object.Kind != partial.ConstantData:
		p.Space.Epoch++
		st.Mem.Set(p.Space.Epoch, at.Object, at.Offset, n)
		p.Space.Epoch++
	}
	return &st
}
