package machineir

// wellTypedPacked checks an instruction whose op is for vectors alone.
func (c *Checker) wellTypedPacked(in *Instr) bool {
	t, args := in.Type, in.Args
	from := Void // the type of the last operand
	if len(args) > 0 {
		from = c.f.Type(args[len(args)-1])
	}
	switch in.Op {
	case First:
		return len(args) == 1 && from.IsVector() && t == from.Scalar()
	case Signs:
		return len(args) == 1 && from.IsVector() && !from.IsFloat() && t == I64
	case StoreMasked:
		return t == Void && len(args) == 3 && c.are(args[:1], Ptr) && from.IsVector() && from == c.f.Type(args[1]).AsInt()
	}
	if !t.IsVector() || !in.Op.takes(t) {
		return false
	}
	switch in.Op {
	case MulLowS, MulLowU:
		return t.Lane() == I64 && c.are(args, t, t)
	case Iota:
		return len(args) == 0 && in.Imm == t.Wrap(in.Imm)
	case Pattern:
		return len(args) == 0 && within(in.Imm, c.p.Patterns) && len(c.p.Patterns[in.Imm]) == t.Size()
	case Spread:
		return c.are(args, I64)
	case Lookup:
		return t.Lane() == I8 && c.are(args, t, t)
	case Permute:
		return t.Lane() == I32 && t.Size() > 16 && c.are(args, t, t)
	case Splat:
		return c.are(args, t.Scalar())
	case Half:
		return len(args) == 1 && from.Lane() == t.Lane() && from.Size() == 2*t.Size() && in.Imm&^1 == 0
	case Shuffle:
		return c.are(args, t, t) && in.Imm&^0xff == 0
	case Zip:
		return c.are(args, t, t) && t.Size() == 16
	case PackS, PackU:
		narrow := t.Lane() == I8 || t.Lane() == I16 && in.Op == PackS
		return narrow && t.Size() == 16 && from == t.As(t.Lane()+1) && c.are(args, from, from)
	case SumDiffs:
		return t.Lane() == I64 && c.are(args, t.As(I8), t.As(I8))
	case Blend:
		return c.are(args, t.AsInt(), t, t)
	case LoadMasked:
		return c.are(args, Ptr, t.AsInt())
	}
	return c.are(args, t, t)
}
