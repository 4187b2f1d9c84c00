package region

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/x64native/internal/trace"
)

// This file simplifies operations that do not touch memory, using the facts that are in scope.

// apply returns the simplest known term for the operation of t on the given operands. It computes nothing yet.
func (s *schedule) apply(t operation, args ...*term) *term {
	if simple := s.simplify(&t, args); simple != nil {
		return s.resolve(simple)
	}
	return s.resolve(s.intern(t, args...))
}

func (s *schedule) test(o op.Op, args ...*term) *term {
	return s.apply(operation{op: o, typ: core.Bool}, args...)
}

func (s *schedule) and(x, y *term) *term { return s.test(op.And, x, y) }

func (s *schedule) is(x *term, c *trace.Concrete) *term {
	return s.apply(operation{op: op.Is, typ: core.Bool, concrete: c}, x)
}

func (s *schedule) unbox(x *term, c *trace.Concrete, leaf int) *term {
	return s.apply(operation{op: op.Unbox, typ: c.Leaves[leaf].Type, concrete: c, imm: uint64(leaf)}, x)
}

// length returns the length of a sequence or of the array behind a ref.
func (s *schedule) length(view *term) *term {
	return s.apply(operation{op: op.Len, typ: core.I64}, view)
}

// capacity is like length, but gives the capacity of a slice.
func (s *schedule) capacity(view *term) *term {
	if view.kind() != op.Slice {
		return s.length(view)
	}
	return s.apply(operation{op: op.Cap, typ: core.I64}, view)
}

// identical tests whether two leaves that are not interfaces have the same words.
func (s *schedule) identical(x, y *term) *term {
	switch k := x.kind(); {
	case k == op.Bool && y.isConstant() && y.words.Bits != 0:
		return x
	case k == op.Bool && y.isConstant():
		return s.not(x)
	case k.IsFloat():
		bits := operation{op: op.Bitcast, typ: core.Scalar(k - op.F32 + op.U32)}
		return s.test(op.Eq, s.apply(bits, x), s.apply(bits, y))
	case k.IsScalar():
		return s.test(op.Eq, x, y)
	case k == op.Ref, k == op.Opaque:
		return s.test(op.Same, x, y)
	}
	sizes := s.and(s.test(op.Eq, s.length(x), s.length(y)), s.test(op.Eq, s.capacity(x), s.capacity(y)))
	return s.and(s.test(op.Same, x, y), sizes)
}

// simplify returns a simpler term for an operation, or nil.
func (s *schedule) simplify(t *operation, args []*term) *term {
	x := args[0]
	if (t.op == op.Len || t.op == op.Cap) && x.kind() == op.Ref {
		return s.number(core.I64, int64(x.typ.Elem().NumFields()))
	}
	if folded := s.fold(t, args); folded != nil {
		return folded
	}
	if simple := s.simplifyTagged(t.op, x, args[len(args)-1]); simple != nil {
		return simple
	}
	switch t.op {
	case op.Len, op.Cap:
		return s.size(t.op, x)
	case op.IsNil, op.Same, op.Is, op.Unbox, op.Box:
		return s.simplifyPointer(t, args)
	case op.Select:
		if cond, ok := x.integer(); ok {
			return args[2-cond]
		}
		return s.countDown(x, args[1], args[2])
	case op.Eq, op.Ne, op.Lt, op.Le, op.Gt, op.Ge, below:
		return s.compare(t.op, x, args[1])
	case op.Not, op.And, op.Or:
		if x.kind() == op.Bool {
			return s.logic(t.op, x, args[len(args)-1])
		}
	case op.Add:
		if x.kind().IsInt() {
			return s.sum(x, args[1], 1)
		}
	case op.Sub:
		if x.kind().IsInt() {
			return s.sum(x, args[1], -1)
		}
	case op.Convert, op.Bitcast:
		sameBits := func(from *term) bool { return from.kind().IsInt() && t.kind().IsInt() && from.typ.Size() == 8 }
		if x.typ == t.typ {
			return x
		} else if x.op == op.Convert && x.args[0].typ == t.typ && sameBits(x) {
			return x.args[0]
		} else if symbol, offset := x.affine(); symbol != x && sameBits(x) && t.typ.Size() == 8 {
			return s.plus(s.apply(*t, symbol), offset)
		}
	}
	return nil
}

