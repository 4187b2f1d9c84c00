package specialize

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// An instr is a drafted instruction. It reaches the residual function if it is kept or its result is needed.
type instr struct {
	op      op.Op
	keep    bool
	live    bool
	pos     position
	imm     uint64
	args    []*node
	results []*node
	callee  *unit
	// An allocation, or a write to scratch at a static address, matters only if that
	// memory is read. A store lacks its first operand, and has the offset as imm.
	into *object
}

// A position is a place in the source, within the calls that were unfolded to reach it.
type position struct {
	pos   core.Pos
	chain *chain
}

// A chain is a call that was unfolded.
type chain struct {
	position
}

func (u *unit) position() position {
	if u.caller == nil {
		return position{pos: u.pos}
	}
	return position{u.pos, u.caller.chain}
}

// draft appends an instruction, with one result unless t is nil.
func (u *unit) draft(o op.Op, imm uint64, t *core.Type, keep bool, args ...*node) *instr {
	// One allocation serves an instruction with its usual operands and result.
	space := new(struct {
		instr
		nodes [3]*node
	})
	in := &space.instr
	*in = instr{op: o, keep: keep, pos: u.position(), imm: imm, args: append(space.nodes[1:1], args...)}
	if t != nil {
		space.nodes[0] = &node{typ: t, form: result, def: in, stamp: u.current.stamp}
		in.results = space.nodes[:1:1]
	}
	u.out.instrs = append(u.out.instrs, in)
	u.noisy = u.noisy || keep
	if keep || o.Info().Ordered {
		u.lastStore = nil
	}
	return in
}

// draftWrite drafts an allocation, a clear or a copy, whose first operand is a static view of scratch.
func (u *unit) draftWrite(o op.Op, t *core.Type, args ...*node) {
	u.draft(o, 0, t, false, args...).into = args[0].at.obj
}

// draftStore drafts a store to scratch. It takes the place of a recent one to the same cell that nothing can have read.
func (u *unit) draftStore(obj *object, offset int64, value *node) {
	const lookBack = 8
	list := u.out.instrs
	for i := len(list) - 1; i >= max(len(list)-lookBack, 0); i-- {
		in := list[i]
		if in.op == op.Store && in.into == obj && in.imm == uint64(offset) && in.args[0].typ.Equal(value.typ) {
			copy(list[i:], list[i+1:])
			list[len(list)-1], in.args[0], u.lastStore = in, value, nil
			return
		} else if in.op.Info().Ordered && (in.op != op.Store || in.into == nil) {
			break
		}
	}
	u.draft(op.Store, uint64(offset), nil, false, value).into = obj
}

// written returns the bytes of scratch that a drafted write changes.
func (in *instr) written() span {
	if in.op == op.Store {
		return span{int64(in.imm), int64(in.imm) + in.args[0].typ.Size()}
	}
	return in.args[0].extent()
}

// emit drafts an instruction that counts as residual code, and returns its result.
func (u *unit) emit(o op.Op, imm uint64, t *core.Type, keep bool, args ...*node) *node {
	u.charge()
	if u.first {
		u.spend(ResidualNodes, 1)
	}
	if in := u.draft(o, imm, t, keep, args...); t != nil {
		return in.results[0]
	}
	return nil
}

// pure emits an instruction that can neither trap nor write.
func (u *unit) pure(o op.Op, imm uint64, t *core.Type, args ...*node) *node {
	return u.emit(o, imm, t, false, args...)
}

func (s *specializer) truth(b bool) *node {
	if b {
		return s.bools[1]
	}
	return s.bools[0]
}

// step evaluates an instruction.
func (u *unit) step(in *core.Instr) {
	args, fn := u.operands(operands(in)), u.fn
	var t *core.Type
	if len(in.Results) == 1 {
		t = fn.Types[in.Results[0]]
	}
	var n *node
	switch in.Op {
	case op.Call:
		u.call(u.funcs[in.Imm], args)
		return
	case op.CallHost:
		u.callHost(in, args)
		return
	case op.Select:
		n = u.selectOne(in, t, args[0], args[1], args[2])
	case op.Make:
		n = &node{typ: t, form: aggregate, parts: slices.Clone(args)}
	case op.Inject:
		n = &node{typ: t, form: variant, bits: in.Imm, parts: slices.Clone(args)}
	case op.Extract, op.Payload:
		n = u.extract(args[0], int(in.Imm))
	case op.CallMath:
		n = u.pure(in.Op, in.Imm, t, args...)
	case op.Fuel, op.SafePoint:
		u.emit(in.Op, in.Imm, nil, true, args...)
	default:
		if in.Op.IsScalar() {
			n = u.compute(in, t, args)
		} else {
			n = u.access(in, t, args)
		}
	}
	if t != nil {
		fn.regs[in.Results[0]] = n
	}
}

