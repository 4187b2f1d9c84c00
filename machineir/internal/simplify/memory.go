package simplify

// The simplifier remembers a few cells of memory whose contents are in some
// value. They flow along forward edges, and a join keeps those that all its
// entries agree on. A load of a cell is that value; a store that another
// overwrites before anything could see it, a trap included, is dropped. If p and q cannot overlap:
//
//	store p, x
//	y = load p      =>                        y is x
//	store q, y            store q, x
//	store p, z            store p, z          nothing saw the first store

import (
	"encoding/binary"
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/alias"
	"github.com/residua/residua/machineir/internal/facts"
	"github.com/residua/residua/machineir/internal/slots"
	"github.com/residua/residua/machineir/internal/ssa"
)

// maxCells bounds what is known of memory, as each access searches it all. There are no more registers to keep it in.
const maxCells = 16

type memory struct {
	cells []cell
	all   []cell  // every one that the walk has made
	saved []int32 // indexes of all: what blocks that are yet to be entered will start with
	// epoch changes with anything that may write a view. No two paths that have done so share one.
	epoch, epochs int32
}

// A cell is a place, and a value whose low bytes it holds.
type cell struct {
	alias.Place
	value  mir.Value
	unseen mir.Value // the store that put it there, if that is in this block and nothing can have seen it
	index  int32     // in memory.all
	epoch  int32     // in which it was made
}

// A snapshot is a run of memory.saved, and an epoch.
type snapshot struct{ from, to, epoch int32 }

func (m *memory) startEpoch() {
	m.epochs++
	m.epoch = m.epochs
}

// merge returns the cells for a block to start with, given those from its earlier entries.
func (m *memory) merge(earlier snapshot, first bool) snapshot {
	if first {
		from := int32(len(m.saved))
		m.saved = ssa.Reserve(m.saved, maxCells)
		for i := range m.cells {
			m.saved = append(m.saved, m.cells[i].index)
		}
		return snapshot{from, int32(len(m.saved)), m.epoch}
	}
	saved := m.saved[earlier.from:earlier.to]
	kept := ssa.KeepWhere(saved, func(i int) bool { return m.knows(&m.all[saved[i]]) })
	if earlier.epoch != m.epoch {
		m.epochs++
		earlier.epoch = m.epochs
	}
	return snapshot{earlier.from, earlier.from + int32(len(kept)), earlier.epoch}
}

func (m *memory) restore(from snapshot) {
	m.cells, m.epoch = m.cells[:0], from.epoch
	for _, i := range m.saved[from.from:from.to] {
		m.cells = append(m.cells, m.all[i])
	}
}

func (m *memory) knows(c *cell) bool {
	for i := range m.cells {
		if d := &m.cells[i]; c.value == d.value && (c.index == d.index || c.Place == d.Place) {
			return true
		}
	}
	return false
}

// observeStores notes that the stores so far may be seen.
func (m *memory) observeStores() {
	for i := range m.cells {
		m.cells[i].unseen = mir.NoValue
	}
}

func (m *memory) clobber(e alias.Effects) {
	m.observeStores()
	m.cells = slices.DeleteFunc(m.cells, func(c cell) bool { return e.MayWrite(c.Place) })
}

func (m *memory) remember(c cell) {
	if len(m.cells) == maxCells {
		m.cells = slices.Delete(m.cells, 0, maxCells/4)
	}
	c.index, c.epoch = int32(len(m.all)), m.epoch
	m.cells = append(m.cells, c)
	c.unseen = mir.NoValue // Only its own block may drop the store.
	m.all = append(ssa.Reserve(m.all, 1), c)
}

// restoreMemory starts a block. What a loop's entry knows holds in later iterations if the loop does not write it.
func (s *Simplifier) restoreMemory(from snapshot, cyclic, natural bool) {
	s.memory.restore(from)
	if !cyclic || len(s.memory.cells) == 0 {
		return
	}
	const maxBlocks = 16 // each loop is surveyed anew, so this keeps a deep nest linear
	if !natural || len(s.g.Loops()[s.g.LoopOf(s.e.Block)].Nodes) > maxBlocks {
		s.memory.cells = s.memory.cells[:0]
		return
	}
	s.memory.clobber(alias.EffectsOfBlocks(s.e, s.opts.Callees, s.g.Loops()[s.g.LoopOf(s.e.Block)].Nodes))
}

// otherEffect takes any instruction that has no rule of its own, and reports whether it is needed.
func (s *Simplifier) otherEffect(v mir.Value) bool {
	in := s.nameView(v)
	if (in.Op == mir.MemZero || in.Op == mir.MemMove) && s.e.IsConst(in.Args[len(in.Args)-1], 0) {
		return false
	}
	if in.Op == mir.MemMove {
		s.dropClear(in)
	}
	if in.Op == mir.Alloc {
		s.facts.Define(v, s.facts.RangeOfResult(in))
	}
	s.memory.clobber(alias.EffectsOf(s.e, s.opts.Callees, in))
	return true
}

