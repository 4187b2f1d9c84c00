package core

import (
	"fmt"
	"slices"

	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/graph"
)

// Region inference finds what each view may point into, and so proves that no
// view outlives its scratch and that no store reaches constant data.
//
// It is an inclusion-based points-to analysis of one function at a time, callees
// first, that ignores the order of instructions. A location is an offset in an
// object, where all the elements of an array count as the first. An object is
// constant data as a whole, the heap as a whole, one scratch instruction, or an outer object: what a
// parameter points to, or what a view in another outer object points to. Outer
// objects come into being as they are loaded from, and fold onto an earlier one
// of the same type where the structure recurs or grows deep.
//
// A function's summary says, in terms of its outer objects, what it writes, stores
// and returns. Each call replays the summary on its own arguments. Two outer objects
// may be one in truth; that is sound, because the caller who knows replays every
// store before any load. Recursive functions are redone until their summaries stop growing.
//
// What is stored in the heap is not followed further. So no view of scratch may go there, and a
// view that goes there counts as written through, if its type allows that.
//
// For example, in
//
//	func id(p *int) -> *int { return p }
//	func f() -> *int { x: *int = scratch; y = call id(x); return y }
//
// the summary of id says that its result points into the outer object of p. The call replays that with
// x for p, so y points into the scratch of x, and f is refused for returning it.
//
// The steps have a file each:
//
//	region_flow.go   turns a function into constraints
//	region_solve.go  solves them
//	region_rules.go  applies the rules, and fills in the summary

// An object is an index into summary.objects, or the complement of an index into regions.scratch.
type object int32

// The objects that every summary starts with.
const (
	constantData object = iota
	heapMemory
	firstOuter
)

func (o object) isScratch() bool { return o < 0 }

type location struct {
	object object
	offset int32
}

func (l location) plus(offset int32) location {
	if l.object != constantData && l.object != heapMemory {
		l.offset += offset
	}
	return l
}

// An outer is an object that was there before the function was called.
type outer struct {
	elem   *Type
	param  int
	parent object // constantData if a parameter points to it
	depth  int

	written    *origin // a store that may reach it
	viewStored *origin // one that may put a view in it, or overwrite one
	matters    bool    // whether callers need to know what it stands for
}

// An origin is the instruction that is to blame for an effect.
type origin struct {
	f   *Func
	pos Pos
}

// A flow says that the view at one location may point to another.
type flow struct{ cell, to location }

// A store is a flow that a function causes.
type store struct {
	flow
	writable bool // whether the view that is stored lets its holder write
}

// A summary is what a function does with memory that its caller can see. It only ever grows.
type summary struct {
	objects []outer // from firstOuter, one for each slot of the parameters, and then the rest
	roots   int     // how many of them are those slots
	shape   []flow  // how one outer object was reached from another
	stores  []store
	results [][]location // for each slot of the results
	facts   int          // counts every addition
	used    []flow       // the part of shape that leads to objects that matter
	known   map[store]bool
	reached map[location]object // shape, by cell
}

// How far outer objects are told apart by the path that leads to them.
const (
	maxOuterDepth   = 4
	maxOuterObjects = 256
)

func (s *summary) start(f *Func) {
	s.objects = make([]outer, firstOuter, int(firstOuter)+len(f.Params()))
	s.objects[heapMemory].param = noParam
	var buffer [4]slot
	for i, v := range f.Params() {
		for _, slot := range f.Types[v].appendSlots(buffer[:0], 0) {
			s.objects = append(s.objects, outer{elem: slot.view.elem, param: i})
		}
	}
	s.roots = len(s.objects) - int(firstOuter)
	for _, t := range f.Results {
		s.results = append(s.results, make([][]location, t.views)...)
	}
}

// behind returns the object that the view in a cell of an outer object points to on entry.
func (s *summary) behind(cell location, elem *Type) object {
	if o, ok := s.reached[cell]; ok {
		return o
	}
	parent, o := s.objects[cell.object], cell.object
	for o != constantData && !s.objects[o].elem.Equal(elem) {
		o = s.objects[o].parent
	}
	if o == constantData && (parent.depth >= maxOuterDepth || len(s.objects) > s.roots+maxOuterObjects) {
		o = object(max(0, slices.IndexFunc(s.objects, func(x outer) bool { return x.param == parent.param && elem.Equal(x.elem) })))
	}
	if o == constantData {
		o = object(len(s.objects))
		s.objects = append(s.objects, outer{elem: elem, param: parent.param, parent: cell.object, depth: parent.depth + 1})
	}
	if s.reached == nil {
		s.reached = map[location]object{}
	}
	s.reached[cell], s.shape = o, append(s.shape, flow{cell, location{object: o}})
	return o
}

