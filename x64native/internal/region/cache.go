package region

import (
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// A guest looks its globals and methods up in the same few maps again and again, but reaches them by way of its
// frames, so that the lookups are not invariant. Each such place gets an inline cache for the length of one run:
//
//	if cache.map != m || cache.epoch != epoch { cache = {m, epoch, search(m, key)} }
//
// It holds an address in the map, which is good until that gains or loses a key. The epoch rises whenever one may have.

// The members of a cache.
const (
	cachedMap = iota
	cachedEpoch
	cachedAddress
)

// caches is the object that holds the epoch, and then the cache of each term.
type caches struct {
	object core.Value
	terms  []*term
	member map[*term]uint64
}

// isCached reports whether a term is the search of a map that is to have a cache.
func isCached(t *term) bool { return (t.op == slots || t.op == entry) && t.imm != 0 }

// makeCaches allocates the caches at the function's start, if it needs any.
func (e *emitter) makeCaches(start *block) {
	c := caches{member: map[*term]uint64{}}
	types := []*core.Type{core.I64}
	start.each(func(b *block) {
		for _, in := range b.instrs {
			if in.kind == computing && isCached(in.x) && e.needs[in.x.id] == needed && c.member[in.x] == 0 && b.inLoop {
				c.terms, c.member[in.x] = append(c.terms, in.x), uint64(len(types))
				types = append(types, core.TupleOf(in.x.args[0].typ, core.I64, in.x.typ))
			}
		}
	})
	if len(c.terms) > 0 {
		e.at = e.blocks[start]
		// It passes through Go to stay in memory. As variables, the caches would have to be rooted at every call.
		t := []*core.Type{core.RefTo(core.TupleOf(types...))}
		same := func(p unsafe.Pointer) unsafe.Pointer { return p }
		c.object = e.call(same, core.Host{Name: "caches", Params: t, Results: t, Keeps: true}, []core.Value{e.add(op.New, 0, t[0])})[0]
	}
	e.caches = c
}

func (e *emitter) cacheMember(t *term, member uint64) core.Value {
	return e.add(op.Field, member, nil, e.add(op.Field, e.caches.member[t], nil, e.caches.object))
}

func (e *emitter) epoch() core.Value { return e.add(op.Field, 0, nil, e.caches.object) }

// cached gives the address that search finds in the map m. An empty cache has the right one for a nil map.
func (e *emitter) cached(t *term, m core.Value, search func() core.Value) core.Value {
	if e.caches.member[t] == 0 {
		return search()
	}
	load := func(member uint64) core.Value { return e.add(op.Load, 0, nil, e.cacheMember(t, member)) }
	epoch := e.add(op.Load, 0, nil, e.epoch())
	hit := e.add(op.And, 0, nil, e.add(op.Same, 0, nil, load(cachedMap), m), e.add(op.Eq, 0, nil, load(cachedEpoch), epoch))
	return e.choose(e.add(op.Not, 0, nil, hit), func() core.Value {
		address := search()
		for member, x := range [...]core.Value{cachedMap: m, cachedEpoch: epoch, cachedAddress: address} {
			e.add(op.Store, 0, nil, e.cacheMember(t, uint64(member)), x)
		}
		return address
	}, load(cachedAddress))
}

// emptyCaches comes after a call that may change any map.
func (e *emitter) emptyCaches() {
	if len(e.caches.terms) > 0 {
		e.raiseEpoch(e.integer(1))
	}
}

// emptyCachesOf comes after a call that may add a key to the map m, or remove one.
func (e *emitter) emptyCachesOf(m *term) {
	isCached, mayBe := e.add(op.Const, 0, core.Bool), false
	for _, t := range e.caches.terms {
		if t.args[0].typ == m.typ {
			same := e.add(op.Same, 0, nil, e.add(op.Load, 0, nil, e.cacheMember(t, cachedMap)), e.value(m))
			isCached, mayBe = e.add(op.Or, 0, nil, isCached, same), true
		}
	}
	if mayBe {
		e.raiseEpoch(e.add(op.Select, 0, nil, isCached, e.integer(1), e.integer(0)))
	}
}

func (e *emitter) raiseEpoch(by core.Value) {
	e.add(op.Store, 0, nil, e.epoch(), e.add(op.Add, 0, nil, e.add(op.Load, 0, nil, e.epoch()), by))
}
