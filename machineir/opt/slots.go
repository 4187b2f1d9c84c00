package opt

// A slot whose address is only used to load, store and zero becomes variables:
// one for each field, a run of bytes that accesses at a constant offset start
// at. The simplifier has moved those offsets into the accesses. It has also
// bounded those that vary, as an array's do, and what they may touch stays in memory.

import (
	"cmp"
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

const maxFields = 1024 // in one slot

type promoter struct {
	*optimizer
	partial []bool // by slot: whether some of it stays in memory
	vars    *ssa.Variables
	escapes []bool // by slot
	fields  []field
}

type field struct {
	slot, offset, size int64
	t                  mir.Type
	stored             int64 // the size of its narrowest store, which must be its own
	variable           int32
	block              mir.BlockID // 1 + the block that value is about
	value              mir.Value
}

func (f field) compare(g field) int {
	return cmp.Or(cmp.Compare(f.slot, g.slot), cmp.Compare(f.offset, g.offset))
}

func (o *optimizer) promoteSlots() (changed bool) {
	s := &o.promoter
	s.optimizer, s.escapes, s.fields = o, ssa.Zeroed(s.escapes, len(o.F.Slots)), s.fields[:0]
	order := o.Flow().Order()
	for _, b := range order {
		s.survey(&o.F.Blocks[b])
	}
	if s.mergeFields(); !slices.Contains(s.escapes, false) {
		return false
	}
	if s.excludeExtents(); len(s.fields) == 0 && slices.Contains(s.partial, true) {
		return false
	}
	s.vars = o.Variables()
	for i := range s.fields {
		s.fields[i].variable = s.vars.New(s.fields[i].t)
	}
	for _, b := range order {
		changed = s.rewriteBlock(b) || changed
	}
	s.vars.Resolve()
	return changed
}

// slotAt returns the slot that v is a constant offset into, or -1.
func (s *promoter) slotAt(v mir.Value) (slot, offset int64) {
	if v, offset = s.Offset(v); s.Instr(v).Op == mir.SlotAddr {
		return s.Instr(v).Imm, offset
	}
	return -1, 0
}

// indexedSlot takes v apart if it is a slot's address plus an index that varies. Otherwise the slot is -1.
func (o *optimizer) indexedSlot(v mir.Value) (slot int64, index mir.Value) {
	if base, index := o.operands(v, mir.Add); o.Instr(base).Op == mir.SlotAddr && o.Instr(index).Op != mir.Const {
		return o.Instr(base).Imm, index
	}
	return -1, mir.NoValue
}

func (s *promoter) escape(values []mir.Value) {
	for _, v := range values {
		base, _ := s.Offset(v)
		if slot, _ := s.slotAt(v); slot >= 0 {
			s.escapes[slot] = true
		} else if slot, _ := s.indexedSlot(base); slot >= 0 {
			s.escapes[slot] = true
		}
	}
}

// accessed returns the field that a scalar load or store touches, whose slot is -1 if it is in none.
func (s *promoter) accessed(in *mir.Instr) field {
	form, t := in.Op.Info().Form, in.Type
	if form == mir.Stores {
		t = s.F.Type(in.Args[1])
	}
	if form != mir.Loads && form != mir.Stores || t.IsVector() {
		return field{slot: -1}
	}
	slot, offset := s.slotAt(in.Args[0])
	f := field{slot: slot, offset: offset + in.Imm, size: int64(s.F.AccessSize(in)), t: t, stored: 8}
	if in.Op.Info().Width != 0 {
		f.t = mir.I32
	}
	if form == mir.Stores {
		f.stored = f.size
	}
	return f
}

func (s *promoter) survey(block *mir.Block) {
	for _, v := range block.Code {
		in := s.Instr(v)
		operands := in.Args
		if f := s.accessed(in); f.slot >= 0 {
			s.fields, operands = append(s.fields, f), operands[1:]
		} else if s.tracks(v) {
			operands = operands[1:]
		}
		s.escape(operands)
	}
	s.escape(block.End.Args)
	for _, edge := range block.End.Edges {
		s.escape(edge.Args)
	}
}

// tracks reports whether it is known what an instruction does with an address in its first operand.
func (s *promoter) tracks(v mir.Value) bool {
	switch in := s.Instr(v); {
	case isAccess(in):
		return s.measured && int(v) < len(s.simplifier.values) && s.simplifier.values[v].measured
	case in.Op == mir.Add:
		slot, _ := s.indexedSlot(v)
		return slot >= 0 || s.Instr(in.Args[1]).Op == mir.Const
	case in.Op == mir.MemZero: // Zeroing other than whole words could split a field.
		slot, offset := s.slotAt(in.Args[0])
		size, known := s.F.Const(in.Args[1])
		return slot >= 0 && known && (offset|size)&7 == 0
	}
	return false
}

// excludeExtents drops the fields that an access at a varying offset may touch.
func (s *promoter) excludeExtents() {
	s.partial = ssa.Zeroed(s.partial, len(s.F.Slots))
	if !s.measured {
		return
	}
	slices.SortFunc(s.extents, field.compare)
	rest, reach := s.extents, field{slot: -1} // reach.offset is the furthest end of the extents so far
	s.fields = slices.DeleteFunc(s.fields, func(f field) bool {
		for end := (field{slot: f.slot, offset: f.offset + f.size}); len(rest) > 0 && rest[0].compare(end) < 0; rest = rest[1:] {
			if e := (field{slot: rest[0].slot, offset: rest[0].offset + rest[0].size}); reach.compare(e) < 0 {
				reach = e
			}
		}
		return reach.compare(f) > 0
	})
	for _, e := range s.extents {
		s.partial[e.slot] = true
	}
}

// mergeFields leaves one entry for each field of the slots that qualify.
func (s *promoter) mergeFields() {
	slices.SortStableFunc(s.fields, field.compare)
	n, inSlot := 0, 0
	for _, f := range s.fields {
		if n == 0 || s.fields[n-1].slot != f.slot {
			inSlot = 0
		} else if last := &s.fields[n-1]; last.offset == f.offset {
			if last.stored = min(last.stored, f.stored); f.size > last.size {
				last.size, last.t = f.size, f.t
			}
			continue
		} else if last.offset+last.size > f.offset {
			s.escapes[f.slot] = true
		}
		s.fields[n], n, inSlot = f, n+1, inSlot+1
		s.escapes[f.slot] = s.escapes[f.slot] || inSlot > maxFields
	}
	for _, f := range s.fields[:n] {
		s.escapes[f.slot] = s.escapes[f.slot] || f.stored < f.size || f.offset&7+f.size > 8
	}
	s.fields = slices.DeleteFunc(s.fields[:n], func(f field) bool { return s.escapes[f.slot] })
}

// from returns the fields from the one at a place on.
func (s *promoter) from(at field) []field {
	i, _ := slices.BinarySearchFunc(s.fields, at, field.compare)
	return s.fields[i:]
}

// promoted returns the field that an instruction loads or stores, if that becomes a variable.
func (s *promoter) promoted(in *mir.Instr) *field {
	if at := s.accessed(in); at.slot >= 0 {
		if rest := s.from(at); len(rest) > 0 && rest[0].compare(at) == 0 {
			return &rest[0]
		}
	}
	return nil
}

func (s *promoter) rewriteBlock(b mir.BlockID) (changed bool) {
	code := s.F.Blocks[b].Code
	s.Block, s.F.Blocks[b].Code = b, s.F.List(code...)[:0]
	for _, v := range code {
		in := *s.Instr(v)
		s.Pos = in.Pos
		if f := s.promoted(&in); f != nil {
			if changed = true; in.Type == mir.Void {
				s.assign(f, reinterpret(s.F, in.Args[1], mir.Load, f.t, s.Convert))
				continue
			}
			s.read(f, v)
		} else if in.Op == mir.MemZero && s.zero(&in) {
			changed = true
			continue
		}
		s.F.Blocks[b].Code = append(s.F.Blocks[b].Code, v)
	}
	return changed
}

func (s *promoter) assign(f *field, v mir.Value) {
	f.block, f.value = s.Block+1, v
	s.vars.Assign(f.variable, s.Block, v)
}

// read makes a load a copy of its field.
func (s *promoter) read(f *field, load mir.Value) {
	if f.block != s.Block+1 {
		f.block, f.value = s.Block+1, s.Emit(mir.Instr{Op: mir.Or, Type: f.t}, mir.NoValue, s.Const(f.t, 0))
		s.vars.Read(f.variable, s.Block, &s.Instr(f.value).Args[0])
	}
	v := reinterpret(s.F, f.value, s.Instr(load).Op, s.F.Type(load), s.Convert)
	s.makeCopy(load, v)
}

// zero assigns the fields that a MemZero covers, and reports whether nothing else is left of its slot.
func (s *promoter) zero(in *mir.Instr) bool {
	slot, offset := s.slotAt(in.Args[0])
	if slot < 0 || s.escapes[slot] {
		return false
	}
	end, fields := offset+s.Instr(in.Args[1]).Imm, s.from(field{slot: slot, offset: offset})
	for i := 0; i < len(fields) && fields[i].slot == slot && fields[i].offset < end; i++ {
		s.assign(&fields[i], s.Const(fields[i].t, 0))
	}
	return !s.partial[slot]
}

// makeCopy turns an instruction that comes after the cursor into one that gives x, for the simplifier to remove.
func (o *optimizer) makeCopy(v, x mir.Value) {
	args := o.F.List(x, o.Const(o.F.Type(x), 0))
	in := o.Instr(v)
	*in = mir.Instr{Op: mir.Or, Type: in.Type, Block: in.Block, Pos: in.Pos, Args: args}
}
