package check

// A masked access is safe if each lane that its mask enables is. The checker takes any one lane, states what
// the mask says of it if it is enabled, and asks for the bounds of that lane alone. The mask of a tail,
//
//	Splat(n-j) > Iota
//
// gives n-j > lane, and so the element at j+lane is below n. If the mask is one of two, there is a goal for each.

import (
	"math/bits"
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// A lane is any one of those of a function's vectors. Every vector of integers has a word in it, as if its lanes went on for ever.
type lane struct {
	*integers
	number form
	masks  map[mir.Value][]*enabled
	steps  int      // of the search for words
	mask   *enabled // the one in hand
	visits int      // to its instructions, which are the same on each way as far as the fork where they part
	// A bit of way says which operand to follow at each of the first forks, which are the ops that either operand would do for.
	way, forks uint
}

// enabled describes a lane that a mask enables. The learner's literal holds if that is so.
type enabled struct {
	index form // in the vector that is accessed
	learner
}

// maxLanes is the most that a vector has, and maxLaneSteps bounds how many instructions are looked at for one mask.
const maxLanes, maxLaneSteps = 64, 96

// maxForks is at how many forks of a mask each way is followed.
const maxForks = 3

func (c *integers) anyLane() *lane {
	if c.lane == nil {
		number := c.declare(logic.Info{Span: c.blocks[0].span, Range: linear.Between(0, maxLanes-1)}, origin{fn: c.function, part: Lane})
		c.lane = &lane{integers: c, number: number, masks: map[mir.Value][]*enabled{}}
	}
	c.lane.steps = 0
	return c.lane
}

// enabledBy returns descriptions of a lane, one of which is true of each that a mask enables.
func (l *lane) enabledBy(mask mir.Value) []*enabled {
	if l.masks[mask] == nil {
		l.masks[mask] = l.ways(mask, 0, 0)
	}
	return l.masks[mask]
}

// ways describes a lane for each way through a mask that begins as one does at so many forks.
func (l *lane) ways(mask mir.Value, way, decided uint) []*enabled {
	l.way, l.forks, l.visits = way, 0, 0
	all := []*enabled{l.describe(mask)}
	for fork, forks := decided, l.forks; fork < forks; fork++ {
		all = append(all, l.ways(mask, way|1<<fork, fork+1)...)
	}
	return all
}

// describe returns a lane that a mask enables, by the way in hand.
func (l *lane) describe(mask mir.Value) *enabled {
	literal := l.theory.Condition(logic.Claim{Form: l.unknown(mask, linear.Between(-1, 0))})
	l.mask = &enabled{l.number, learner{integers: l.integers, span: l.spanOf(mask), given: literal}}
	whole, in := mask, &l.f.Instrs[mask]
	if in.Op == mir.Bitcast && l.f.Type(in.Args[0]).Lanes() < in.Type.Lanes() && l.splatted(mask) == mir.NoValue && l.truncated(mask) == mir.NoValue { // It enables some fields of each record.
		whole = in.Args[0]
		parts := int64(in.Type.Lanes() / l.f.Type(whole).Lanes())
		field := l.unknown(mask, linear.Between(0, parts-1))
		l.mask.index = l.theory.Add(field, parts, l.number)
		l.boundField(whole, field, in.Type.Bits())
	}
	l.mask.state(logic.Claim{Form: l.theory.Sub(linear.Const(int64(l.f.Type(whole).Lanes())-1), l.number)}, true)
	l.differs(whole, 0)
	return l.mask
}

// boundField states that a field of some width in a lane is no higher than the constants that the lane is masked with allow.
func (l *lane) boundField(v mir.Value, field form, width uint) {
	l.steps++
	switch in := &l.f.Instrs[v]; {
	case in.Op == mir.And && l.steps < maxLaneSteps:
		l.boundField(in.Args[0], field, width)
		l.boundField(in.Args[1], field, width)
	case in.Op == mir.Const && in.Type.AsInt() == in.Type && in.Imm > 0:
		highest := (bits.Len64(uint64(in.Imm)) - 1) / int(width)
		l.mask.state(logic.Claim{Form: l.theory.Sub(linear.Const(int64(highest)), field)}, true)
	}
}

// unknown returns a number that gets its value with a vector.
func (l *lane) unknown(v mir.Value, values linear.Range) form {
	return l.declare(logic.Info{Span: l.spanOf(v), Range: values}, origin{fn: l.function})
}

// keepsLanes reports whether each lane of a conversion comes of the same lane of its operand.
func (l *lane) keepsLanes(in *mir.Instr) bool { return l.f.Type(in.Args[0]).Lanes() >= in.Type.Lanes() }

// truncated returns the vector of 64-bit lanes whose low halves a vector of four 32-bit lanes holds, if there is one.
// A target that cannot narrow them at once picks those from the two halves of the vector, or from it and a zero.
func (l *lane) truncated(v mir.Value) mir.Value {
	const evenLanes = 0b10_00_10_00
	cast := &l.f.Instrs[v]
	if cast.Op != mir.Bitcast || cast.Type != mir.VectorOf(mir.I32, 4) {
		return mir.NoValue
	}
	pick := &l.f.Instrs[cast.Args[0]]
	if pick.Op != mir.Shuffle || pick.Imm != evenLanes {
		return mir.NoValue
	}
	low, high := &l.f.Instrs[pick.Args[0]], &l.f.Instrs[pick.Args[1]]
	if low.Type == mir.VectorOf(mir.I64, 2) && high.Op == mir.Const && high.Imm == 0 {
		return pick.Args[0]
	}
	if low.Op != mir.Half || high.Op != mir.Half || low.Imm != 0 || high.Imm != 1 || low.Args[0] != high.Args[0] || l.f.Type(low.Args[0]) != mir.VectorOf(mir.I64, 4) {
		return mir.NoValue
	}
	return low.Args[0]
}

// differs states what follows if the lane of a vector is not k, which is 0 or -1.
func (l *lane) differs(v mir.Value, k int64) {
	in := &l.f.Instrs[v]
	l.visits++
	switch {
	case l.visits > maxLaneSteps || in.Type.AsInt() != in.Type:
	case in.Op == mir.Mask && l.f.Type(in.Args[0]) == in.Type:
		cond, args := l.order(in)
		if claim, holds, known := l.compare(cond, func(i int, signed bool) form { return l.read(args[i], signed) }); known {
			l.mask.state(claim, holds == (k == 0))
			if claim.NonZero && holds != (k == 0) { // Lanes that are equal are so without their signs too.
				l.mask.state(logic.Claim{Form: l.theory.Sub(l.read(args[0], false), l.read(args[1], false)), NonZero: true}, false)
			}
		}
	case in.Op == mir.And && k == 0, in.Op == mir.Or && k == -1:
		l.differs(in.Args[0], k)
		l.differs(in.Args[1], k)
	case (in.Op == mir.And || in.Op == mir.Or) && l.forks < maxForks:
		l.forks++
		l.differs(in.Args[l.way>>(l.forks-1)&1], k)
	case in.Op == mir.AndNot && k == 0:
		l.differs(in.Args[0], 0)
		l.differs(in.Args[1], -1)
	case in.Op == mir.Not, in.Op == mir.Xor && l.read(in.Args[1], true).Equal(linear.Const(-1)):
		l.differs(in.Args[0], ^k)
	case in.Op == mir.Narrow, in.Op == mir.Ext8S, in.Op == mir.Ext16S, in.Op == mir.Ext32S:
		if k == 0 || l.keepsLanes(in) {
			l.differs(in.Args[0], k)
		}
	case l.truncated(v) != mir.NoValue:
		if k == 0 || l.f.Type(l.truncated(v)).Lanes() == in.Type.Lanes() {
			l.differs(l.truncated(v), k)
		}
	case in.Op == mir.Const || l.splatted(v) != mir.NoValue:
		l.mask.state(logic.Claim{Form: l.read(v, true).Plus(-k), NonZero: true}, true)
		if x := l.splatted(v); x != mir.NoValue && k == 0 {
			l.mask.flag(x, true)
		}
	}
}

// order returns the relation that a mask tests. Some targets test x <= y as min(x, y) == x, and likewise with a maximum.
func (l *lane) order(in *mir.Instr) (mir.Cond, [2]mir.Value) {
	extreme, x := &l.f.Instrs[in.Args[0]], in.Args[1]
	cond, isExtreme := map[mir.Op]mir.Cond{mir.MinU: mir.ULe, mir.MaxU: mir.UGe}[extreme.Op]
	if i := slices.Index(extreme.Args, x); in.Cond == mir.Eq && isExtreme && i >= 0 {
		return cond, [2]mir.Value{x, extreme.Args[1-i]}
	}
	return in.Cond, [2]mir.Value(in.Args)
}

func (l *lane) read(v mir.Value, signed bool) form {
	return l.theory.Read(l.word(v), l.f.Type(v).Bits(), signed)
}

// word returns a form that is congruent to the lane of a vector of integers.
func (l *lane) word(v mir.Value) form {
	if !l.values[v].hasWord {
		l.steps++
		f := l.compute(v)
		if !f.Valid() {
			f = l.unknown(v, l.rangeOf(&l.f.Instrs[v]))
		}
		l.setWord(v, f)
	}
	return l.values[v].word
}

// rangeOf returns the signed values of a lane that is not linear.
func (l *lane) rangeOf(in *mir.Instr) linear.Range {
	all := linear.OfWidth(in.Type.Bits(), true)
	if in.Op != mir.And && in.Op != mir.ShrU {
		return all
	}
	k, known := l.f.Const(in.Args[1])
	switch {
	case known && in.Op == mir.And && linear.Between(k, k).Within(linear.Range{High: all.High}):
		return linear.Between(0, k)
	case known && in.Op == mir.ShrU && 0 < k && k < int64(in.Type.Bits()):
		return linear.OfWidth(in.Type.Bits()-uint(k), false)
	}
	return all
}

func (l *lane) compute(v mir.Value) form {
	in, t := &l.f.Instrs[v], &l.theory
	width := in.Type.Bits()
	switch x := l.splatted(v); {
	case in.Op == mir.Const:
		return linear.Const(in.Imm)
	case in.Op == mir.Iota:
		return t.AddWrapped(form{}, in.Imm, l.number, width)
	case x != mir.NoValue:
		return l.integers.word(x)
	case in.Op == mir.Param && in.Block != 0:
		p := &parameter{merge: l.blocks[in.Block].merge, key: int64(slices.Index(l.f.Blocks[in.Block].Params, v)), index: -1, typ: in.Type, value: v}
		return l.joined(p, Itself, linear.OfWidth(width, true))
	case l.steps > maxLaneSteps:
	case in.Op == mir.Add, in.Op == mir.Xor && l.read(in.Args[1], false).Equal(linear.Number(linear.Power(width-1))):
		return t.AddWrapped(l.word(in.Args[0]), 1, l.word(in.Args[1]), width)
	case in.Op == mir.Narrow && l.keepsLanes(in):
		return l.word(in.Args[0])
	case l.truncated(v) != mir.NoValue && l.f.Type(l.truncated(v)).Lanes() == in.Type.Lanes():
		return l.word(l.truncated(v))
	case in.Op.IsExtension() && l.keepsLanes(in):
		step := in.Op - mir.Ext8S
		return t.Read(l.word(in.Args[0]), 8<<(step/2), step%2 == 0)
	}
	return linear.Number(linear.Overflow())
}

// splatted returns the integer whose low bits are in every lane of a vector, if there is one.
func (c *integers) splatted(v mir.Value) mir.Value {
	lane, in := c.f.Type(v).Bits(), &c.f.Instrs[v]
	if in.Op == mir.Bitcast {
		in = &c.f.Instrs[in.Args[0]]
	}
	if in.Op != mir.Splat {
		return mir.NoValue
	}
	x := in.Args[0]
	if cast := &c.f.Instrs[x]; cast.Op == mir.Bitcast {
		x = cast.Args[0]
	}
	if in.Type.Bits() == lane && c.f.Type(x).IsInt() {
		return x
	}
	// A narrow lane is first repeated in 32 bits, by a product.
	product := &c.f.Instrs[x]
	if in.Type.Bits() != 32 || product.Op != mir.Mul || product.Type != mir.I32 || lane > 16 {
		return mir.NoValue
	}
	ones, known := c.f.Const(product.Args[1])
	if !known || ones != (1<<32-1)/(1<<lane-1) || !c.theory.Range(c.word(product.Args[0])).Within(linear.OfWidth(lane, false)) {
		return mir.NoValue
	}
	return product.Args[0]
}
