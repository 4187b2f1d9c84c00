package vectorize

import (
	"math"
	"slices"

	"github.com/residua/residua/core"
	mir "github.com/residua/residua/machineir"
)

// A vector iteration does all its loads and then all its stores. That gives the
// results of running in order unless one of its stores overlaps another, or a
// load that was to come later. Constant distances are judged here; the others
// are tested before the vector loops, or in them if an inner loop moves the load.

// maxOverlapTests bounds the pairs of accesses that are tested at run time.
const maxOverlapTests = 24

// An access is a load, or the stores of one iteration to one address.
type access struct {
	base   id // with offset, the address in iteration 0
	offset int64
	stride int64
	size   int64
	memory mir.Memory
	pos    core.Pos
	stored uint32 // of a load: the stores that may have come before it; of a store: those that it stands for
	node   id     // the load, or the value stored
	mask   id     // the lanes that must do it

	fields    uint8 // of a record: a bit for each byte that the loop asks for
	fieldSize int64 // of a record that is stored
}

type storeSite struct {
	block mir.BlockID
	store int
}

// An overlap is a test between a store and other accesses, which span from
// other.offset to end. It is passed if the store comes first in memory.
type overlap struct {
	store, other access
	end          int64
	ordered      bool // whether the others are loads that all come before the store
}

func (v *Vectorizer) access(in *mir.Instr, address id) access {
	start, stride, ok := v.parts(v.binaryImm(mir.Add, address, in.Imm))
	a := access{stride: stride, size: int64(v.f.AccessSize(in)), memory: in.Memory, pos: in.Pos, mask: v.mask()}
	a.base, a.offset = v.split(start)
	if a.base == none || a.offset < -1<<30 || a.offset > 1<<30 {
		a.base, a.offset = start, 0
	}
	switch {
	case !ok && v.at(address).params != 0:
		v.refuse(recurs)
	case !ok || stride != 0 && abs(stride) != a.size && !(a.isField() && v.fitsLane(stride)):
		v.refuse(scattered)
	case v.reversed(&a) && (v.bytes == 16 || a.isField()):
		v.refuse(bothWays)
	case stride != 0 && v.direction == 0:
		v.direction = stride / abs(stride)
	}
	return a
}

// masks reports whether the target has masked accesses to lanes of a size.
func (v *Vectorizer) masks(size int64) bool { return v.bytes == 64 || v.bytes == 32 && size >= 4 }

// load returns the node of a load. It is done in every lane, unless that may be out of bounds.
func (v *Vectorizer) load(in *mir.Instr, address id) id {
	a := v.access(in, address)
	if v.exposed { // test the exits so far, which every lane must pass
		v.exposed, v.passedExit = false, true
		v.cut(fallsThrough, v.here().active)
	}
	switch tells := v.tells(); {
	case tells == nothing:
		a.mask = always
	case tells == little && !v.tied:
		a.mask, v.speculates = always, true
	case a.stride == 0:
		v.refuse(unsafeLoad)
	case !v.masks(a.size):
		v.refuse(needsMaskedLoad)
	}
	a.stored = v.blocks[in.Block].stored
	for i, s := range v.stores {
		if s.base == a.base && s.stride == a.stride && (s.offset+s.size <= a.offset || a.offset+a.size <= s.offset) {
			a.stored &^= 1 << i
		}
	}
	if a.isField() {
		return v.loadField(in, a)
	}
	return v.addLoad(in.Op, in.Type, a, v.source.Always(in.Block))
}

// tells returns how telling the conditions are that the block in hand is under. Those that
// keep an inner loop going do not count: they have held in some lane, and innerExit sees to the rest.
func (v *Vectorizer) tells() (t telling) {
	for level := v.level; ; level = v.inner[level].parent {
		reached := v.inner[level].reached
		if level != v.level {
			reached = v.varyingPart(reached)
		}
		if t = max(t, v.at(reached).tells); level == 0 {
			return t
		}
	}
}

// addLoad returns the node of a load. certain is whether every iteration that reaches the latch does it.
//
// The guards do a load whose address never changes, unless it may rely on a test that they
// do not make: an exit, or anything in an inner loop. After an inner loop they still load a
// view, as stores need theirs early, provided that a scalar iteration has loaded it first.
func (v *Vectorizer) addLoad(o mir.Op, t mir.Type, a access, certain bool) id {
	if a.node = v.intern(key{op: o, typ: t, args: [3]id{a.base}, imm: int64(len(v.loads))}); a.node == none {
		return none
	}
	n := v.at(a.node)
	n.mutable = n.mutable || a.memory == mir.Plain
	if n.bounded = a.stride == 0 && t.IsInt(); a.stride != 0 {
		n.varying, n.width = true, uint8(a.lane())
	}
	late := len(v.inner) > 1
	if a.stride != 0 || v.level != 0 || n.segment != 0 || v.passedExit || late && (a.memory != mir.ViewWord || n.mutable || !certain) {
		n.segment = int32(len(v.segments) - 1)
	} else {
		v.reloads = v.reloads || late
		v.hoist()
	}
	v.loads = append(v.loads, a)
	return a.node
}

