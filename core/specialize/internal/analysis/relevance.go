package analysis

// The relevance analysis guesses which values are worth keeping static. It only
// advises: a wrong guess costs speed, never correctness.
//
// Its subjects are every value and every class, which is a field of a type
// wherever it lies. A ref to a scalar or view also stands for what it points to.
// A forward pass, a binding-time analysis, finds what may be static. A backward
// pass then marks what feeds an index into static data or scratch, a dispatch, a
// loop's test or a directive. With code static in
//
//	op := code[pc]
//	switch op { case 0: stack[sp] = x; case 1: ...; case 2: ... }
//
// the forward pass gives code and op the mark FromTable, and stack fromScratch. The
// backward pass marks op as an opcode, since it is tested in three ways; pc and code
// with Fetch, since they say where op is read; and sp with ScratchIndex. So pc and sp
// become keys of the loop, and x does not.

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize/internal/statics"
)

// A Mark is a set of facts about a subject of the relevance analysis.
type Mark uint16

const (
	// Found forwards.
	mayBeStatic Mark = 1 << iota
	FromTable        // a view of static data, or a value read from some
	fromScratch      // a view of scratch
	boundary         // a class or a loop's variable

	// Found backwards.
	Opcode       // decides a dispatch
	Fetch        // says where an opcode is read: a program counter, or the code
	tableIndex   // feeds an access to static data
	ScratchIndex // feeds an index into scratch
	Directed     // feeds a key that the user named
	Counter      // feeds a test that ends a loop or a recursion
	FrameIndex   // feeds an index into an array of frames

	traits   = mayBeStatic | FromTable | fromScratch
	Guiding  = Opcode | Fetch | tableIndex | Directed
	Relevant = Guiding | ScratchIndex
)

type classKey struct {
	typ   *core.Type
	field int // -1 for memory of that type that is not reached as a field
}

// A Relevance is the result of the binding-time and relevance analysis.
type Relevance struct {
	funcs   []*Func
	marks   []Mark
	classes map[classKey]int32
	shapes  map[string]*core.Type // one of each structural type
	changed bool

	first []int32 // 1 + the index in feeds of each subject's first
	feeds []feed
	seeds []seed
}

// A feed leads from a subject back to one that it is computed from.
type feed struct {
	from, next int32
	address    bool // whether from says where in static data the subject is read
}

type seed struct {
	subject int32
	marks   Mark
}

func newRelevance(funcs, order []*Func) *Relevance {
	r := &Relevance{funcs: funcs, classes: map[classKey]int32{}, shapes: map[string]*core.Type{}}
	for _, f := range order {
		f.base = int32(len(r.marks))
		r.marks = append(r.marks, make([]Mark, len(f.Types))...)
	}
	r.first = make([]int32, len(r.marks))
	return r
}

func (r *Relevance) class(t *core.Type, field int) int32 {
	if t.Kind() == op.Array {
		t, field = t.Elem(), -1
	}
	if c, ok := r.classes[classKey{t, field}]; ok {
		return c
	}
	shape := t
	if t.Kind() != op.Record {
		name := t.String()
		shape = r.shapes[name]
		if shape == nil {
			shape, r.shapes[name] = t, t
		}
	}
	c, ok := r.classes[classKey{shape, field}]
	if !ok {
		c = int32(len(r.marks))
		r.marks, r.first = append(r.marks, boundary), append(r.first, 0)
		r.classes[classKey{shape, field}] = c
	}
	r.classes[classKey{t, field}] = c
	return c
}

// Of returns the marks of a value.
func (r *Relevance) Of(f *Func, v core.Value) Mark { return r.marks[f.base+int32(v)] }

// MarksOfKey returns the marks of the value or the field that a directive names.
func (r *Relevance) MarksOfKey(f *Func, k core.Key) Mark { return r.marks[r.subjectOf(f, k)] }

// ScratchCell returns the key cells of the scratch that an instruction allocates, if that is one relevant atom.
func (r *Relevance) ScratchCell(f *Func, in *core.Instr) []Atom {
	t, marks := f.Types[in.Results[0]].Elem(), r.Of(f, in.Results[0])
	if marks&Relevant == 0 || !IsAtom(t) {
		return nil
	}
	return []Atom{{Type: t, Class: r.class(t, -1), Marks: marks}}
}

func (r *Relevance) add(subject int32, m Mark) {
	if r.marks[subject]&m != m {
		r.marks[subject] |= m
		r.changed = true
	}
}

// seedStatics tells the relevance analysis what is static in a value, which is the given subject.
func (r *Relevance) seedStatics(subject int32, f *statics.Field) {
	if f == nil {
		return
	} else if f.Value != nil && f.Type.Kind().IsScalar() {
		r.add(subject, mayBeStatic)
	} else if f.Value != nil {
		r.add(subject, mayBeStatic|FromTable)
	}
	t := f.Type
	for t.Kind() == op.Ref {
		t = t.Elem()
	}
	for i, sub := range f.Fields {
		r.seedStatics(r.class(t, i), sub)
	}
}

// run analyses the functions, which are listed callees first, once the static slots have their traits.
func (r *Relevance) run(order []*Func, directives bool) {
	const maxPasses = 12
	r.changed = true
	for pass := 0; r.changed && pass < maxPasses; pass++ {
		r.changed = false
		for _, f := range slices.Backward(order) {
			r.eachTransfer(f, func(to, from int32) { r.add(to, r.marks[from]&traits) })
			f.EachInstr(func(_ core.BlockID, in *core.Instr) { r.forward(f, in) })
		}
	}
	for _, f := range order {
		r.eachTransfer(f, func(to, from int32) { r.link(to, from, false) })
		f.EachInstr(func(_ core.BlockID, in *core.Instr) { r.backward(f, in) })
		r.seedControl(f, directives)
	}
	r.spread()
	for _, f := range order {
		f.EachInstr(func(_ core.BlockID, in *core.Instr) { r.seedFrameIndex(f, in) })
	}
	r.spread()
	for again := true; again; {
		again = false
		for _, f := range order {
			again = r.summarize(f) && f.Recursive || again
		}
	}
}

