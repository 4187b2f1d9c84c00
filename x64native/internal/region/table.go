package region

import (
	"slices"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/x64native/internal/slab"
	"github.com/residua/residua/x64native/internal/trace"
)

// terms is the table of terms. Looking a term up is most of what a pass does, so it is a hash table of its own, with linear probing.
type terms struct {
	source *trace.Source
	table  []*term // its length is a power of two
	all    slab.Slab[term]
	lists  slab.Slab[*term]
	unique map[uint64]*uniqueTerm // by the hash of their names
	groups map[group]*group
	truths [2]*term
	count  int32
	pos    core.Pos // for new terms
}

// A uniqueTerm equals no other. Its name stays the same from pass to pass.
type uniqueTerm struct {
	*term
	site site
	slot slot
	next *uniqueTerm // with the same hash
}

func newTerms(source *trace.Source) *terms {
	ts := &terms{source: source, table: make([]*term, 1<<11), unique: map[uint64]*uniqueTerm{}, groups: map[group]*group{}}
	ts.truths = [2]*term{ts.constant(core.Bool, trace.Bit(false)), ts.constant(core.Bool, trace.Bit(true))}
	return ts
}

func mix(hash, word uint64) uint64 { return (hash ^ hash>>29 ^ word) * 0x9e3779b97f4a7c15 }

func addressOf[T any](p *T) uint64 { return uint64(uintptr(unsafe.Pointer(p))) }

// intern returns the term that has an operation and the given operands, as they are.
func (ts *terms) intern(o operation, args ...*term) *term {
	sum := o.imm<<8 + uint64(o.op)
	for _, arg := range args {
		sum = mix(sum, uint64(arg.id)<<20)
	}
	hash, mask := uint32(mix(sum, 0)>>32), uint32(len(ts.table)-1)
	for i := hash & mask; ts.table[i] != nil; i = (i + 1) & mask {
		t := ts.table[i]
		if t.hash == hash && t.op == o.op && t.imm == o.imm && t.typ == o.typ && t.concrete == o.concrete && slices.Equal(t.args, args) {
			return t
		}
	}
	return ts.enter(ts.newTerm(o, args), hash)
}

func (ts *terms) constant(typ *core.Type, w trace.Words) *term {
	hash, mask := uint32(mix(mix(addressOf(typ), w.Bits), uint64(uintptr(w.Pointer)))>>32), uint32(len(ts.table)-1)
	for i := hash & mask; ts.table[i] != nil; i = (i + 1) & mask {
		if t := ts.table[i]; t.hash == hash && t.op == op.Const && t.typ == typ && t.words == w {
			return t
		}
	}
	made := ts.newTerm(operation{op: op.Const, typ: typ, guest: w.Pointer != nil}, nil)
	made.words = w
	return ts.enter(made, hash)
}

// enter adds a new term to the table, which it keeps at most half full.
func (ts *terms) enter(t *term, hash uint32) *term {
	t.hash = hash
	moved := []*term{t}
	if 2*int(ts.count) > len(ts.table) {
		moved, ts.table = append(ts.table, t), make([]*term, 4*len(ts.table))
	}
	mask := uint32(len(ts.table) - 1)
	for _, t := range moved {
		if t == nil {
			continue
		}
		i := t.hash & mask
		for ts.table[i] != nil {
			i = (i + 1) & mask
		}
		ts.table[i] = t
	}
	return t
}

func (ts *terms) newTerm(o operation, args []*term) *term {
	ts.count++
	made := ts.all.Put(term{operation: o, id: ts.count, pos: ts.pos})
	ts.setArgs(made, args)
	return made
}

func (ts *terms) setArgs(t *term, args []*term) {
	if !slices.Equal(t.args, args) {
		t.args = ts.lists.Clone(args, 0)
	}
	t.virtual = t.op == object
	for _, arg := range args {
		t.guest, t.virtual = t.guest || arg.guest, t.virtual || arg.virtual
	}
}

// named returns the first unique term of a name that is not in use, which it makes if there is none.
func (ts *terms) named(o operation, at site, id slot, inUse func(*term) bool) *term {
	hash := uint64(o.op)
	for _, word := range [...]uint64{
		addressOf(at.op), addressOf(at.segment), addressOf(at.node), addressOf(id.group), uint64(id.offset), uint64(id.part), addressOf(id.class),
	} {
		hash = mix(hash, word)
	}
	var last *uniqueTerm
	for u := ts.unique[hash]; u != nil; last, u = u, u.next {
		if u.op == o.op && u.typ == o.typ && u.site == at && u.slot == id && !inUse(u.term) {
			return u.term
		}
	}
	u := &uniqueTerm{term: ts.newTerm(o, nil), site: at, slot: id}
	u.pinned = true
	if last == nil {
		ts.unique[hash] = u
	} else {
		last.next = u
	}
	return u.term
}

// rebuild returns the term of t's operation on other operands.
func (ts *terms) rebuild(t *term, args ...*term) *term {
	return ts.intern(operation{op: t.op, typ: t.typ, imm: t.imm, concrete: t.concrete}, args...)
}