func (v *Vectorizer) store(in *mir.Instr, address, value id) {
	a := v.access(in, address)
	a.node = value
	if a.stride == 0 || v.at(a.base).segment != 0 {
		v.refuse(scattered)
	}
	i := slices.IndexFunc(v.stores, func(b access) bool {
		return a.base == b.base && a.offset == b.offset && a.stride == b.stride && a.size == b.size && v.at(b.node).typ == v.at(value).typ
	})
	if i >= 0 {
		v.stores[i].node = v.choose(a.mask, value, v.stores[i].node)
	} else if i = len(v.stores); i < maxStores {
		a.stored = 1 << i
		v.stores = append(v.stores, a)
	} else {
		v.refuse(manyArrays)
	}
	v.blocks[in.Block].stored |= 1 << i
	v.storeSites = append(v.storeSites, storeSite{in.Block, i})
}

// orderAccesses works out the lanes that each store writes, and the tests for overlap.
func (v *Vectorizer) orderAccesses() {
	v.overlaps = v.overlaps[:0]
	for i := range v.stores {
		s := &v.stores[i]
		if !slices.Contains(v.storeSites, storeSite{v.header, i}) {
			s.mask = v.gate(v.header, math.MaxInt32, never, func(e *mir.Edge) id {
				return pick(e.To != v.header && slices.Contains(v.storeSites, storeSite{e.To, i}), always)
			})
		} else {
			s.mask = always
		}
		if s.mask != always && !v.masks(s.size) {
			v.refuse(needsMaskedStore)
		}
	}
	v.joinFields()
	v.spareLastRecord()
	v.stores = slices.DeleteFunc(v.stores, func(s access) bool { return s.stored == 0 })
	for i := range v.stores {
		s := &v.stores[i]
		for _, other := range v.stores[:i] {
			v.separate(*s, other, false)
		}
		for _, load := range v.loads {
			if v.warmsUp && v.runsInto(s, &load) {
				v.stopBefore(s, &load)
			} else if load.memory == mir.Plain {
				v.separate(*s, load, load.stored&s.stored == 0 && v.segments[v.at(load.node).segment].level == 0)
			}
		}
	}
	if len(v.overlaps) > maxOverlapTests {
		v.refuse(manyArrays)
	}
	// The extents in those tests must not wrap. An access in every iteration sees to that, as it stays within its array.
	unmasked := func(a access) bool { return a.stride != 0 && a.mask == always }
	if len(v.overlaps) > 0 && !slices.ContainsFunc(v.stores, unmasked) && !slices.ContainsFunc(v.loads, unmasked) {
		v.count = v.binaryImm(mir.MinU, v.count, 1<<48)
	}
}

// separate sees to it that a store does not disturb another access.
func (v *Vectorizer) separate(store, other access, ordered bool) {
	if store.base == other.base && store.stride == other.stride {
		distance := (store.offset - other.offset) * store.stride / store.size
		if !ordered || distance > 0 {
			v.maxStep = min(v.maxStep, abs(distance)/store.size)
		}
		return
	}
	const near = 64 // accesses that are closer than this share a test
	for i := range v.overlaps {
		o := &v.overlaps[i]
		from, to := min(o.other.offset, other.offset), max(o.end, other.offset)
		if o.store == store && o.ordered == ordered && o.other.base == other.base && o.other.stride == other.stride &&
			o.other.size == other.size && to-from <= near && !v.moves(other) && !v.moves(o.other) {
			o.other.offset, o.end = from, to
			return
		}
	}
	v.overlaps = append(v.overlaps, overlap{store, other, other.offset, ordered})
}

// moves reports whether the address of an access is not known before the loop.
func (v *Vectorizer) moves(a access) bool { return v.at(a.base).segment != 0 }

// A loop may read one element of the very array that it fills, as a search for
// shortest paths does. The vector loops then stop short of that element, and
// start again once the scalar loop has passed it.

// runsInto reports whether a store rises through the array that a load has a fixed place in.
func (v *Vectorizer) runsInto(store, load *access) bool {
	return load.stride == 0 && store.stride == store.size && !v.moves(*load) && load.memory == mir.Plain && v.origin(store.base) == v.origin(load.base)
}

func (v *Vectorizer) rereads() bool {
	for i := range v.stores {
		for k := range v.loads {
			if v.runsInto(&v.stores[i], &v.loads[k]) {
				return true
			}
		}
	}
	return false
}

// origin returns the pointer that an address was computed from, as a node or, negated, as a value.
func (v *Vectorizer) origin(n id) int64 {
	for v.at(n).op == mir.Add {
		n = v.at(n).args[0]
	}
	if v.at(n).op != outside {
		return int64(n)
	}
	x := mir.Value(v.at(n).imm)
	for range 8 {
		if in := &v.f.Instrs[x]; in.Op == mir.Add {
			x = in.Args[0]
		}
	}
	return -int64(x)
}

// stopBefore limits the count to the iterations before a store reaches a load. If it is already past, the distance wraps.
func (v *Vectorizer) stopBefore(store, load *access) {
	spare := load.size - 1
	toEnd := v.binaryImm(mir.Add, v.binary(mir.Sub, load.base, store.base), load.offset-store.offset+spare)
	toStart := v.binaryImm(mir.Sub, v.binaryImm(mir.MaxU, toEnd, spare), spare)
	v.count, v.resumes = v.binary(mir.MinU, v.count, v.over(toStart, store.stride)), true
}
