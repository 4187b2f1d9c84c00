package trace

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/x64native/internal/slab"
)

// A value is a leaf while a trace is written: a constant, or the result of an operation.
type value struct {
	Words
	typ *core.Type
	ref Ref // constant if there is no operation
	// promise names what makes the memory behind a view constant, if anything does.
	promise string
	// whole says that the view is a ref to the promised variable or field itself, whose slices' elements are promised too.
	whole bool
	// code says that the view is a key, so that an index into it is worth a decision.
	code bool
	// derivation, for a constant address, is how it was computed. That tells a compiler what it may overlap.
	derivation *derivation
}

// A derivation is a Field or an Index of constants. The zero derivation is that of a package-level variable.
type derivation struct {
	op   Op
	args []value
}

const constant Ref = -1

// A fact is what the trace has established of the result of an operation.
type fact struct {
	known    bool // whether it has the value that it has in this run
	promise  string
	code     bool
	concrete *Concrete // the type that an interface holds
	// The length and capacity of a slice, if they are constants, plus one.
	length, capacity uint64
}

// A stop ends a trace early. A writer panics with one.
type stop struct {
	reason string
	failed bool // the iteration would panic, so there is nothing to record
}

// maxOps is the length of the longest trace that inlines no guest call.
const maxOps = 1500

// A writer writes one trace as it runs it, folding what is constant.
type writer struct {
	*dryRun
	pos       core.Pos
	segments  []*Segment // the last is being written; each one's Ops is part of a buffer
	ops       []Op       // by Ref
	first     int        // the Ref of the last segment's first
	refs      []Ref      // the buffer of the operands
	constants []Ref      // the operations that give one
	limit     int        // on the operations
	folding   Op
	facts     []fact
	room      room
}

// room holds the lists of one trace.
type room struct {
	leaves slab.Slab[value]
	lists  slab.Slab[[]value]
}

func (w *writer) start() {
	w.segments, w.ops, w.facts, w.refs, w.first = append(w.segments[:0], new(Segment)), w.ops[:0], w.facts[:0], w.refs[:0], 0
	w.constants, w.limit = w.constants[:0], maxOps
	w.room.leaves.Reset()
	w.room.lists.Reset()
}

func (w *writer) last() *Segment { return w.segments[len(w.segments)-1] }

// refuse gives the iteration to Go.
func (w *writer) refuse(reason string) { panic(stop{reason: reason}) }

// refuseCase gives the iteration to Go for this value or type of x, and maybe not for others.
func (w *writer) refuseCase(decision Outcome, x value, reason string) {
	if !w.isConstant(x) {
		w.branch(decision, x, &Segment{isOther: true})
	}
	w.refuse(reason)
}

func (w *writer) constant(t *core.Type, words Words) value {
	return value{Words: words, typ: w.source.Canonical(t), ref: constant}
}

func (w *writer) integer(n uint64) value {
	return value{Words: Words{Bits: n}, typ: core.I64, ref: constant}
}

func (w *writer) boolean(holds bool) value {
	return value{Words: Bit(holds), typ: core.Bool, ref: constant}
}

// current returns x as a constant if the trace has established its value.
func (w *writer) current(x value) value {
	if x.ref != constant && w.facts[x.ref].known {
		f := &w.facts[x.ref]
		x.ref, x.promise, x.code = constant, f.promise, f.code
	}
	return x
}

func (w *writer) isConstant(x value) bool { return w.current(x).ref == constant }

// emit adds an operation, whatever its operands.
func (w *writer) emit(o Op, args ...value) value {
	if len(w.ops) > w.limit {
		w.refuse("it is too long")
	}
	start := len(w.refs)
	for _, x := range args {
		if w.isConstant(x) {
			x.ref = w.constantRef(x)
		}
		w.refs = append(w.refs, x.ref)
	}
	o.Args, o.Pos = w.refs[start:], w.pos
	o.setOperandTypes(args)
	if o.Type != nil {
		o.Type = w.source.Canonical(o.Type)
	}
	w.ops, w.facts = append(w.ops, o), append(w.facts, fact{})
	w.last().Ops = w.ops[w.first:]
	if !w.run(w.ops[len(w.ops)-1:]) {
		panic(stop{failed: true})
	}
	return w.result(Ref(len(w.ops) - 1))
}

