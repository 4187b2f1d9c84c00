package screen

// This file finds what a program does with the memory behind each view. It is a
// unification-based analysis of the whole program, after Steensgaard: views that may flow into
// one another are one class, and each field of a record type is in the class of all the refs
// to it and of all the views that it holds. So memory is known by the last field on the way to it. In
//
//	func Run(vm *VM) { vm.stack[vm.sp] = vm.code[0] }
//
// the classes of VM.stack, VM.sp and VM.code differ, and only the first is written.

import (
	"cmp"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/graph"
	"github.com/residua/residua/x64native/internal/marshal"
)

// A class is a node of a union-find forest. The facts of a tree are those of its root.
type class struct {
	parent *class

	written, compared []*core.Type // the types in it that are, without their arrays
	grown             bool         // whether a slice may be resliced past its length
	stored            bool         // whether the program puts a view there
	local             bool         // whether it has a ref to scratch
	unreached         bool         // whether it is a field that no code selects
}

func (c *class) find() *class {
	for c.parent != nil {
		if c.parent.parent != nil {
			c.parent = c.parent.parent
		}
		c = c.parent
	}
	return c
}

func unify(a, b *class) {
	a, b = a.find(), b.find()
	if a == b {
		return
	}
	b.parent = a
	a.written, a.compared = including(a.written, b.written...), including(a.compared, b.compared...)
	a.grown, a.stored, a.local = a.grown || b.grown, a.stored || b.stored, a.local || b.local
}

// including adds to a set of types.
func including(set []*core.Type, types ...*core.Type) []*core.Type {
	for _, t := range types {
		t = withoutArrays(t)
		if !slices.ContainsFunc(set, t.Equal) {
			set = append(set, t)
		}
	}
	return set
}

func withoutArrays(t *core.Type) *core.Type {
	for t.Kind() == op.Array {
		t = t.Elem()
	}
	return t
}

type recordField struct {
	record *core.Type
	index  int
}

// A sink is a value that is shown to Go, or an opaque pointer that the program tests.
type sink struct {
	typ   *core.Type
	class *class
	host  int // or one of the constants below
}

// What a sink is for, other than a host.
const (
	returned = -1
	tested   = -2
	// Stored is for a store, which shows the value to Go only in a program that uses the heap.
	Stored = -3
)

// flows is the analysis of all that one entry reaches.
type flows struct {
	program *core.Program
	funcs   map[int]*funcClasses
	queue   []*funcClasses
	fields  map[recordField]*class
	sinks   []sink
	results []hostResult
	boxes   []*box
	externs []*class          // of each Program.Externs, or nil if the entry does not reach it
	given   map[placeKey]bool // what has been found to reach a host

	unscreened []hostResult // of methods and function values

	comparesBoxes, givesBoxes bool
	givesOpaque               bool // whether Go gets a value that the screen cannot look into
}

type funcClasses struct {
	*core.Func
	values, results []class
	defs            []*core.Instr // of each value that is no parameter
}

func analyze(p *core.Program, entry int) *flows {
	a := &flows{program: p, funcs: map[int]*funcClasses{}, fields: map[recordField]*class{}, given: map[placeKey]bool{}}
	a.externs = make([]*class, len(p.Externs))
	f := a.function(entry)
	for i, t := range f.Results {
		a.sinks = append(a.sinks, sink{t, &f.results[i], returned})
	}
	for i := 0; i < len(a.queue); i++ {
		a.body(a.queue[i])
	}
	for i := 0; a.comparesBoxes && i < len(a.boxes); i++ {
		a.compare(a.boxes[i].Type, &a.boxes[i].class)
	}
	for i := 0; a.givesBoxes && i < len(a.boxes); i++ {
		a.give(a.boxes[i].Type, &a.boxes[i].class)
	}
	return a
}

func (a *flows) function(fn int) *funcClasses {
	if a.funcs[fn] == nil {
		f := a.program.Funcs[fn]
		a.funcs[fn] = &funcClasses{f, make([]class, len(f.Types)), make([]class, len(f.Results)), make([]*core.Instr, len(f.Types))}
		a.queue = append(a.queue, a.funcs[fn])
	}
	return a.funcs[fn]
}

// hasFields reports whether the fields of t have classes of their own. A map, channel or interface counts as one view.
func hasFields(t *core.Type) bool {
	return t.Kind() == op.Record && t.NumFields() > 0 && !marshal.IsOpaque(t.Field(0).Type)
}

// isLost reports whether the values of a type become nil when they are copied.
func isLost(t *core.Type) bool {
	return marshal.IsOpaque(t) || t.Kind() == op.Interface || t.Kind() == op.Opaque
}

// part returns the class of part i of a value of type t, which is in the class whole.
func (a *flows) part(t *core.Type, i int, whole *class) *class {
	if !hasFields(t) {
		return whole
	}
	key := recordField{t, i}
	if a.fields[key] == nil {
		a.fields[key] = new(class)
	}
	return a.fields[key]
}