// countDown simplifies select(x == 0, start, x-1), or returns nil. Many such steps in a row cost as much as one.
func (s *schedule) countDown(cond, start, lower *term) *term {
	if cond.op == op.Not {
		cond, start, lower = cond.args[0], lower, start
	}
	x, offset := lower.affine()
	n, ok := start.integer()
	if !ok || n <= 0 || x == nil || offset != -1 || cond.op != op.Eq || cond.args[0] != x || cond.args[1] != s.zero(x.typ) {
		return nil
	}
	if x.op == countdown && x.args[1] == start && x.imm < uint64(n) {
		return s.intern(operation{op: countdown, typ: x.typ, imm: x.imm + 1}, x.args...)
	}
	return s.intern(operation{op: countdown, typ: x.typ, imm: 1}, x, start)
}

// fold computes an operation on constants, or returns nil.
func (s *schedule) fold(t *operation, args []*term) *term {
	if slices.ContainsFunc(args, func(x *term) bool { return !x.isConstant() }) {
		return nil
	}
	if t.op == below {
		return s.boolean(args[0].words.Bits < args[1].words.Bits)
	}
	if t.op == op.Apart && args[0].kind() == op.Ref && args[1].kind() == op.Ref {
		gap := int64(uintptr(args[1].words.Pointer) - uintptr(args[0].words.Pointer))
		return s.boolean(gap >= args[0].typ.Elem().Size() || -gap >= args[1].typ.Elem().Size())
	}
	words := make([]trace.Words, 0, 3)
	for _, arg := range args {
		words = append(words, arg.words)
	}
	if t.op == op.Box || t.op == op.Concat {
		// Each would give a new constant in each pass.
		made := s.intern(*t, args...)
		if s.folded[made] == nil {
			result, _ := trace.Fold(&trace.Op{Op: t.op, Concrete: t.concrete}, nil, op.Invalid, words)
			s.folded[made] = s.constant(t.typ, result)
		}
		return s.folded[made]
	}
	result, ok := trace.Fold(&trace.Op{Op: t.op, Type: t.typ, Imm: t.imm, Concrete: t.concrete}, args[0].typ, args[len(args)-1].kind(), words)
	if !ok {
		return nil
	}
	return s.constant(t.typ, result)
}

func (s *schedule) size(o op.Op, view *term) *term {
	switch {
	case view.op == object:
		return s.number(core.I64, int64(view.imm))
	case view.op == op.Alloc && o == op.Len:
		return view.args[0]
	case view.op == op.Grow && o == op.Len:
		return s.sum(s.length(view.args[0]), view.args[1], 1)
	case view.op == op.Alloc:
		return view.args[1]
	case view.op == op.Reslice && o == op.Len:
		return s.sum(view.args[2], view.args[1], -1)
	case view.op == op.Reslice:
		return s.sum(view.args[3], view.args[1], -1)
	}
	return nil
}

func (s *schedule) simplifyPointer(t *operation, args []*term) *term {
	x := args[0]
	if x.op == either && t.concrete != x.args[1].concrete {
		switch {
		case t.op == op.Unbox:
			return s.apply(*t, x.args[2])
		case (t.op == op.IsNil || t.op == op.Is) && s.typeOf(x) == nil:
			return s.and(s.resolve(s.not(x.args[0])), s.apply(*t, x.args[2]))
		}
	}
	switch t.op {
	case op.IsNil:
		switch x.op {
		case trace.State, object, op.New, op.Alloc, op.Field, op.Index:
			return s.boolean(false)
		case op.Reslice:
			return s.test(op.IsNil, x.args[0])
		}
		if x.kind() == op.Interface && s.typeOf(x) != nil {
			return s.boolean(false)
		}
	case op.Same:
		if y := args[1]; x == y {
			return s.boolean(true)
		} else if y.isConstant() && y.words.Pointer == nil {
			return s.test(op.IsNil, x)
		}
	case op.Is:
		if c := s.typeOf(x); c != nil {
			return s.boolean(c == t.concrete)
		}
	case op.Unbox:
		if x.op == op.Box && x.concrete == t.concrete {
			return x.args[t.imm]
		}
	case op.Box:
		if len(args) == 1 && x.op == op.Unbox && x.concrete == t.concrete {
			return x.args[0]
		}
	}
	return nil
}

func (s *schedule) logic(o op.Op, x, y *term) *term {
	if y.isConstant() {
		x, y = y, x
	}
	switch {
	case o == op.Not:
		return s.not(x)
	case !x.isConstant():
		return nil
	case (x.words.Bits != 0) == (o == op.And):
		return y
	}
	return x
}

