package expr_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
)

// An iteration gives values to the leaves of a graph: its number, and what each load gives.
type iteration struct {
	j     int64
	loads [3]int64
}

func (it iteration) value(g *expr.Graph, n expr.ID) int64 {
	x := g.At(n)
	arg := func(i int) int64 { return it.value(g, x.Args[i]) }
	switch from := g.At(x.Args[0]).Type; x.Op {
	case mir.Nop, mir.Const:
		return x.Imm
	case mir.Load, mir.Load8U, mir.Load16S, mir.Load16U, mir.Load32S, mir.Load32U:
		return x.Type.Wrap(x.Op.Extend(it.loads[x.Imm]))
	case expr.Affine:
		return x.Type.Wrap(arg(0) + x.Imm*it.j)
	case expr.Compare:
		return map[bool]int64{true: 1}[x.Cond.Holds(from, arg(0), arg(1))]
	case mir.MulLowS:
		return int64(int32(arg(0))) * int64(int32(arg(1)))
	case mir.MulLowU:
		return int64(uint32(arg(0))) * int64(uint32(arg(1)))
	case expr.Both:
		return arg(0) & arg(1)
	case expr.Either:
		return arg(0) | arg(1)
	case mir.Not:
		return arg(0) ^ 1
	case expr.Choice:
		return arg(2 - int(arg(0)))
	default:
		result, _ := mir.Fold(x.Op, x.Type, from, arg(0), arg(1))
		return result
	}
}

func load(g *expr.Graph, o mir.Op, t mir.Type, index int64) expr.ID {
	n := g.Intern(expr.Key{Op: o, Type: t, Imm: index})
	g.At(n).Varying = true
	return n
}

func number(r *rand.Rand) int64 { return int64(r.Uint64()) >> r.IntN(64) >> (r.IntN(2) * 56) }

// TestConstructorsKeepValues makes random expressions. Whatever node a constructor
// gives must have the value of the op that was asked for, within its range.
func TestConstructorsKeepValues(t *testing.T) {
	ops := []mir.Op{
		mir.Add, mir.Sub, mir.Mul, mir.And, mir.Or, mir.Xor, mir.AndNot, mir.Shl, mir.ShrU, mir.ShrS, mir.MinS, mir.MinU, mir.MaxS, mir.MaxU,
		mir.Ext8S, mir.Ext16U, mir.Select, mir.Select, mir.Select,
	}
	var g expr.Graph
	for seed := range uint64(3000) {
		r, typ := rand.New(rand.NewPCG(seed, 0)), mir.I32+mir.Type(seed&1)
		it := iteration{r.Int64N(1000), [...]int64{number(r), number(r), number(r)}}
		g.Reset(nil)
		nodes := []expr.ID{
			load(&g, mir.Load, typ, 0), load(&g, mir.Load8U, typ, 1), load(&g, mir.Load16S, typ, 2),
			g.Affine(g.Const(typ, number(r)), 1), g.Const(typ, 0), g.Const(typ, number(r)), g.Const(typ, number(r)),
		}
		pick := func() (expr.ID, int64) {
			n := nodes[r.IntN(len(nodes))]
			return n, it.value(&g, n)
		}
		for range 12 {
			o, n := ops[r.IntN(len(ops))], expr.None
			x, a := pick()
			y, b := pick()
			var want int64
			if o != mir.Select {
				want, _ = mir.Fold(o, typ, typ, a, b)
			}
			switch {
			case o == mir.Select:
				z, c := pick()
				cond := mir.Cond(r.IntN(int(mir.FEq)))
				n, want = g.Choose(g.Relate(cond, x, y), x, z), map[bool]int64{true: a, false: c}[cond.Holds(typ, a, b)]
			case o.IsExtension():
				n = g.Convert(o, typ, x)
			default:
				n = g.Binary(o, x, y)
			}
			if got := it.value(&g, n); got != want || !facts.Point(got).Within(g.At(n).Range) {
				t.Fatalf("seed %d: %v of %d and %d is %d in %v, want %d", seed, o, a, b, got, g.At(n).Range, want)
			}
			nodes = append(nodes, n)
		}
	}
}