// dropClear removes a MemZero of a slot that a copy is about to overwrite, as when a local array is declared with its value.
func (s *Simplifier) dropClear(move *mir.Instr) {
	const maxDistance = 8
	if from := s.f.ViewOf(move.Args[1]); move.View.Kind() != mir.SlotView || from == move.View || from == mir.Carried {
		return
	}
	for _, v := range slices.Backward(s.code[max(0, len(s.code)-maxDistance):]) {
		switch in := s.f.Instr(v); {
		case in.Op == mir.MemZero && in.Args[0] == move.Args[0] && in.Args[1] == move.Args[2]:
			in.Op = mir.Nop
			return
		case !in.Op.Is(mir.Pure) && in.Op != mir.Check: // Nothing can see a slot after a trap.
			return
		}
	}
}

// splitOffset returns an I64 or a pointer as a value plus a small constant, moving constants out of sums and scalings.
// The value is NoValue for a constant integer.
func (s *Simplifier) splitOffset(v mir.Value, depth int) (base mir.Value, offset int64) {
	in := s.f.Instr(v)
	o := in.Op
	if o == mir.Const && in.Type != mir.Ptr && facts.Magnitude(in.Imm) < facts.MaxOffset/16 {
		return mir.NoValue, in.Imm
	}
	if depth == 4 || s.opts.KeepIndices && depth > 0 || !o.IsAdd() && o != mir.Sub && o != mir.Shl && o != mir.Mul {
		return v, 0
	}
	left, right := in.Args[0], in.Args[1]
	if o == mir.Shl || o == mir.Mul {
		scale, ok := s.f.Const(right)
		if o == mir.Shl {
			scale = 1 << (scale & 63)
		}
		if ok && facts.Magnitude(scale) < 1<<16 {
			if x, c := s.splitOffset(left, depth+1); x != mir.NoValue && c != 0 && facts.Magnitude(c*scale) < facts.MaxOffset/16 {
				return s.op(o, x, right), c * scale
			}
		}
		return v, 0
	}
	x, c := s.splitOffset(left, depth+1)
	y, d := s.splitOffset(right, depth+1)
	if o == mir.Sub {
		d = -d
	}
	switch {
	case c == 0 && d == 0 || x == mir.NoValue && o == mir.Sub || facts.Magnitude(c+d) >= facts.MaxOffset/16:
		return v, 0
	case x == mir.NoValue:
		return y, c + d
	case y == mir.NoValue:
		return x, c + d
	}
	return s.op(o, x, y), c + d
}

// locate moves the constant part of an access's address into its Imm, names its view if that has come to light, and returns its place.
func (s *Simplifier) locate(v mir.Value) alias.Place {
	if in := s.f.Instr(v); in.Op != mir.CtxLoad && in.Op != mir.CtxStore && facts.Magnitude(in.Imm) < facts.MaxOffset/2 {
		if base, offset := s.splitOffset(in.Args[0], 0); base != mir.NoValue {
			in = s.f.Instr(v)
			in.Args[0], in.Imm = base, in.Imm+offset
		}
	}
	at := alias.PlaceOf(s.e, s.nameView(v))
	if slot, index := s.e.IndexedSlot(at.Base); slot >= 0 {
		r, _ := s.facts.RangeOf(index).Plus(facts.Between(at.Offset, at.Offset+int64(at.Size)), mir.I64)
		r = r.Intersect(facts.Between(0, s.f.Slots[slot].Size))
		s.found.Extents = append(s.found.Extents, slots.Extent{Access: v, Slot: slot, From: r.Low, To: r.High})
	}
	return at
}

// mayOverlap also knows that a new object is none that an older pointer leads to. Both bases dominate the cursor.
func (s *Simplifier) mayOverlap(p, q *alias.Place) bool {
	if !p.MayOverlap(q) {
		return false
	}
	if len(s.e.Program.Types) == 0 {
		return true
	}
	older, newer := s.f.Origin(p.Base), s.f.Origin(q.Base)
	if s.values[older].order > s.values[newer].order {
		older, newer = newer, older
	}
	return older == newer || s.f.Instr(newer).Op != mir.Alloc
}

func (s *Simplifier) nameView(v mir.Value) *mir.Instr {
	in := s.f.Instr(v)
	if in.View == mir.Carried && in.Op.Is(mir.Addresses) {
		in.View = s.f.ViewOf(in.Args[0])
	}
	return in
}