// compare leaves only Eq, Lt and below on integers, so that one fact settles each form of a relation.
func (s *schedule) compare(o op.Op, x, y *term) *term {
	switch {
	case o == op.Ne:
		return s.not(s.test(op.Eq, x, y))
	case o == op.Gt:
		return s.test(op.Lt, y, x)
	case o == op.Ge:
		return s.test(op.Le, y, x)
	case !x.kind().IsInt():
		return nil
	case o == op.Le:
		return s.not(s.test(op.Lt, y, x))
	case o == op.Eq && x.isConstant():
		return s.test(op.Eq, y, x)
	}
	a, m := x.affine()
	b, n := y.affine()
	switch {
	case o == op.Eq && a == b:
		return s.boolean(m == n)
	case o == op.Eq && b == nil && m != 0:
		return s.test(op.Eq, a, s.number(x.typ, n-m))
	case x == y:
		return s.boolean(false)
	case o == op.Lt && a == nil && m >= 0 && isSize(y):
		return s.test(below, x, y)
	case o != op.Eq && isSize(y) && s.isBounded(a, m, y, o == below):
		return s.boolean(true)
	case a == b && (o == op.Lt || min(m, n) >= 0) && max(m, n, -m, -n) < smallLimit && s.isSmall(a, o == op.Lt):
		return s.boolean(m < n)
	}
	return nil
}

// isSize reports whether a term is a number that cannot be negative.
func isSize(x *term) bool {
	return x.op == op.Len || x.op == op.Cap || x.isConstant() && x.kind() == op.I64 && int64(x.words.Bits) >= 0
}

// isBounded reports whether symbol+offset is known to be less than a size, and if that is asked for, not to be
// negative. Once stack[sp-2] and stack[sp+1] have been guarded, the slots between them need no guard.
func (s *schedule) isBounded(symbol *term, offset int64, size *term, fromZero bool) bool {
	var lower, upper *block
	if symbol == nil && offset >= 0 {
		lower = s.entry
	}
	for f := s.notesOf(size).bounds; f != nil; f = f.next {
		other, n := f.equal.affine()
		if other != symbol || !f.block.inScope || max(n, offset, -n, -offset) >= smallLimit {
			continue
		}
		if n <= offset && (lower == nil || f.block.depth < lower.depth) {
			lower = f.block
		}
		if n >= offset && (upper == nil || f.block.depth < upper.depth) {
			upper = f.block
		}
	}
	if upper == nil || fromZero && lower == nil {
		return false
	}
	s.rely(upper)
	if fromZero {
		s.rely(lower)
	}
	return true
}

// smallLimit bounds the numbers that cannot overflow when two are added.
const smallLimit = 1 << 30

// isSmall guards that one of the VM's own numbers, such as a stack pointer, lies from 0 up to smallLimit.
// If it may be negative, the range is moved down by half.
func (s *schedule) isSmall(x *term, mayBeNegative bool) bool {
	g := guess{kind: smallInteger, site: s.site}
	if x.guest || x.kind() != op.I64 || s.hints.refuted[g] > 0 || s.checkpoint == nil {
		return false
	}
	if mayBeNegative && s.resolve(s.test(below, x, s.number(core.I64, smallLimit))) != s.boolean(true) {
		x = s.plus(x, smallLimit/2)
	}
	s.guard(s.test(below, x, s.number(core.I64, smallLimit)), g)
	return true
}

// reslice returns root[low:high:limit] as a view of type t. For a string, limit is high.
func (s *schedule) reslice(t *core.Type, root, low, high, limit *term) *term {
	if root.typ == t && low == s.zero(core.I64) && high == s.length(root) && limit == s.capacity(root) {
		return root
	}
	return s.intern(operation{op: op.Reslice, typ: t}, root, low, high, limit)
}

// require guards what must hold for a term to be computed without a trap.
func (s *schedule) require(t *term) {
	need := func(cond *term) { s.guard(cond, guess{site: s.site}) }
	switch t.op {
	case op.Field, op.Load, op.AtomicLoad, op.Index:
		if t.args[0].kind() == op.Ref {
			need(s.not(s.test(op.IsNil, t.args[0])))
		}
		if t.op == op.Index && t.imm == 0 {
			need(s.test(below, t.args[1], s.length(t.args[0])))
		} else if t.op == op.Index {
			need(s.test(below, t.args[1], s.capacity(t.args[0])))
		}
	case spells:
		need(s.test(op.Eq, s.length(t.args[0]), s.length(t.args[1])))
	case op.Unbox:
		need(s.is(t.args[0], t.concrete))
	case op.Div, op.Rem:
		if t.kind().IsInt() {
			need(s.test(op.Ne, t.args[1], s.zero(t.typ)))
		}
	case op.ShlGo, op.ShrGo:
		if count := t.args[1]; count.kind().IsSigned() {
			need(s.test(op.Ge, count, s.zero(count.typ)))
		}
	}
}