// TestDivide divides by constants, at the ends of the dividend's range and beside the multiples nearest to them.
func TestDivide(t *testing.T) {
	var g expr.Graph
	kinds := []mir.Op{mir.Load8U, mir.Load16S, mir.Load16U, mir.Load32S, mir.Load32U, mir.Load}
	divisors := []int64{32767, 32768, 32769, 1<<30 + 1, math.MinInt32, 641, 65535, 65537, 1 << 20, math.MaxInt32}
	for d := range int64(300) {
		divisors = append(divisors, d+1, -d-2)
	}
	for _, d := range divisors {
		for _, o := range []mir.Op{mir.DivS, mir.DivU, mir.RemS, mir.RemU} {
			for i := range 2 * len(kinds) {
				loads, typ := kinds[i/2], mir.I32+mir.Type(i&1)
				if typ == mir.I32 && loads.Info().Width == 4 {
					continue
				}
				g.Reset(nil)
				x := load(&g, loads, typ, 0)
				q := g.Divide(o, x, g.Const(typ, d))
				for _, end := range []int64{0, g.At(x).Range.Low, g.At(x).Range.High, math.MaxUint32} {
					for _, dividend := range []int64{end, end / d * d, end/d*d - 1, end/d*d + 1} {
						it := iteration{loads: [3]int64{dividend}}
						want, _ := mir.Fold(o, typ, typ, it.value(&g, x), d)
						if got := it.value(&g, q); got != want {
							t.Fatalf("%v of %d (%v) by %d is %d, want %d (%s)", o, it.value(&g, x), loads, d, got, want, g.Reason())
						}
					}
				}
			}
		}
	}
}

// TestOrdering compares c-k with a bound for every byte c, in the lanes that Ordering picks and at full width.
func TestOrdering(t *testing.T) {
	var g expr.Graph
	narrowed := 0
	for cond := range mir.FEq {
		for k := int64(-300); k < 300; k += 37 {
			for bound := int64(-300); bound < 300; bound += 23 {
				g.Reset(nil)
				x := g.BinaryImm(mir.Sub, load(&g, mir.Load8U, mir.I64, 0), k)
				width, narrow := g.Ordering(cond, x, g.Const(mir.I64, bound))
				if width < expr.Fit(g.At(x).Range) {
					narrowed++
				}
				for c := range int64(256) {
					if narrow.Holds(expr.IntLane(width), c-k, bound) != cond.Holds(mir.I64, c-k, bound) {
						t.Fatalf("%d %v %d differs as %v in %d bytes", c-k, cond, bound, narrow, width)
					}
				}
			}
		}
	}
	if narrowed == 0 {
		t.Error("no comparison was narrower than its operand")
	}
}

// TestSplitProduct multiplies numbers near powers of two. What is said to fit must, and all below 2^61 must be said to.
func TestSplitProduct(t *testing.T) {
	var numbers []int64
	for shift := range 64 {
		for _, x := range []int64{1<<shift - 1, 1 << shift, 3<<shift + 1} {
			numbers = append(numbers, x, -x)
		}
	}
	var g expr.Graph
	for _, signed := range []bool{true, false} {
		g.Reset(nil)
		product, fits := g.SplitProduct(load(&g, mir.Load, mir.I64, 0), load(&g, mir.Load, mir.I64, 1), signed)
		for _, x := range numbers {
			for _, y := range numbers {
				it, exact := iteration{loads: [3]int64{x, y}}, new(big.Int).Mul(big.NewInt(x), big.NewInt(y))
				if !signed {
					exact.Mul(new(big.Int).SetUint64(uint64(x)), new(big.Int).SetUint64(uint64(y)))
				}
				said := it.value(&g, fits) == 1
				if it.value(&g, product) != x*y || said && (signed && !exact.IsInt64() || !signed && !exact.IsUint64()) || !said && exact.BitLen() <= 61 {
					t.Fatalf("%d * %d (signed: %v) is %d, and is said to fit: %v", x, y, signed, it.value(&g, product), said)
				}
			}
		}
	}
}

// TestWords puts the bytes of a load together again, in every order of their places and of the terms.
// The result must keep its value, and in the two byte orders of a word no Or may be left.
func TestWords(t *testing.T) {
	var g expr.Graph
	for seed := range uint64(4000) {
		r, typ := rand.New(rand.NewPCG(seed, 0)), mir.I32+mir.Type(seed&1)
		it, places := iteration{loads: [3]int64{int64(r.Uint64())}}, r.Perm(expr.Word)
		from, to := r.IntN(typ.Size()-expr.Word+1), r.IntN(typ.Size()-expr.Word+1)
		g.Reset(nil)
		x, n, want := load(&g, mir.Load, typ, 0), g.Const(typ, 0), int64(0)
		for _, i := range r.Perm(expr.Word) {
			down, up := int64(8*(from+i)), int64(8*(to+places[i]))
			part := g.Convert(mir.Ext8U, typ, g.BinaryImm([...]mir.Op{mir.ShrU, mir.ShrS}[r.IntN(2)], x, down))
			n, want = g.Binary(mir.Or, n, g.BinaryImm(mir.Shl, part, up)), want|it.loads[0]>>down&0xff<<up
		}
		if got := it.value(&g, n); got != typ.Wrap(want) {
			t.Fatalf("seed %d: got %#x, want %#x", seed, got, want)
		}
		isWord := slices.Equal(places, []int{0, 1, 2, 3}) || slices.Equal(places, []int{3, 2, 1, 0})
		if joined := g.At(n).Op != mir.Or; joined != isWord {
			t.Fatalf("seed %d: the bytes go to %v, and joined is %t", seed, places, joined)
		}
	}
}
