package queries

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
)

// selectRows makes a selection vector: the numbers of the rows that pass a filter.
func selectRows(p *plan) build.Value {
	out, a, limit := output[int32](p, "out", p.rows), uniform[int32](p, "a", 100), constant[int32](p, "limit", 30)
	n := p.Var("n", p.Int(0))
	p.Range(p.Len(a), func(i build.Value) {
		p.If(p.Lt(p.LoadAt(a, i), limit), func() {
			p.StoreAt(out, p.Get(n), p.Convert(core.I32, i))
			p.step(n)
		})
	})
	return p.Convert(core.I64, p.Get(n))
}

// refineRows filters a selection vector without branching.
func refineRows(p *plan) build.Value {
	out, selected := output[int32](p, "out", p.rows), p.ascending("selected")
	a, limit := uniform[int64](p, "a", 100), constant[int64](p, "limit", 50)
	n := p.Var("n", p.Int(0))
	p.Range(p.Len(selected), func(i build.Value) {
		row := p.LoadAt(selected, i)
		passes := p.Lt(p.LoadAt(a, p.Convert(core.Int, row)), limit)
		p.StoreAt(out, p.Get(n), row)
		p.Set(n, p.Add(p.Get(n), p.Convert(core.Int, passes)))
	})
	return p.Convert(core.I64, p.Get(n))
}

func sumSelected(p *plan) build.Value {
	selected, a := p.ascending("selected"), uniform[int64](p, "a", 1<<30)
	return p.total(selected, func(i build.Value, add func(build.Value)) { add(p.LoadAt(a, p.indexAt(selected, i))) })
}

// validityWord packs the outcomes of a comparison, 64 to a word.
func validityWord(p *plan) build.Value {
	out, a, limit := output[uint64](p, "out", p.rows/64), uniform[int32](p, "a", 100), constant[int32](p, "limit", 30)
	return p.project(out, func(w build.Value) build.Value {
		word := p.Var("word", p.u64(0))
		p.Range(p.Int(64), func(bit build.Value) {
			passes := p.Lt(p.LoadAt(a, p.addProduct(bit, w, p.Int(64))), limit)
			p.Set(word, p.Or(p.Get(word), p.Shl(p.Convert(core.U64, passes), p.Convert(core.U64, bit))))
		})
		return p.Get(word)
	})
}

func sumValid(p *plan) build.Value {
	a, valid := uniform[int64](p, "a", 1<<30), p.bitmap("valid")
	return p.total(a, func(i build.Value, add func(build.Value)) {
		bit := p.And(p.Shr(p.LoadAt(valid, p.Shr(i, p.Int(6))), p.Convert(core.U64, i)), p.u64(1))
		p.If(p.Ne(bit, p.u64(0)), func() { add(p.LoadAt(a, i)) })
	})
}

func andBitmaps(p *plan) build.Value {
	out, a, b := output[uint64](p, "out", p.rows/64), p.bitmap("a"), p.bitmap("b")
	return p.total(out, func(i build.Value, add func(build.Value)) {
		both := p.And(p.LoadAt(a, i), p.LoadAt(b, i))
		p.StoreAt(out, i, both)
		add(p.PopCount(both))
	})
}

func inList(p *plan) build.Value {
	a := uniform[int32](p, "a", 1000)
	return p.total(a, func(i build.Value, add func(build.Value)) {
		x, found := p.LoadAt(a, i), p.Bool(false)
		for _, member := range []int64{3, 49, 77, 140, 215, 290, 333, 401, 478, 512, 609, 688, 745, 820, 901, 997} {
			found = p.Or(found, p.Eq(x, p.i32(member)))
		}
		add(found)
	})
}

// countStrings counts the rows of a string column that pass a test against a pattern. A row is a few words.
func (p *plan) countStrings(words int, pattern string, test func(row, pattern build.Value) build.Value) build.Value {
	vocabulary := []string{"AIR", "MAIL", "RAIL", "SHIP", "TRUCK", "PROMO", "green", "forest", "special", "requests"}
	offsets, text := []int32{0}, []byte(nil)
	for range p.rows {
		for range words {
			text = append(text, vocabulary[p.random.IntN(len(vocabulary))]...)
		}
		offsets = append(offsets, int32(len(text)))
	}
	starts, ends, bytes := column(p, "starts", offsets[:p.rows]), column(p, "ends", offsets[1:]), column(p, "text", text)
	return p.total(starts, func(i build.Value, add func(build.Value)) {
		add(test(p.Reslice(bytes, p.indexAt(starts, i), p.indexAt(ends, i)), p.String(pattern)))
	})
}

func stringEqual(p *plan) build.Value { return p.countStrings(1, "MAIL", p.Equal) }

func stringPrefix(p *plan) build.Value {
	return p.countStrings(3, "PROMO", func(row, prefix build.Value) build.Value {
		return p.AndThen(p.Ge(p.Len(row), p.Len(prefix)), func() build.Value {
			return p.Equal(p.Reslice(row, p.Int(0), p.Len(prefix)), prefix)
		})
	})
}

func stringContains(p *plan) build.Value {
	return p.countStrings(4, "green", func(row, part build.Value) build.Value {
		found := p.Var("found", p.Bool(false))
		p.Range(p.Add(p.Sub(p.Len(row), p.Len(part)), p.Int(1)), func(at build.Value) {
			p.If(p.Equal(p.Reslice(row, at, p.Add(at, p.Len(part))), part), func() {
				p.Set(found, p.Bool(true))
				p.Break()
			})
		})
		return p.Get(found)
	})
}