func (w *writer) result(ref Ref) value {
	return value{Words: w.values[ref].Words, typ: w.ops[ref].Type, ref: ref}
}

func (o *Op) setOperandTypes(args []value) {
	if len(args) > 0 {
		o.first = args[0].typ
	}
	if len(args) > 1 {
		o.second = args[1].typ.Kind()
	}
}

// earlier returns the value of an operation of the trace that is the same as o, if there is one.
func (w *writer) earlier(o *Op, args []value) (x value, ok bool) {
	isOperand := func(ref Ref, x value) bool {
		if x = w.current(x); x.ref == constant {
			return w.ops[ref].Op == op.Const && w.ops[ref].Type == x.typ && w.ops[ref].Value == x.Words
		}
		return ref == x.ref
	}
	latest := Ref(0)
	for _, x := range args {
		latest = max(latest, w.current(x).ref)
	}
	for ref := latest + 1; int(ref) < len(w.ops); ref++ {
		p := &w.ops[ref]
		if p.Op == o.Op && p.Imm == o.Imm && p.Concrete == o.Concrete && p.Type.Equal(o.Type) && slices.EqualFunc(p.Args, args, isOperand) {
			return w.result(ref), true
		}
	}
	return value{}, false
}

// constantRef returns an operation that gives a constant.
func (w *writer) constantRef(x value) Ref {
	for _, ref := range w.constants {
		if o := &w.ops[ref]; o.Type == x.typ && o.Value == x.Words {
			return ref
		}
	}
	w.constants = append(w.constants, w.emit(Op{Op: op.Const, Type: x.typ, Value: x.Words}).ref)
	return w.constants[len(w.constants)-1]
}

// compute gives the value of an operation that depends only on its operands.
func (w *writer) compute(o Op, args ...value) value {
	if slices.ContainsFunc(args, func(x value) bool { return !w.isConstant(x) }) {
		if o.Op == op.Add && o.Type.Kind().IsInt() && w.isConstant(args[1]) && args[1].Bits == 0 {
			return args[0]
		}
		if x, ok := w.earlier(&o, args); ok {
			return x
		}
		return w.emit(o, args...)
	}
	w.args = w.args[:0]
	for _, x := range args {
		w.args = append(w.args, x.Words)
	}
	w.folding = o
	w.folding.setOperandTypes(args)
	words, ok := w.evaluate(&w.folding, w.args)
	if !ok {
		panic(stop{failed: true})
	}
	return w.constant(o.Type, words)
}

// binary computes an operation that gives the type of its operands.
func (w *writer) binary(o op.Op, x, y value) value { return w.compute(Op{Op: o, Type: x.typ}, x, y) }

// test computes an operation that gives a bool.
func (w *writer) test(o op.Op, args ...value) value {
	return w.compute(Op{Op: o, Type: core.Bool}, args...)
}

// convert gives an integer another type of integer.
func (w *writer) convert(x value, t *core.Type) value {
	if x.typ.Kind() == t.Kind() {
		return x
	}
	return w.compute(Op{Op: op.Convert, Type: t}, x)
}

// branch ends the segment with a decision on x, and starts the case for this run.
func (w *writer) branch(outcome Outcome, x value, next *Segment) {
	s := w.last()
	s.Outcome, s.Subject, s.Pos = outcome, x.ref, w.pos
	w.segments, w.first = append(w.segments, next), len(w.ops)
}

// decide makes x a constant from here on, by a decision on its value. It must be no interface.
func (w *writer) decide(x value) value {
	if !w.isConstant(x) {
		w.branch(ByValue, x, &Segment{Value: x.Words})
		w.facts[x.ref].known = true
		if o := &w.ops[x.ref]; o.Op == op.Not {
			w.facts[o.Args[0]].known = true
		}
	}
	return w.current(x)
}

// holds decides a bool.
func (w *writer) holds(x value) bool { return w.decide(x).Bits != 0 }

