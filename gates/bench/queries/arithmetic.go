package queries

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
)

// forecast runs the filter of TPC-H's query 6, and gives add the price and discount of each row that passes.
func forecast[T number](p *plan, add func(sum, price, discount build.Value) build.Value) build.Value {
	date, quantity := uniform[int32](p, "date", 2556), uniform[T](p, "quantity", 50)
	price, discount := uniform[T](p, "price", 10_000_000), uniform[T](p, "discount", 11)
	t := typeOf[T]()
	sum := p.Var("sum", p.Zero(t))
	p.Range(p.Len(date), func(i build.Value) {
		day, d := p.LoadAt(date, i), p.LoadAt(discount, i)
		inYear := p.And(p.Ge(day, p.i32(730)), p.Lt(day, p.i32(1095)))
		near := p.And(p.Ge(d, p.IntOf(t, 5)), p.Le(d, p.IntOf(t, 7)))
		p.If(p.And(p.And(inYear, near), p.Lt(p.LoadAt(quantity, i), p.IntOf(t, 24))), func() {
			p.Set(sum, add(p.Get(sum), p.LoadAt(price, i), d))
		})
	})
	return p.Convert(core.I64, p.Get(sum))
}

func (p *plan) addProduct(sum, x, y build.Value) build.Value { return p.Add(sum, p.Mul(x, y)) }

func q6(p *plan) build.Value      { return forecast[int64](p, p.addProduct) }
func q6Float(p *plan) build.Value { return forecast[float64](p, p.addProduct) }

func q6Checked(p *plan) build.Value {
	return forecast[int64](p, func(sum, x, y build.Value) build.Value { return p.AddChecked(sum, p.MulChecked(x, y)) })
}

// q1 is TPC-H's query 1: six sums for each of six groups.
func q1(p *plan) build.Value {
	sums := output[int64](p, "sums", 36)
	date, flag, status := uniform[int32](p, "date", 2556), uniform[uint8](p, "flag", 3), uniform[uint8](p, "status", 2)
	quantity, price := uniform[int64](p, "quantity", 50), uniform[int64](p, "price", 10_000_000)
	discount, tax := uniform[int64](p, "discount", 11), uniform[int64](p, "tax", 9)
	p.Clear(sums)
	p.Range(p.Len(date), func(i build.Value) {
		p.If(p.Le(p.LoadAt(date, i), p.i32(2500)), func() {
			group := p.Mul(p.Add(p.Mul(p.indexAt(flag, i), p.Int(2)), p.indexAt(status, i)), p.Int(6))
			base, d := p.LoadAt(price, i), p.LoadAt(discount, i)
			net := p.Mul(base, p.Sub(p.i64(100), d))
			charge := p.Mul(net, p.Add(p.i64(100), p.LoadAt(tax, i)))
			for k, x := range []build.Value{p.LoadAt(quantity, i), base, net, charge, d, p.i64(1)} {
				p.addTo(sums, p.Add(group, p.Int(int64(k))), x)
			}
		})
	})
	return p.i64(0)
}

// decimals projects two columns of decimals, which are integers with an implied scale.
func (p *plan) decimals(combine func(x, y build.Value) build.Value) build.Value {
	out, a, b := output[int64](p, "out", p.rows), uniform[int64](p, "a", 1<<36), uniform[int64](p, "b", 1<<20)
	return p.project(out, func(i build.Value) build.Value { return combine(p.LoadAt(a, i), p.LoadAt(b, i)) })
}

func decimalAdd(p *plan) build.Value      { return p.decimals(p.AddChecked) }
func decimalMultiply(p *plan) build.Value { return p.decimals(p.MulChecked) }

func decimalRescale(p *plan) build.Value {
	return p.decimals(func(x, y build.Value) build.Value {
		return p.Div(p.AddChecked(p.MulChecked(x, y), p.i64(50)), p.i64(100))
	})
}

func valueRange(p *plan) build.Value {
	a := uniform[int64](p, "a", 1<<40)
	low, high := p.Var("low", p.i64(1<<62)), p.Var("high", p.i64(-1<<62))
	p.Range(p.Len(a), func(i build.Value) {
		x := p.LoadAt(a, i)
		p.Set(low, p.Min(p.Get(low), x))
		p.Set(high, p.Max(p.Get(high), x))
	})
	return p.Sub(p.Get(high), p.Get(low))
}

func runningSum(p *plan) build.Value {
	out, a := output[int32](p, "out", p.rows), uniform[int32](p, "a", 100)
	sum := p.Var("sum", p.i32(0))
	return p.project(out, func(i build.Value) build.Value {
		p.Set(sum, p.Add(p.Get(sum), p.LoadAt(a, i)))
		return p.Get(sum)
	})
}

func projectFour(p *plan) build.Value {
	var outs, ins [4]build.Value
	for k, name := range []string{"w", "x", "y", "z"} {
		outs[k] = output[int32](p, name, p.rows/2)
	}
	for k, name := range []string{"a", "b", "c", "d"} {
		ins[k] = uniform[int32](p, name, 1000)
	}
	p.Range(p.Len(outs[0]), func(i build.Value) {
		a, b, c, d := p.LoadAt(ins[0], i), p.LoadAt(ins[1], i), p.LoadAt(ins[2], i), p.LoadAt(ins[3], i)
		for k, x := range []build.Value{p.Add(a, b), p.Mul(b, c), p.Sub(c, d), p.addProduct(a, b, d)} {
			p.StoreAt(outs[k], i, x)
		}
	})
	return p.i64(0)
}

func dictionary(p *plan) build.Value {
	out, codes := output[int32](p, "out", p.rows), uniform[uint8](p, "codes", 12)
	values := column(p, "values", []int32{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31})
	return p.project(out, func(i build.Value) build.Value { return p.LoadAt(values, p.indexAt(codes, i)) })
}

func groupCount(p *plan) build.Value {
	counts, keys := output[int32](p, "counts", 1024), uniform[int32](p, "keys", 1024)
	p.Clear(counts)
	p.Range(p.Len(keys), func(i build.Value) { p.addTo(counts, p.indexAt(keys, i), p.i32(1)) })
	return p.i64(0)
}

func caseWhen(p *plan) build.Value {
	out, kind, a := output[int64](p, "out", p.rows), uniform[uint8](p, "kind", 3), uniform[int64](p, "a", 1000)
	return p.project(out, func(i build.Value) build.Value {
		k, x := p.LoadAt(kind, i), p.LoadAt(a, i)
		return p.Choose(p.Eq(k, p.IntOf(core.U8, 0)), func() build.Value { return p.Mul(x, p.i64(3)) }, func() build.Value {
			return p.Choose(p.Gt(x, p.i64(500)), func() build.Value { return p.Sub(x, p.i64(500)) }, func() build.Value { return p.Neg(x) })
		})
	})
}
