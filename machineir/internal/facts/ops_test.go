package facts

// The rules work on 32 and 64 bits, so each is tried on small models of those types: sorted sets of
// numbers. For every interval whose ends are in a model, it must hold for all the members between them.

import (
	"flag"
	"math"
	"slices"
	"testing"

	mir "github.com/residua/residua/machineir"
)

var modelBits = flag.Int("bits", 4, "the width of the integers that model each type; each further bit takes 16 times as long")

func models(t mir.Type) [][]int64 {
	var small, ends, powers []int64
	width := int64(t.Bits())
	for x := int64(-1) << (*modelBits - 1); x < 1<<(*modelBits-1); x++ {
		small = append(small, x)
		if x&1 == 0 { // half of them lie round zero, and half round the point where the type wraps
			ends = append(ends, x>>1)
		} else {
			ends = append(ends, t.Wrap(x>>1+1<<(width-1)))
		}
	}
	for _, x := range []int64{1 << 7, 1 << 8, 1 << 15, 1 << 16, 1 << (width/2 - 1), 1 << (width / 2), 1 << (width - 2)} {
		powers = append(powers, x-1, x, -x)
	}
	all := [][]int64{small, ends, append(powers, 0, 1, width-1, width)}
	for i, model := range all {
		slices.Sort(model)
		all[i] = slices.Compact(model)
	}
	return all
}

var empty = Interval{math.MaxInt64, math.MinInt64}

// eachInterval visits every interval of a model, with the union of what of gives for the index of each member.
func eachInterval(model []int64, of func(i int) Interval, visit func(r, union Interval)) {
	for low := range model {
		union := empty
		for high := low; high < len(model); high++ {
			union = union.Union(of(high))
			visit(Between(model[low], model[high]), union)
		}
	}
}

func result(o mir.Op, t, from mir.Type, x, y int64) Interval {
	if r, defined := mir.Fold(o, t, from, x, y); defined {
		return Point(r)
	}
	return empty
}

func TestBinaryRules(t *testing.T) {
	for o := mir.Add; o <= mir.MaxU; o++ {
		if o.Info().Form != mir.Binary || !o.Is(mir.OnInts) {
			continue
		}
		for _, typ := range []mir.Type{mir.I32, mir.I64} {
			for _, model := range models(typ) {
				checkBinary(t, o, typ, model)
			}
		}
	}
}

func checkBinary(t *testing.T, o mir.Op, typ mir.Type, model []int64) {
	for low := range model {
		byRight := slices.Repeat([]Interval{empty}, len(model)) // the results for all of x, by the right operand
		for _, high := range model[low:] {
			for i, right := range model {
				byRight[i] = byRight[i].Union(result(o, typ, typ, high, right))
			}
			x := Between(model[low], high)
			eachInterval(model, func(i int) Interval { return byRight[i] }, func(y, results Interval) {
				if got := OfOp(o, typ, 0, x, y); !results.Within(got) {
					t.Fatalf("%v %v of %v and %v is said to be in %v, but reaches %v", typ, o, x, y, got, results)
				}
			})
		}
	}
}

func TestUnaryRules(t *testing.T) {
	for o := mir.Add; o <= mir.Narrow; o++ {
		for _, types := range [][2]mir.Type{{mir.I32, mir.I32}, {mir.I32, mir.I64}, {mir.I64, mir.I32}, {mir.I64, mir.I64}} {
			from, to, form := types[0], types[1], o.Info().Form
			if !(form == mir.Unary && o.Is(mir.OnInts) && from == to || o.IsExtension() && int(o.Info().Width) < to.Size() || o == mir.Narrow && from > to) {
				continue
			}
			for _, model := range models(from) {
				eachInterval(model, func(i int) Interval { return result(o, to, from, model[i], model[i]) }, func(x, results Interval) {
					if got := OfOp(o, to, 0, x, x); !results.Within(got) {
						t.Fatalf("%v of the %v %v is said to be in the %v %v, but reaches %v", o, from, x, to, got, results)
					}
				})
			}
		}
	}
}

func TestAllowed(t *testing.T) {
	for _, typ := range []mir.Type{mir.I32, mir.I64} {
		for _, model := range models(typ) {
			for cond := mir.Eq; !cond.IsFloat(); cond++ {
				related := func(i int) Interval {
					r := empty
					for _, x := range model {
						if cond.Holds(typ, x, model[i]) {
							r = r.Union(Point(x))
						}
					}
					return r
				}
				eachInterval(model, related, func(y, xs Interval) {
					if got := Allowed(cond, y); !xs.Within(got) {
						t.Fatalf("an %v that is %v %v is said to be in %v, but reaches %v", typ, cond, y, got, xs)
					}
				})
			}
		}
	}
}