// knownType returns the type that an interface value is known to hold, or nil.
func (w *writer) knownType(x value) *Concrete {
	if w.isConstant(x) {
		return w.source.TypeOf(x.typ, x.Words)
	}
	return w.facts[x.ref].concrete
}

// decideType returns the type that an interface value holds, or nil if it is nil.
func (w *writer) decideType(x value) *Concrete {
	c := w.source.TypeOf(x.typ, x.Words)
	if c == nil && x.Bits != 0 {
		w.refuseCase(ByType, x, fmt.Sprintf("an interface holds a %T, which is not compiled", w.source.goValue(x.typ, x.Words)))
	}
	if !w.isConstant(x) && w.facts[x.ref].concrete == nil {
		w.branch(ByType, x, &Segment{Concrete: c})
		w.facts[x.ref].concrete, w.facts[x.ref].known = c, c == nil
	}
	return c
}

// is decides whether an interface value holds the type c.
func (w *writer) is(x value, c *Concrete) bool {
	if w.isConstant(x) || w.knownType(x) != nil {
		return x.Bits == c.Word
	}
	if w.holds(w.compute(Op{Op: op.Is, Type: core.Bool, Concrete: c}, x)) {
		w.facts[x.ref].concrete = c
	}
	return x.Bits == c.Word
}

func (w *writer) box(c *Concrete, leaves []value) value {
	x := w.compute(Op{Op: op.Box, Type: c.In, Concrete: c}, leaves...)
	if x.ref != constant {
		w.facts[x.ref].concrete = c
	}
	return x
}

// unbox returns the leaves of what an interface value holds.
func (w *writer) unbox(x value, c *Concrete) []value {
	leaves := w.room.leaves.Room(len(c.Leaves))
	for i, leaf := range c.Leaves {
		leaves = append(leaves, w.compute(Op{Op: op.Unbox, Type: leaf.Type, Concrete: c, Imm: uint64(i)}, x))
	}
	return leaves
}

// isNil tests a leaf that can be nil.
func (w *writer) isNil(x value) value {
	if x.typ.Kind() == op.Interface && w.knownType(x) != nil {
		return w.boolean(false)
	}
	return w.test(op.IsNil, x)
}

// equalAny is Go's == on interface values. Since y is most often a sentinel, it is the one whose type is decided.
func (w *writer) equalAny(x, y value) value {
	if w.isConstant(x) && w.isConstant(y) && x.Bits != 0 && y.Bits != 0 && w.knownType(x) == nil {
		a, b := w.source.goValue(x.typ, x.Words), w.source.goValue(y.typ, y.Words)
		if a != nil && reflect.ValueOf(a).Comparable() {
			return w.boolean(a == b)
		}
	}
	if w.isConstant(x) || w.knownType(x) != nil {
		x, y = y, x
	}
	switch {
	case w.isConstant(y) && y.Bits == 0, w.knownType(y) != nil:
	case w.holds(w.isNil(x)):
		return w.isNil(y)
	case w.isConstant(y):
		x, y = y, x // Nothing is known of the constant's type.
	}
	c := w.decideType(y)
	if c == nil {
		return w.isNil(x)
	}
	if !w.is(x, c) {
		return w.boolean(false)
	}
	if !w.source.isPlainKey(c) {
		w.refuse("it compares interfaces that hold " + c.Name)
	}
	equal, xs, ys := w.boolean(true), w.unbox(x, c), w.unbox(y, c)
	for i, leaf := range c.Leaves {
		o := op.Eq
		if leaf.Type.Kind() == op.String {
			o = op.Equal
		} else if leaf.Type.HasPointers() {
			o = op.Same
		}
		equal = w.binary(op.And, equal, w.test(o, xs[i], ys[i]))
	}
	return equal
}

// isPlainKey reports whether values of a type are compared and hashed as one leaf at most, without a panic.
func (s *Source) isPlainKey(c *Concrete) bool {
	return s.Bindings.Types[c.Name].Comparable() &&
		(len(c.Leaves) == 0 || !c.Type.Kind().IsAggregate())
}
