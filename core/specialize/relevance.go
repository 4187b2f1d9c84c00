package specialize

// The relevance analysis guesses which values are worth keeping static. It only
// steers: a wrong guess costs speed, never correctness.
//
// Its subjects are every value and every class, which is a field of a type
// wherever it lies. A ref to a scalar or view also stands for what it points to.
// A forward pass finds what may be static; a backward pass then marks what feeds
// an index into static data or scratch, a dispatch, a loop's test or a directive.

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

type mark uint16

const (
	// Found forwards.
	mayBeStatic mark = 1 << iota
	fromTable        // a view of static data, or a value read from some
	fromScratch      // a view of scratch
	boundary         // a class or a loop's variable

	// Found backwards.
	opcode       // decides a dispatch
	fetch        // says where an opcode is read: a program counter, or the code
	tableIndex   // feeds an access to static data
	scratchIndex // feeds an index into scratch
	directed     // feeds a key that the user named
	counter      // feeds a test that ends a loop or a recursion
	frameIndex   // feeds an index into an array of frames

	traits   = mayBeStatic | fromTable | fromScratch
	steering = opcode | fetch | tableIndex | directed
	relevant = steering | scratchIndex
)

// minDispatch is the least number of different tests that make a dispatch.
const minDispatch = 3

type classKey struct {
	typ   *core.Type
	field int // -1 for memory of that type that is not reached as a field
}

type relevance struct {
	funcs   []*function
	marks   []mark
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
	marks   mark
}

func newRelevance(funcs, order []*function) *relevance {
	r := &relevance{funcs: funcs, classes: map[classKey]int32{}, shapes: map[string]*core.Type{}}
	for _, f := range order {
		f.base = int32(len(r.marks))
		r.marks = append(r.marks, make([]mark, len(f.Types))...)
	}
	r.first = make([]int32, len(r.marks))
	return r
}

func (r *relevance) class(t *core.Type, field int) int32 {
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

func (r *relevance) of(f *function, v core.Value) mark { return r.marks[f.base+int32(v)] }

func (r *relevance) add(subject int32, m mark) {
	if r.marks[subject]&m != m {
		r.marks[subject] |= m
		r.changed = true
	}
}

// run analyses the functions, which are listed callees first, once the static slots have their traits.
func (r *relevance) run(order []*function, directives bool) {
	const maxPasses = 12
	r.changed = true
	for pass := 0; r.changed && pass < maxPasses; pass++ {
		r.changed = false
		for _, f := range slices.Backward(order) {
			r.eachTransfer(f, func(to, from int32) { r.add(to, r.marks[from]&traits) })
			f.eachInstr(func(_ core.BlockID, in *core.Instr) { r.forward(f, in) })
		}
	}
	for _, f := range order {
		r.eachTransfer(f, func(to, from int32) { r.link(to, from, false) })
		f.eachInstr(func(_ core.BlockID, in *core.Instr) { r.backward(f, in) })
		r.seedControl(f, directives)
	}
	r.spread()
	for _, f := range order {
		f.eachInstr(func(_ core.BlockID, in *core.Instr) { r.seedFrameIndex(f, in) })
	}
	r.spread()
	for again := true; again; {
		again = false
		for _, f := range order {
			again = r.summarize(f) && f.recursive || again
		}
	}
}

func (f *function) eachInstr(visit func(core.BlockID, *core.Instr)) {
	for _, b := range f.flow.Order() {
		for i := range f.Blocks[b].Instrs {
			visit(b, &f.Blocks[b].Instrs[i])
		}
	}
}

// eachTransfer visits the values that f's edges and calls pass on unchanged.
func (r *relevance) eachTransfer(f *function, visit func(to, from int32)) {
	pass := func(g *function, params []core.Value, h *function, args []core.Value) {
		for i, v := range params {
			visit(g.base+int32(v), h.base+int32(args[i]))
			if t := g.Types[v]; t.Kind() == op.Ref && isAtom(t.Elem()) {
				visit(h.base+int32(args[i]), g.base+int32(v))
			}
		}
	}
	for _, b := range f.flow.Order() {
		block := &f.Blocks[b]
		for i := range block.Instrs {
			if in := &block.Instrs[i]; in.Op == op.Call {
				callee := r.funcs[in.Imm]
				pass(callee, callee.Params(), f, in.Args)
				for c := range callee.Blocks {
					if end := &callee.Blocks[c].End; end.Kind == core.Return && callee.flow.Reachable(core.BlockID(c)) {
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
func (r *relevance) target(f *function, in *core.Instr, n int) int32 {
	t := f.Types[in.Args[0]]
	if def := f.defs[in.Args[0]]; n == 1 && def != nil && def.Op == op.Field {
		return r.class(f.Types[def.Args[0]].Elem(), int(def.Imm))
	} else if n == 2 && t.Kind() == op.Ref {
		t = t.Elem()
	}
	return r.class(t.Elem(), -1)
}

// guessable reports whether an index into a view with the given traits might be a
// program counter, which a dispatcher can make static even if it starts dynamic.
func guessable(f *function, view mark, index core.Value) bool {
	def := f.defs[index]
	for def != nil && (def.Op == op.Convert || (def.Op == op.Add || def.Op == op.Sub) && f.fixed(def.Args[1])) {
		def = f.defs[def.Args[0]]
	}
	return view&fromTable != 0 && (def == nil || def.Op == op.Load && len(def.Args) == 1)
}

func (r *relevance) forward(f *function, in *core.Instr) {
	all, some := traits, mark(0)
	for _, v := range in.Args {
		all, some = all&r.of(f, v), some|r.of(f, v)&traits
	}
	var m, first mark
	if len(in.Args) > 0 {
		first = r.of(f, in.Args[0]) & traits
	}
	switch in.Op {
	case op.Call, op.CallHost, op.CallMath, op.Copy, op.Clear, op.StoreLE, op.StoreBE, op.Fuel, op.SafePoint:
		return
	case op.Const, op.Zero:
		m = mayBeStatic
	case op.Scratch:
		m = mayBeStatic | fromScratch
	case op.Data:
		m = mayBeStatic | fromTable
	case op.Select:
		m = some
	case op.Make, op.Inject:
		for i, v := range in.Args {
			r.add(r.class(f.Types[in.Results[0]], i+int(in.Imm)), r.of(f, v)&traits)
		}
		m = mayBeStatic
	case op.Extract, op.Payload:
		m = first | r.marks[r.class(f.Types[in.Args[0]], int(in.Imm))]&traits
	case op.Field:
		m = first
		if !isAtom(f.Types[in.Results[0]].Elem()) {
			m |= r.marks[r.class(f.Types[in.Args[0]].Elem(), int(in.Imm))] & (mayBeStatic | fromTable)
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
			m &= r.of(f, in.Args[1]) | ^mayBeStatic
		}
	case op.Store:
		value := in.Args[len(in.Args)-1]
		r.add(r.target(f, in, len(in.Args)-1), r.of(f, value)&traits)
		if def := f.defs[in.Args[0]]; len(in.Args) == 2 && def != nil && def.Op == op.Scratch && !isAtom(f.Types[value]) {
			r.add(f.base+int32(in.Args[0]), r.of(f, value)&fromTable)
		}
		return
	default:
		if all&mayBeStatic != 0 {
			m = some &^ fromScratch
		}
	}
	r.add(f.base+int32(in.Results[0]), m)
}
