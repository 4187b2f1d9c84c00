package queries

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
)

// A hash table has 1<<tableBits buckets, and a key's is the top bits of its product with an odd constant.
const tableBits, multiplier = 15, 0x9e3779b97f4a7c15

func (p *plan) bucket(key build.Value) build.Value {
	return p.Convert(core.Int, p.Shr(p.Mul(key, p.u64(multiplier)), p.u64(64-tableBits)))
}

func hashKeys(p *plan) build.Value {
	out, keys := output[uint64](p, "out", p.rows), uniform[uint64](p, "keys", 1<<62)
	return p.project(out, func(i build.Value) build.Value {
		mix := func(h build.Value) build.Value { return p.Xor(h, p.Shr(h, p.u64(32))) }
		return mix(p.Mul(mix(p.Mul(mix(p.LoadAt(keys, i)), p.u64(multiplier))), p.u64(multiplier)))
	})
}

// joinBuild chains the rows of each bucket.
func joinBuild(p *plan) build.Value {
	next, heads, keys := output[int32](p, "next", p.rows), output[int32](p, "heads", 1<<tableBits), uniform[uint64](p, "keys", 1<<62)
	p.Clear(heads)
	return p.project(next, func(i build.Value) build.Value {
		at := p.bucket(p.LoadAt(keys, i))
		head := p.LoadAt(heads, at)
		p.StoreAt(heads, at, p.Convert(core.I32, p.Add(i, p.Int(1))))
		return head
	})
}

// joinProbe counts the keys that are in a table with linear probing, in which zero marks an empty bucket.
func joinProbe(p *plan) build.Value {
	buckets := make([]uint64, 1<<tableBits)
	for range len(buckets) / 2 {
		key := 1 + p.random.Uint64N(1<<16)
		at := key * multiplier >> (64 - tableBits)
		for buckets[at] != 0 && buckets[at] != key {
			at = (at + 1) % (1 << tableBits)
		}
		buckets[at] = key
	}
	keys, table := uniform[uint64](p, "keys", 1<<16), column(p, "table", buckets)
	return p.total(keys, func(i build.Value, add func(build.Value)) {
		key := p.LoadAt(keys, i)
		at := p.Var("at", p.bucket(key))
		p.Forever(func() {
			held := p.LoadAt(table, p.Get(at))
			p.If(p.Eq(held, p.u64(0)), p.Break)
			p.If(p.Eq(held, key), func() {
				add(p.i64(1))
				p.Break()
			})
			p.Set(at, p.And(p.Add(p.Get(at), p.Int(1)), p.Int(1<<tableBits-1)))
		})
	})
}

func mergeJoin(p *plan) build.Value {
	out, a, b := output[int32](p, "out", p.rows), p.ascending("a"), p.ascending("b")
	i, j, n := p.Var("i", p.Int(0)), p.Var("j", p.Int(0)), p.Var("n", p.Int(0))
	p.While(func() build.Value { return p.And(p.Lt(p.Get(i), p.Len(a)), p.Lt(p.Get(j), p.Len(b))) }, func() {
		x, y := p.LoadAt(a, p.Get(i)), p.LoadAt(b, p.Get(j))
		p.If(p.Eq(x, y), func() {
			p.StoreAt(out, p.Get(n), x)
			p.step(n)
		})
		p.If(p.Le(x, y), func() { p.step(i) })
		p.If(p.Ge(x, y), func() { p.step(j) })
	})
	return p.Convert(core.I64, p.Get(n))
}
