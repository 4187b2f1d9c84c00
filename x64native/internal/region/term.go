package region

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/x64native/internal/trace"
)

// A term has the operations of a trace, with these differences. Load, AtomicLoad and a map's lookup take the
// versions of the memory that they read after their own operands. The Field of a map's element takes its key.
// Index takes a view that is no Reslice; if its
// Imm is 1, the index is below the capacity and maybe not the length. Terms also have operations of their own.
const (
	param     = trace.NumOps + iota // of a block
	version                         // of a class of memory; it has no value
	object                          // the address of a virtual object; for a slice, Imm is its length
	either                          // flag, box, other: an interface value that is box if flag holds
	force                           // flag, real, fields...: the address of a new object if flag holds and real is nil, else real
	below                           // index, limit: whether 0 <= index < limit
	slots                           // map, version: a ref to its slots if it is small, and else nil; Imm is 1 to cache it
	entry                           // map, key, size of a slot, version: a ref to the key's element, or nil; Imm likewise
	results                         // leaves...: those of a call that was not made
	spells                          // text, constant: whether a string of the constant's length has its bytes
	countdown                       // x, start: x after Imm steps down, of which one from 0 leads to start
	step                            // state: the result of Go's step function
)

// An operation is a term without its operands.
type operation struct {
	op op.Op
	// guest says that the value comes from the guest program's data, not only from the VM's own state.
	guest    bool
	typ      *core.Type
	imm      uint64
	concrete *trace.Concrete
}

// A term is a symbolic value. There is one for each operation on given operands, in all passes.
type term struct {
	operation
	id int32
	// virtual says that the term mentions a virtual object.
	virtual bool
	// pinned says that the term is computed where it was made, and cannot be computed again.
	pinned bool
	args   []*term
	notes  // of the latest pass

	words  trace.Words
	pos    core.Pos
	hash   uint32
	weight int // of a Box: how often the recordings made it
	// These are of the leaf that it is the address of, once they have been asked for.
	class    *class
	location location
}

func (t *term) isConstant() bool { return t.op == op.Const }

// searches reports whether a term asks Go about memory, and so is right only where it was placed.
func (t *term) searches() bool { return t.op == op.CallHost || t.op == slots || t.op == entry }

// isLazy reports whether a term is computed only where a use needs it, and not at its place.
func (t *term) isLazy() bool {
	return t.virtual || t.op == op.Box || t.op == either || t.op == countdown || t.op == op.Reslice || t.op == trace.Tagged
}

// eachConjunct visits the conditions that a bool is the And of. A branch on each is cheaper than joining them.
func (t *term) eachConjunct(visit func(*term)) {
	if t.op != op.And {
		visit(t)
		return
	}
	t.args[0].eachConjunct(visit)
	t.args[1].eachConjunct(visit)
}

// integer returns the value of a constant integer or bool.
func (t *term) integer() (n int64, ok bool) { return int64(t.words.Bits), t.op == op.Const }

func (t *operation) kind() op.Kind { return t.typ.Kind() }

// affine splits an integer into a symbol, which is nil for a constant, and a constant that is added to it.
func (t *term) affine() (symbol *term, offset int64) {
	switch {
	case t.isConstant():
		return nil, int64(t.words.Bits)
	case t.op == op.Add && t.kind().IsInt() && t.args[1].isConstant():
		return t.args[0], int64(t.args[1].words.Bits)
	}
	return t, 0
}

func (ts *terms) zero(t *core.Type) *term { return ts.constant(t, trace.Words{}) }

// number returns the constant of an integer type that has the low bits of n.
func (ts *terms) number(t *core.Type, n int64) *term {
	return ts.constant(t, trace.Words{Bits: t.Kind().Wrap(uint64(n))})
}

func (ts *terms) boolean(holds bool) *term { return ts.truths[trace.Bit(holds).Bits] }

// plus returns the integer x+n. The constant of a sum is always its last operand, and stands outermost.
func (ts *terms) plus(x *term, n int64) *term {
	if n == 0 {
		return x
	}
	symbol, offset := x.affine()
	sum := ts.number(x.typ, offset+n)
	switch {
	case symbol == nil:
		return sum
	case sum.words.Bits == 0:
		return symbol
	}
	return ts.intern(operation{op: op.Add, typ: x.typ}, symbol, sum)
}

// sum returns x+y, or x-y if sign is -1.
func (ts *terms) sum(x, y *term, sign int64) *term {
	a, m := x.affine()
	b, n := y.affine()
	switch {
	case b == nil:
		return ts.plus(x, sign*n)
	case sign > 0 && a == nil:
		a = b
	case sign > 0 && a.op == op.Sub && a.args[1] == b:
		a = a.args[0]
	case sign > 0 && b.op == op.Sub && b.args[1] == a:
		a = b.args[0]
	case sign > 0 && a.id > b.id:
		a = ts.intern(operation{op: op.Add, typ: x.typ}, b, a)
	case sign > 0:
		a = ts.intern(operation{op: op.Add, typ: x.typ}, a, b)
	case a == b:
		a = ts.zero(x.typ)
	case a == nil:
		a = ts.intern(operation{op: op.Neg, typ: x.typ}, b)
	case a.op == op.Add && a.args[0] == b:
		a = a.args[1]
	case a.op == op.Add && a.args[1] == b:
		a = a.args[0]
	default:
		a = ts.intern(operation{op: op.Sub, typ: x.typ}, a, b)
	}
	return ts.plus(a, m+sign*n)
}

func (ts *terms) not(x *term) *term {
	switch x.op {
	case op.Const:
		return ts.boolean(x.words.Bits == 0)
	case op.Not:
		return x.args[0]
	}
	return ts.intern(operation{op: op.Not, typ: core.Bool}, x)
}

// either returns the interface value that is box if flag holds, and else other.
func (ts *terms) either(flag, box, other *term) *term {
	switch {
	case !flag.isConstant():
		return ts.intern(operation{op: either, typ: box.typ}, flag, box, other)
	case flag.words.Bits != 0:
		return box
	}
	return other
}

// root returns the view that a sequence is part of, and where in that it starts.
func (ts *terms) root(view *term) (root, low *term) {
	if view.op == op.Reslice {
		return view.args[0], view.args[1]
	}
	return view, ts.zero(core.I64)
}

// leafAddress returns the address of one leaf of what a ref points to.
func (ts *terms) leafAddress(address *term, leaf trace.Leaf) *term {
	for _, member := range leaf.Path {
		parent := address.typ.Elem()
		ref := ts.source.RefTo(parent.Field(member).Type)
		if parent.Kind() == op.Array {
			address = ts.intern(operation{op: op.Index, typ: ref}, address, ts.number(core.I64, int64(member)))
		} else {
			address = ts.intern(operation{op: op.Field, typ: ref, imm: uint64(member)}, address)
		}
	}
	return address
}