// flow notes that the views in v, if it has any, are in a class.
func (f *funcClasses) flow(v core.Value, c *class) {
	if f.Types[v].HasPointers() {
		unify(c, &f.values[v])
	}
}

// store is flow into memory or a field.
func (f *funcClasses) store(v core.Value, c *class) {
	if f.Types[v].HasPointers() {
		unify(c, &f.values[v])
		c.find().stored = true
	}
}

// isFresh reports whether a view is plainly of memory that the function has made with one of the given ops.
func (f *funcClasses) isFresh(view core.Value, makers ...op.Op) bool {
	def := f.defs[view]
	for def != nil && (def.Op == op.Field || def.Op == op.Index || def.Op == op.Reslice || def.Op == op.View) {
		def = f.defs[def.Args[0]]
	}
	return def != nil && slices.Contains(makers, def.Op)
}

func (f *funcClasses) write(view core.Value, t *core.Type) {
	if !f.isFresh(view, op.Scratch, op.New, op.Alloc) {
		c := f.values[view].find()
		c.written = including(c.written, t)
	}
}

func (a *flows) body(f *funcClasses) {
	var flow graph.Graph[core.BlockID]
	f.Flow(&flow)
	for _, b := range flow.Order() {
		for i := range f.Blocks[b].Instrs {
			in := &f.Blocks[b].Instrs[i]
			for _, v := range in.Results {
				f.defs[v] = in
			}
			a.instr(f, in)
		}
		a.end(f, &f.Blocks[b].End)
	}
}

func (a *flows) instr(f *funcClasses, in *core.Instr) {
	switch args := in.Args; in.Op {
	case op.Scratch:
		f.values[in.Results[0]].find().local = true
	case op.Reslice:
		f.flow(args[0], &f.values[in.Results[0]])
		if high := f.defs[args[2]]; high == nil || high.Op != op.Len || high.Args[0] != args[0] {
			f.values[args[0]].find().grown = true
		}
	case op.Field:
		f.flow(in.Results[0], a.part(f.Types[args[0]].Elem(), int(in.Imm), &f.values[args[0]]))
	case op.Extract:
		f.flow(in.Results[0], a.part(f.Types[args[0]], int(in.Imm), &f.values[args[0]]))
	case op.Make:
		for i, v := range args {
			f.store(v, a.part(f.Types[in.Results[0]], i, &f.values[in.Results[0]]))
		}
	case op.Store:
		f.store(args[len(args)-1], &f.values[args[0]])
		f.write(args[0], f.Types[args[len(args)-1]])
		if v := args[len(args)-1]; f.Types[v].HasPointers() && !f.isFresh(args[0], op.Scratch) {
			a.sinks = append(a.sinks, sink{f.Types[v], &f.values[v], Stored})
		}
	case op.Copy, op.Clear, op.StoreLE, op.StoreBE, op.AtomicStore, op.AtomicAdd, op.AtomicSwap, op.AtomicCas:
		if in.Op == op.Copy && f.Types[args[0]].Elem().HasPointers() {
			f.store(args[1], &f.values[args[0]])
		}
		f.write(args[0], f.Types[args[0]].Elem())
	case op.Same, op.Apart, op.IsNil:
		for _, v := range args {
			if c := f.values[v].find(); isLost(f.Types[v]) {
				a.sinks = append(a.sinks, sink{f.Types[v], c, tested})
			} else if in.Op != op.IsNil {
				c.compared = including(c.compared, f.Types[v].Elem())
			}
		}
	case op.Extern:
		a.externs[in.Imm] = cmp.Or(a.externs[in.Imm], new(class))
		f.flow(in.Results[0], a.externs[in.Imm])
	case op.CallHost:
		a.callHost(f, in)
	case op.Box, op.Is, op.Unbox, op.Assert, op.EqualAny:
		a.useInterface(f, in)
	case op.Grow:
		f.flow(args[0], &f.values[in.Results[0]])
		f.values[args[0]].find().grown = true
	case op.Call:
		callee := a.call(f, int(in.Imm), args)
		for i, v := range in.Results {
			f.flow(v, &callee.results[i])
		}
	default: // The views in a result are derived from those in the operands.
		for _, result := range in.Results {
			for i := 0; i < len(args) && f.Types[result].HasPointers(); i++ {
				f.flow(args[i], &f.values[result])
			}
		}
	}
}

func (a *flows) call(f *funcClasses, fn int, args []core.Value) *funcClasses {
	callee := a.function(fn)
	for i, v := range args {
		f.flow(v, &callee.values[callee.Params()[i]])
	}
	return callee
}

func (a *flows) end(f *funcClasses, end *core.End) {
	for _, e := range end.Edges {
		for i, v := range e.Args {
			f.flow(v, &f.values[f.Blocks[e.To].Params[i]])
		}
	}
	switch end.Kind {
	case core.Return:
		for i, v := range end.Args {
			f.flow(v, &f.results[i])
		}
	case core.TailCall:
		callee := a.call(f, end.Callee, end.Args)
		for i := range f.results {
			unify(&f.results[i], &callee.results[i])
		}
	}
}