func isViewLoad(in *mir.Instr) bool { return in.Op == mir.Load && in.Memory == mir.ViewWord }

// keepViewWhole takes code that starts by loading the words of some views. If one of them must be loaded anyway, it forgets those
// that have been stored, or are known from before a write to another view. The proof of safety may not see that the two views are different ones,
// and would then not know that an old length goes with a new pointer.
func (s *Simplifier) keepViewWhole(code []mir.Value) {
	m, first := &s.memory, s.f.Instr(code[0])
	if len(code) < 2 || !isViewLoad(s.f.Instr(code[1])) || !slices.ContainsFunc(m.cells, m.isOldView) {
		return
	}
	address, start := s.resolve(first.Args[0]), first.Imm
	base, offset := s.splitOffset(address, 0)
	end, whole := start, true
	for _, v := range code {
		in := s.f.Instr(v)
		if !isViewLoad(in) || s.resolve(in.Args[0]) != address || in.Imm < end || in.Imm > end+8 {
			break
		}
		end = in.Imm + 8
		whole = whole && slices.ContainsFunc(m.cells, func(c cell) bool { return c.Base == base && c.Offset == offset+in.Imm })
	}
	m.cells = slices.DeleteFunc(m.cells, func(c cell) bool {
		return !whole && m.isOldView(c) && c.Base == base && offset+start <= c.Offset && c.Offset < offset+end
	})
}

func (m *memory) isOldView(c cell) bool { return c.Class == mir.ViewWord && c.epoch != m.epoch }

func (s *Simplifier) load(v mir.Value) mir.Value {
	at := s.locate(v)
	in := s.f.Instr(v)
	if at.View.Kind() == mir.DataView {
		in.Memory = mir.Constant
	}
	if in.Op.Info().Width != 0 && in.Type.IsInt() {
		s.facts.Define(v, facts.Extension(in.Op))
	}
	if in.Memory == mir.Constant {
		if w := s.foldLoad(in, at); w != mir.NoValue {
			return w
		}
		if w := s.number(v); w != v {
			return w
		}
		return s.keep(v)
	}
	for i := len(s.memory.cells) - 1; i >= 0; i-- {
		c := &s.memory.cells[i]
		if c.Base == at.Base && c.Offset == at.Offset && c.Size >= at.Size {
			if from := s.f.Type(c.value); from == in.Type && in.Op.Info().Width == 0 || ssa.CanReinterpret(from, in.Type) {
				return ssa.Reinterpret(s.f, c.value, in.Op, in.Type, s.convert)
			}
		}
		if c.unseen != mir.NoValue && s.mayOverlap(&c.Place, &at) {
			c.unseen = mir.NoValue
		}
	}
	s.memory.remember(cell{Place: at, value: v})
	return s.keep(v)
}

// foldLoad reads constant data at a known offset.
func (s *Simplifier) foldLoad(in *mir.Instr, at alias.Place) mir.Value {
	data, end := &s.e.Program.Data, at.Offset+int64(at.Size)
	if s.f.Instr(at.Base).Op != mir.DataAddr || in.Type.IsVector() || at.Offset < 0 || end > data.Known() {
		return mir.NoValue
	}
	var word [8]byte
	copy(word[:], data.Bytes[at.Offset:end])
	x := in.Op.Extend(int64(binary.LittleEndian.Uint64(word[:])))
	switch i, _ := slices.BinarySearch(data.Addresses, at.Offset-7); {
	case i == len(data.Addresses) || data.Addresses[i] >= end:
		if in.Type != mir.Ptr || x == 0 {
			return s.constant(in.Type, x)
		}
	case data.Addresses[i] == at.Offset && in.Type == mir.Ptr:
		return s.opImm(mir.PtrAdd, at.Base, x)
	}
	return mir.NoValue
}

func (s *Simplifier) store(v mir.Value) {
	at := s.locate(v)
	in := s.f.Instr(v)
	stored := &in.Args[len(in.Args)-1]
	if width := in.Op.Info().Width; width != 0 && s.f.Type(*stored).IsInt() {
		*stored = s.lowBytes(*stored, width)
	}
	s.memory.cells = ssa.KeepWhere(s.memory.cells, func(i int) bool {
		c := &s.memory.cells[i]
		if c.unseen != mir.NoValue && c.Base == at.Base && c.Offset == at.Offset && c.Size <= at.Size {
			s.f.Instr(c.unseen).Op = mir.Nop
		}
		return !s.mayOverlap(&c.Place, &at)
	})
	if s.f.Instr(v).Op.Info().Width == 0 || !s.f.Type(*stored).IsVector() {
		s.memory.remember(cell{Place: at, value: *stored, unseen: v})
	}
	if at.Class == mir.ViewWord {
		s.memory.startEpoch()
	}
}
