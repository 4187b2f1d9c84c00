// Package draft is the residual program while it is being made: a graph of versions
// for each function, the worklist that brings it to a fixed point, and the [Path]
// that drafts code into it.
//
// A version's entry state widens to cover every edge that reaches it, and the version
// is evaluated again, from nothing, whenever it does. For a guest loop at pc 3 that
// counts in the cell i, the version for pc 3 is first drafted with i = 0. Its back edge
// brings i = 1, the entry widens to a dynamic i, and the second draft is final.
package draft

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/budget"
	"github.com/residua/residua/core/specialize/internal/growth"
	"github.com/residua/residua/core/specialize/internal/partial"
	"github.com/residua/residua/core/specialize/internal/statics"
)

// A Program is the residual functions of one attempt, in the making.
type Program struct {
	Source *analysis.Program
	Pool   *partial.Pool
	Meter  *budget.Meter
	Funcs  []*Func
	Groups []*growth.Group // of every loop and function
	// Revision is set once the attempt has found one of its assumptions wrong.
	Revision Revision
	// LabelKeys asks for a label on each iteration, which is 1 + an index in Labels.
	LabelKeys bool
	Labels    []string

	fifo    bool
	waiting []*Func // with versions to evaluate
	chains  map[partial.Position]*partial.Chain
	regs    [][]*partial.Value // for each source function
	ids     int32
}

// A Revision corrects an assumption for the attempts that follow. The attempt that asks
// for it keeps its assumptions to the end of the instruction in hand, and is then dropped.
type Revision func()

// NewProgram starts an attempt. If fifo is set, versions are evaluated first in, first out.
func NewProgram(source *analysis.Program, pool *partial.Pool, meter *budget.Meter, fifo bool) *Program {
	return &Program{Source: source, Pool: pool, Meter: meter, fifo: fifo, chains: map[partial.Position]*partial.Chain{}, regs: make([][]*partial.Value, len(source.Funcs))}
}

// NewID returns a positive number that the attempt has not used.
func (d *Program) NewID() int32 {
	d.ids++
	return d.ids
}

// Restart asks for another attempt, after a revision. The first request counts.
func (d *Program) Restart(r Revision) {
	if d.Revision == nil {
		d.Revision = r
	}
}

// NextWaiting returns a function that may have versions to evaluate, or nil.
func (d *Program) NextWaiting() *Func {
	if len(d.waiting) == 0 {
		return nil
	}
	u := d.waiting[0]
	d.waiting, u.listed = d.waiting[1:], false
	return u
}

// registers returns the values of the activation of f that is running, with its constants
// loaded. Every other activation has its live values in a frame or a snapshot.
func (d *Program) registers(f *analysis.Func) []*partial.Value {
	if d.regs[f.Index] == nil {
		d.regs[f.Index] = loadConstants(f)
	}
	return d.regs[f.Index]
}

func loadConstants(f *analysis.Func) []*partial.Value {
	regs := make([]*partial.Value, len(f.Types))
	for v, def := range f.Defs {
		if f.Fixed(core.Value(v)) {
			regs[v] = partial.ZeroOf(f.Types[v])
			regs[v].Bits = def.Imm
		}
	}
	return regs
}

// A Func is one residual function in the making.
type Func struct {
	Source  *analysis.Func
	Index   int32 // among those of the attempt
	Entry   bool
	Statics []*statics.Field // of an entry's parameters
	Space   *partial.Space

	// The signature covers every call and every return. Its holes are the residual
	// parameters and results. The fields are those of the records behind ref
	// parameters, as listed by the analysis, and are static or nil.
	Params, Results     []*partial.Value
	FieldsIn, FieldsOut []*partial.Value
	Returns             bool
	Aliases             map[partial.Slot]partial.Slot // holes that every call fills with the value of an earlier one
	Arguments           map[partial.Slot]*partial.Value
	Callers             []*Version
	HasEffects          bool // whether it does anything but return its results

	Root     *Version
	Versions []*Version // those that have a body
	Order    []*Version // those that reach the residual program, once it is written

	drafts *Program
	queue  queue
	ticket int
	listed bool // as waiting
}

// NewFunc adds a residual function for f, with its first version waiting to be evaluated.
func (d *Program) NewFunc(f *analysis.Func, entry bool) *Func {
	u := &Func{
		Source: f, Index: int32(len(d.Funcs)), Entry: entry, Space: partial.NewSpace(d.Pool, f.Name, entry),
		Arguments: map[partial.Slot]*partial.Value{}, drafts: d,
	}
	d.Funcs = append(d.Funcs, u)
	u.Root = u.NewVersion(&State{})
	u.adopt(u.Root, &State{})
	u.Root.Invalidate()
	return u
}

// NewEntry is NewFunc for an entry, given what is static of each parameter.
func (d *Program) NewEntry(f *analysis.Func, bound []*statics.Field) *Func {
	u := d.NewFunc(f, true)
	u.Statics, u.Returns, u.Results = bound, true, partial.Holes(f.Results)
	u.Space.SteadyViews = f.AllEffects&op.CallsHost == 0 && !d.Source.UsesHeap
	for i, v := range f.Params() {
		signature := &partial.Value{Type: f.Types[v], Form: partial.Hole}
		if bound[i] != nil && bound[i].Value != nil {
			signature = partial.ZeroOf(f.Types[v]) // It stands in until the entry starts.
		}
		u.Params = append(u.Params, signature)
	}
	return u
}

// IsParameter reports whether a slot is one of the signature's holes.
func (u *Func) IsParameter(s partial.Slot) bool {
	n := u.Space.Project(u.Params[s.Index], s.Path)
	return n != nil && n.Dynamic()
}

// EachParameter visits the residual parameters with the parts of args that they are given.
func (u *Func) EachParameter(args []*partial.Value, visit func(s partial.Slot, n *partial.Value)) {
	for i, signature := range u.Params {
		u.Space.EachHole(signature, args[i], partial.Slot{Index: int64(i)}, func(s partial.Slot, n *partial.Value) {
			if first, ok := u.Aliases[s]; !ok || !u.IsParameter(first) {
				visit(s, n)
			}
		})
	}
}