// eachTransfer visits the values that f's edges and calls pass on unchanged.
func (r *Relevance) eachTransfer(f *Func, visit func(to, from int32)) {
	pass := func(g *Func, params []core.Value, h *Func, args []core.Value) {
		for i, v := range params {
			visit(g.base+int32(v), h.base+int32(args[i]))
			if t := g.Types[v]; t.Kind() == op.Ref && IsAtom(t.Elem()) {
				visit(h.base+int32(args[i]), g.base+int32(v))
			}
		}
	}
	for _, b := range f.CFG.Order() {
		block := &f.Blocks[b]
		for i := range block.Instrs {
			if in := &block.Instrs[i]; in.Op == op.Call {
				callee := r.funcs[in.Imm]
				pass(callee, callee.Params(), f, in.Args)
				for c := range callee.Blocks {
					if end := &callee.Blocks[c].End; end.Kind == core.Return && callee.CFG.Reachable(core.BlockID(c)) {
						pass(f, in.Results, callee, end.Args)
					}
				}
			}
		}
		for _, e := range block.End.Edges {
			pass(f, f.Blocks[e.To].Params, f, e.Args)
		}
		if block.End.Kind == core.TailCall {
			callee := r.funcs[block.End.Callee]
			pass(callee, callee.Params(), f, block.End.Args)
		}
	}
}

// target returns the class of the memory that a load or store reaches through its first n operands.
func (r *Relevance) target(f *Func, in *core.Instr, n int) int32 {
	t := f.Types[in.Args[0]]
	if def := f.Defs[in.Args[0]]; n == 1 && def != nil && def.Op == op.Field {
		return r.class(f.Types[def.Args[0]].Elem(), int(def.Imm))
	} else if n == 2 && t.Kind() == op.Ref {
		t = t.Elem()
	}
	return r.class(t.Elem(), -1)
}

// guessable reports whether an index into a view with the given traits might be a
// program counter, which a dispatcher can make static even if it starts dynamic.
func guessable(f *Func, view Mark, index core.Value) bool {
	def := f.Defs[index]
	for def != nil && (def.Op == op.Convert || (def.Op == op.Add || def.Op == op.Sub) && f.Fixed(def.Args[1])) {
		def = f.Defs[def.Args[0]]
	}
	return view&FromTable != 0 && (def == nil || def.Op == op.Load && len(def.Args) == 1)
}

func (r *Relevance) forward(f *Func, in *core.Instr) {
	if Opaque(in.Op) || in.Op.IsHeap() && in.Op != op.New {
		return
	}
	all, some := traits, Mark(0)
	for _, v := range in.Args {
		all, some = all&r.Of(f, v), some|r.Of(f, v)&traits
	}
	var m, first Mark
	if len(in.Args) > 0 {
		first = r.Of(f, in.Args[0]) & traits
	}
	switch in.Op {
	case op.Call, op.CallMath, op.Copy, op.Clear, op.StoreLE, op.StoreBE, op.Fuel, op.SafePoint, op.Prefetch:
		return
	case op.Const, op.Zero:
		m = mayBeStatic
	case op.Scratch, op.New:
		m = mayBeStatic | fromScratch
	case op.Data:
		m = mayBeStatic | FromTable
	case op.Select:
		m = some
	case op.Make, op.Inject:
		for i, v := range in.Args {
			r.add(r.class(f.Types[in.Results[0]], i+int(in.Imm)), r.Of(f, v)&traits)
		}
		m = mayBeStatic
	case op.Extract, op.Payload:
		m = first | r.marks[r.class(f.Types[in.Args[0]], int(in.Imm))]&traits
	case op.Field:
		m = first
		if !IsAtom(f.Types[in.Results[0]].Elem()) {
			m |= r.marks[r.class(f.Types[in.Args[0]].Elem(), int(in.Imm))] & (mayBeStatic | FromTable)
		}
	case op.Index, op.Reslice, op.View:
		m = first
		if all&mayBeStatic == 0 && !(in.Op == op.Index && guessable(f, first, in.Args[1])) {
			m &^= mayBeStatic
		}
	case op.Len, op.Cap:
		m = first & mayBeStatic
	case op.Load:
		m = first &^ fromScratch
		if len(in.Args) == 1 || first&fromScratch != 0 {
			m |= r.marks[r.target(f, in, len(in.Args))] & traits
		}
		if len(in.Args) == 2 && !guessable(f, first, in.Args[1]) {
			m &= r.Of(f, in.Args[1]) | ^mayBeStatic
		}
	case op.Store:
		value := in.Args[len(in.Args)-1]
		r.add(r.target(f, in, len(in.Args)-1), r.Of(f, value)&traits)
		if def := f.Defs[in.Args[0]]; len(in.Args) == 2 && def != nil && def.Op == op.Scratch && !IsAtom(f.Types[value]) {
			r.add(f.base+int32(in.Args[0]), r.Of(f, value)&FromTable)
		}
		return
	default:
		if all&mayBeStatic != 0 {
			m = some &^ fromScratch
		}
	}
	r.add(f.base+int32(in.Results[0]), m)
}