// compute evaluates a scalar op. It returns nil if that traps.
func (u *unit) compute(in *core.Instr, t *core.Type, args []*node) *node {
	o, x, y := in.Op, args[0], args[len(args)-1]
	if x.form == constant && y.form == constant {
		if o.Info().Form == op.Comparison {
			u.decide(x.origin, in.Args[0])
			u.decide(y.origin, in.Args[1])
		}
		n, fault := u.fold(o, t, x, y)
		if fault != op.NoFault {
			return u.trap(fault)
		}
		return n
	}
	k := x.typ.Kind()
	if len(args) == 2 && !k.IsFloat() {
		if x.form == constant && o.Info().Commutes {
			x, y = y, x
		}
		if o == op.Sub && y.form == constant {
			o, y = op.Add, u.shared(y.typ, k.Wrap(-y.bits))
		}
		if o == op.Add && y.form == constant && x.form == result && x.def.op == op.Add && x.def.args[1].form == constant {
			x, y = x.def.args[0], u.shared(y.typ, k.Wrap(y.bits+x.def.args[1].bits))
		}
		args[0], args[1] = x, y
		if n := identity(o, x, y); n != nil {
			return n
		}
	}
	n := u.emit(o, 0, t, mayTrap(o, k, y), args...)
	if x.parts != nil && (len(args) == 1 || y.form == constant) || x.form == constant && y.parts != nil {
		n.parts = u.foldChoices(o, t, x, y, len(args) == 1)
	}
	return n
}

func (s *specializer) fold(o op.Op, t *core.Type, x, y *node) (*node, op.Fault) {
	info, other := o.Info(), y.typ.Kind()
	if info.Form == op.Cast {
		other = t.Kind()
	}
	bits, fault := op.Eval(o, x.typ.Kind(), other, x.bits, y.bits)
	if info.Form == op.Comparison {
		return s.bools[bits], fault
	}
	origin, key := max(x.origin, y.origin), max(x.key, y.key)
	if o != op.Add && o != op.Sub && o != op.Convert {
		key = 0
	}
	if origin == 0 && key == 0 {
		return s.shared(t, bits), fault
	}
	return &node{typ: t, bits: bits, origin: origin, key: key}, fault
}

// foldChoices returns the values of an op on a constant and a scalar whose choices are known.
func (u *unit) foldChoices(o op.Op, t *core.Type, x, y *node, unary bool) (choices []*node) {
	if !t.Kind().IsInt() {
		return nil
	}
	for _, a := range x.choices() {
		b := []*node{a}
		if !unary {
			b = y.choices()
		}
		for _, b := range b {
			if n, fault := u.fold(o, t, a, b); fault == op.NoFault {
				choices = append(choices, n)
			}
		}
	}
	return distinct(choices)
}

// identity returns the result of an op on integers or bools if a constant y decides it, or else nil.
func identity(o op.Op, x, y *node) *node {
	if y.form != constant {
		return nil
	}
	isTrue := y.bits == 1 && y.typ.Kind() == op.Bool
	switch o {
	case op.Add, op.Or, op.Xor, op.Shl, op.Shr, op.ShlGo, op.ShrGo:
		if y.bits == 0 {
			return x
		} else if isTrue && o == op.Or {
			return y
		}
	case op.Mul, op.And:
		if y.bits == 0 {
			return y
		} else if isTrue || y.bits == 1 && o == op.Mul {
			return x
		}
	}
	return nil
}

// mayTrap reports whether a scalar op on kind k, whose last operand is y, can raise a fault.
func mayTrap(o op.Op, k op.Kind, y *node) bool {
	switch {
	case o.Faults(k) == 0:
		return false
	case o == op.Div || o == op.Rem:
		return y.form != constant || y.bits == 0
	case o == op.ShlGo || o == op.ShrGo:
		return y.typ.Kind().IsSigned() && (y.form != constant || int64(y.bits) < 0)
	}
	return true
}

func (u *unit) selectOne(in *core.Instr, t *core.Type, cond, x, y *node) *node {
	if cond.form == constant {
		u.decide(cond.origin, in.Args[0])
		if cond.bits == 0 {
			return y
		}
		return x
	} else if same(x, y) {
		return x
	}
	u.escape(x)
	u.escape(y)
	n := u.pure(op.Select, 0, t, cond, x, y)
	if t.Kind().IsInt() && u.relevance.of(u.fn, in.Results[0])&steering != 0 {
		n.parts = mergeChoices(x.choices(), y.choices())
	}
	return n
}