func (s *summary) note(o object) {
	if o >= firstOuter {
		s.objects[o].matters = true
	}
}

// prune finds the part of the shape that callers must replay.
func (s *summary) prune() {
	for grown := true; grown; {
		grown, s.used = false, s.used[:0]
		for _, edge := range slices.Backward(s.shape) {
			if from := &s.objects[edge.cell.object]; s.objects[edge.to.object].matters {
				grown, from.matters, s.used = grown || !from.matters, true, append(s.used, edge)
			}
		}
	}
}

const anyParam, noParam = -1, -2

func (s *summary) writes(param int) bool {
	return slices.ContainsFunc(s.objects, func(o outer) bool { return o.written != nil && (param == anyParam || o.param == param) })
}

// MayWrite reports whether a function may write to memory that it reaches through the given parameter.
func (c *Checked) MayWrite(fn, param int) bool { return c.summaries[fn].writes(param) }

// storesPointers reports whether a function may store or overwrite a pointer in memory that is not scratch.
func (c *Checked) storesPointers(fn int) bool {
	return slices.ContainsFunc(c.summaries[fn].objects, func(o outer) bool { return o.viewStored != nil })
}

// UsesHeap reports whether a call of the function from Go needs the collector to hear of its pointers.
func (c *Checked) UsesHeap(fn int) bool {
	return c.effects[fn]&op.UsesHeap != 0 || c.storesPointers(fn)
}

// CheckEntry checks that Go may call a function: it must leave no writable view of constant data in its arguments.
func (c *Checked) CheckEntry(fn int) error {
	f := c.Program.Funcs[fn]
	for _, s := range c.summaries[fn].stores {
		if s.to.object == constantData && s.writable {
			return errorAt(c.Program.place(f, f.Pos), fmt.Errorf("%s gives Go a writable view of %w", f.Name, ErrConstantWrite))
		}
	}
	return nil
}

func (f *Func) paramName(i int) string {
	if name := f.declaredName(i); name != "" {
		return name
	}
	return fmt.Sprintf("parameter %d", i+1)
}

func (r *regions) infer(c *Checked, limits Limits, calls *graph.Graph[funcID], components []graph.Component[funcID], flow *graph.Graph[BlockID], escaping map[scratchID]bool) error {
	funcs := c.Program.Funcs
	c.summaries = make([]summary, len(funcs))
	r.Checked, r.flow, r.flowOf, r.budget, r.escaping = c, flow, funcs[len(funcs)-1], regionBudget, escaping
	for fn, f := range funcs {
		c.summaries[fn].start(f)
		r.usesHeap = r.usesHeap || c.effects[fn]&op.UsesHeap != 0
		r.budget += regionBudgetPerValue * len(f.Types)
	}
	for _, component := range components {
		err := limits.Err()
		if err != nil {
			return errorAt(Position{}, err)
		}
		if component.Cyclic {
			err = r.analyzeCycle(component.Nodes, calls)
		} else {
			err = r.analyze(component.Nodes[0])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// analyzeCycle analyzes functions that call each other, redoing the callers of each whose summary grows.
func (r *regions) analyzeCycle(members []funcID, calls *graph.Graph[funcID]) error {
	callers, queued := map[funcID][]funcID{}, map[funcID]bool{}
	for _, fn := range members {
		queued[fn] = true
		for _, callee := range calls.Succs(fn) {
			callers[callee] = append(callers[callee], fn)
		}
	}
	for queue := slices.Clone(members); len(queue) > 0; queue = queue[1:] {
		fn, s := queue[0], &r.summaries[queue[0]]
		before := s.facts + len(s.used)
		if err := r.analyze(fn); err != nil {
			return err
		}
		queued[fn] = false
		if s.facts+len(s.used) == before {
			continue
		}
		for _, caller := range callers[fn] {
			if !queued[caller] {
				queued[caller], queue = true, append(queue, caller)
			}
		}
	}
	return nil
}
