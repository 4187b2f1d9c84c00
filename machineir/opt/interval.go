package opt

import (
	"math"
	"math/bits"

	mir "github.com/residua/residua/machineir"
)

// An interval bounds an integer, read as signed. An operation that may wrap gives its type's full interval.
type interval struct{ low, high int64 }

func full(t mir.Type) interval {
	if t == mir.I32 {
		return interval{math.MinInt32, math.MaxInt32}
	}
	return interval{math.MinInt64, math.MaxInt64}
}

func (r interval) union(q interval) interval { return interval{min(r.low, q.low), max(r.high, q.high)} }

func (r interval) intersect(q interval) interval {
	return interval{max(r.low, q.low), min(r.high, q.high)}
}

func (r interval) within(q interval) bool { return q.low <= r.low && r.high <= q.high }

// mirror returns the interval of the complements, whose order is the reverse.
func (r interval) mirror() interval { return interval{^r.high, ^r.low} }

// covering returns the interval from zero to the least mask that holds a non-negative r.
func (r interval) covering() interval { return interval{0, 1<<bits.Len64(uint64(r.high)) - 1} }

func addExact(x, y int64) (int64, bool) { return x + y, (x+y > x) == (y > 0) }

// plus returns the interval of sums, and whether they all fit type t.
func (r interval) plus(q interval, t mir.Type) (interval, bool) {
	low, lowFits := addExact(r.low, q.low)
	high, highFits := addExact(r.high, q.high)
	if sum := (interval{low, high}); lowFits && highFits && sum.within(full(t)) {
		return sum, true
	}
	return full(t), false
}

// minus returns the interval of differences, and whether they all fit type t.
func (r interval) minus(q interval, t mir.Type) (interval, bool) {
	difference, fits := r.mirror().plus(q, t) // x - y is ^(^x + y)
	return difference.mirror(), fits
}

func (r interval) times(q interval, t mir.Type) interval {
	product := interval{math.MaxInt64, math.MinInt64}
	for _, x := range [2]int64{r.low, r.high} {
		for _, y := range [2]int64{q.low, q.high} {
			if bits.Len64(magnitude(x))+bits.Len64(magnitude(y)) > 63 {
				return full(t)
			}
			product = product.union(interval{x * y, x * y})
		}
	}
	return product.orFull(t)
}

func (r interval) orFull(t mir.Type) interval {
	if r.within(full(t)) {
		return r
	}
	return full(t)
}

func magnitude(x int64) uint64 {
	if x < 0 {
		return -uint64(x)
	}
	return uint64(x)
}

// unsigned returns the bits of a constant of type t.
func unsigned(t mir.Type, x int64) uint64 { return uint64(x) & (math.MaxUint64 >> (64 - t.Bits())) }

// extensionRange returns what a narrow load or an extension can give.
func extensionRange(o mir.Op) interval {
	width := 8 * uint(o.Info().Width)
	if o.Is(mir.Signed) {
		return interval{-1 << (width - 1), 1<<(width-1) - 1}
	}
	return interval{0, 1<<width - 1}
}

// rangeOfResult bounds an instruction of a scalar integer type from what is known of its operands.
func (s *simplifier) rangeOfResult(in *mir.Instr) interval {
	t := in.Type
	if in.Op.Info().Form == mir.Binary {
		return s.rangeOfBinary(in)
	}
	switch in.Op {
	case mir.SlotAddr, mir.DataAddr:
		return interval{1 << 12, 1 << 62}
	case mir.Cmp:
		return interval{0, 1}
	case mir.Clz, mir.Ctz, mir.PopCount:
		return interval{0, int64(t.Bits())}
	case mir.Neg:
		r, _ := interval{}.minus(s.rangeOf(in.Args[0]), t)
		return r
	case mir.Not:
		return s.rangeOf(in.Args[0]).mirror()
	case mir.Narrow:
		return s.rangeOf(in.Args[0]).orFull(t)
	case mir.Select:
		r := relation{in.Cond, in.Args[0], in.Args[1]}
		yes, no := s.rangeGiven(in.Args[2], r), s.rangeGiven(in.Args[3], r.not())
		return yes.union(no)
	case mir.Ext8S, mir.Ext8U, mir.Ext16S, mir.Ext16U, mir.Ext32S, mir.Ext32U:
		if x := s.rangeOf(in.Args[0]); x.within(extensionRange(in.Op)) {
			return x
		}
		return extensionRange(in.Op)
	}
	return full(t)
}

// rangeGiven bounds v where a relation holds.
func (s *simplifier) rangeGiven(v mir.Value, r relation) interval {
	if v == r.y {
		r = r.swap()
	}
	own := s.rangeOf(v)
	if v != r.x || r.cond.IsFloat() {
		return own
	}
	if narrowed := own.intersect(allowed(r.cond, s.rangeOf(r.y))); narrowed.low <= narrowed.high {
		return narrowed
	}
	return own
}

// allowed returns an interval that holds x whenever cond holds of x and some y in r.
func allowed(cond mir.Cond, r interval) interval {
	all := full(mir.I64)
	switch cond {
	case mir.Eq:
		return r
	case mir.Lt:
		all.high = max(r.high, all.low+1) - 1
	case mir.Le:
		all.high = r.high
	case mir.Gt, mir.Ge:
		return allowed(cond.Swap(), r.mirror()).mirror()
	case mir.ULt, mir.ULe:
		if r.low >= 0 {
			return interval{0, allowed(signed(cond), r).high}
		}
	}
	return all
}

func (s *simplifier) rangeOfBinary(in *mir.Instr) interval {
	t, x, y := in.Type, s.rangeOf(in.Args[0]), s.rangeOf(in.Args[1])
	count, counted := uint(y.low)&(t.Bits()-1), y.low == y.high
	switch in.Op {
	case mir.Add:
		r, _ := x.plus(y, t)
		return r
	case mir.Sub:
		r, _ := x.minus(y, t)
		if r.low < 0 && y.low >= 0 && s.proves(in.Args[1], in.Args[0], 0) {
			return interval{0, max(x.high, y.low) - y.low}
		}
		return r
	case mir.Mul:
		return x.times(y, t)
	case mir.And:
		r := full(t)
		for _, operand := range [2]interval{x, y} {
			if operand.low >= 0 {
				r = r.intersect(interval{0, operand.high})
			}
		}
		return r
	case mir.Or, mir.Xor:
		if x.low >= 0 && y.low >= 0 {
			return x.union(y).covering()
		}
	case mir.Shl:
		if counted && count < 62 {
			return x.times(interval{1 << count, 1 << count}, t)
		}
	case mir.ShrU, mir.ShrS:
		switch keepsSign := x.low >= 0 || in.Op == mir.ShrS; {
		case keepsSign && counted:
			return interval{x.low >> count, x.high >> count}
		case keepsSign:
			return x.union(interval{})
		case counted && count > 0:
			return interval{0, full(t).high >> (count - 1)}
		}
	case mir.DivU, mir.DivS:
		if y.low > 0 && (x.low >= 0 || in.Op == mir.DivS) {
			return interval{min(x.low/y.low, x.low/y.high), max(x.high/y.low, x.high/y.high)}
		} else if y.low > 1 {
			return interval{0, int64(unsigned(t, -1) / uint64(y.low))}
		}
	case mir.RemU, mir.RemS:
		r := full(t)
		if y.low >= 0 && y.high > 0 {
			if r = (interval{0, y.high - 1}); in.Op == mir.RemS {
				r.low = -r.high
			}
		}
		if x.low >= 0 {
			r = r.intersect(interval{0, x.high})
		}
		return r
	}
	return full(t)
}
