// Package slots turns the fields of slots into values (scalar replacement of aggregates).
//
// A slot whose address is only used to load, store and zero becomes variables:
// one for each field, a run of bytes that accesses at a constant offset start
// at. The simplifier has moved those offsets into the accesses. It has also
// bounded those that vary, as an array's do, and what they may touch stays in memory.
// So of a struct { pc int; stack [8]int }, pc becomes a variable although stack[i] is indexed.
package slots

import (
	"cmp"
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

const maxFields = 1024 // in one slot

// An Extent bounds the bytes of a slot that an access at a varying offset may touch.
type Extent struct {
	Access         mir.Value
	Slot, From, To int64
}

// A Promoter keeps its buffers from one function to the next. The zero value is ready to use.
type Promoter struct {
	e       *ssa.Editor
	vars    *ssa.Variables
	bounded []bool // by value: whether it is an access that has an extent
	partial []bool // by slot: whether some of it stays in memory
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

// Run promotes what it can, given the extents that the simplifier found. It reorders them.
func (s *Promoter) Run(e *ssa.Editor, extents []Extent) (changed bool) {
	s.bounded = ssa.Zeroed(s.bounded, len(e.F.Instrs))
	for _, x := range extents {
		s.bounded[x.Access] = true
	}
	s.e, s.escapes, s.fields = e, ssa.Zeroed(s.escapes, len(e.F.Slots)), s.fields[:0]
	order := e.Flow().Order()
	for _, b := range order {
		s.survey(&e.F.Blocks[b])
	}
	s.mergeFields()
	if !slices.Contains(s.escapes, false) {
		return false
	}
	s.excludeExtents(extents)
	if len(s.fields) == 0 && slices.Contains(s.partial, true) {
		return false
	}
	s.vars = e.Variables()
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
func (s *Promoter) slotAt(v mir.Value) (slot, offset int64) {
	v, offset = s.e.Offset(v)
	if s.e.Instr(v).Op == mir.SlotAddr {
		return s.e.Instr(v).Imm, offset
	}
	return -1, 0
}

func (s *Promoter) escape(values []mir.Value) {
	for _, v := range values {
		base, _ := s.e.Offset(v)
		if slot, _ := s.slotAt(v); slot >= 0 {
			s.escapes[slot] = true
		} else if slot, _ := s.e.IndexedSlot(base); slot >= 0 {
			s.escapes[slot] = true
		}
	}
}

// accessed returns the field that a scalar load or store touches, whose slot is -1 if it is in none.
func (s *Promoter) accessed(in *mir.Instr) field {
	form, t := in.Op.Info().Form, in.Type
	if form == mir.Stores {
		t = s.e.F.Type(in.Args[1])
	}
	if form != mir.Loads && form != mir.Stores || t.IsVector() {
		return field{slot: -1}
	}
	slot, offset := s.slotAt(in.Args[0])
	f := field{slot: slot, offset: offset + in.Imm, size: int64(s.e.F.AccessSize(in)), t: t, stored: 8}
	if in.Op.Info().Width != 0 {
		f.t = mir.I32
	}
	if form == mir.Stores {
		f.stored = f.size
	}
	return f
}

func (s *Promoter) survey(block *mir.Block) {
	for _, v := range block.Code {
		in := s.e.Instr(v)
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
func (s *Promoter) tracks(v mir.Value) bool {
	switch in := s.e.Instr(v); {
	case in.Op.IsAccess():
		return s.bounded[v]
	case in.Op == mir.PtrAdd:
		slot, _ := s.e.IndexedSlot(v)
		return slot >= 0 || s.e.Instr(in.Args[1]).Op == mir.Const
	case in.Op == mir.MemZero: // Zeroing other than whole words could split a field.
		slot, offset := s.slotAt(in.Args[0])
		size, known := s.e.F.Const(in.Args[1])
		return slot >= 0 && known && (offset|size)&7 == 0
	}
	return false
}

// excludeExtents drops the fields that an access at a varying offset may touch.
func (s *Promoter) excludeExtents(extents []Extent) {
	s.partial = ssa.Zeroed(s.partial, len(s.e.F.Slots))
	start := func(x Extent) field { return field{slot: x.Slot, offset: x.From} }
	slices.SortFunc(extents, func(x, y Extent) int { return start(x).compare(start(y)) })
	rest, reach := extents, field{slot: -1} // reach.offset is the furthest end of the extents so far
	s.fields = slices.DeleteFunc(s.fields, func(f field) bool {
		for end := (field{slot: f.slot, offset: f.offset + f.size}); len(rest) > 0 && start(rest[0]).compare(end) < 0; rest = rest[1:] {
			if e := (field{slot: rest[0].Slot, offset: rest[0].To}); reach.compare(e) < 0 {
				reach = e
			}
		}
		return reach.compare(f) > 0
	})
	for _, e := range extents {
		s.partial[e.Slot] = true
	}
}

// mergeFields leaves one entry for each field of the slots that qualify.
func (s *Promoter) mergeFields() {
	slices.SortStableFunc(s.fields, field.compare)
	n, inSlot := 0, 0
	for _, f := range s.fields {
		if n == 0 || s.fields[n-1].slot != f.slot {
			inSlot = 0
		} else if last := &s.fields[n-1]; last.offset == f.offset {
			s.escapes[f.slot] = s.escapes[f.slot] || !ssa.CanReinterpret(last.t, f.t)
			last.stored = min(last.stored, f.stored)
			if f.size > last.size {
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
func (s *Promoter) from(at field) []field {
	i, _ := slices.BinarySearchFunc(s.fields, at, field.compare)
	return s.fields[i:]
}

// promoted returns the field that an instruction loads or stores, if that becomes a variable.
func (s *Promoter) promoted(in *mir.Instr) *field {
	if at := s.accessed(in); at.slot >= 0 {
		if rest := s.from(at); len(rest) > 0 && rest[0].compare(at) == 0 {
			return &rest[0]
		}
	}
	return nil
}

func (s *Promoter) rewriteBlock(b mir.BlockID) (changed bool) {
	code := s.e.F.Blocks[b].Code
	s.e.Block, s.e.F.Blocks[b].Code = b, s.e.F.List(code...)[:0]
	for _, v := range code {
		in := *s.e.Instr(v)
		s.e.Pos = in.Pos
		if f := s.promoted(&in); f != nil {
			changed = true
			if in.Type == mir.Void {
				s.assign(f, ssa.Reinterpret(s.e.F, in.Args[1], mir.Load, f.t, s.e.Convert))
				continue
			}
			s.read(f, v)
		} else if in.Op == mir.MemZero && s.zero(&in) {
			changed = true
			continue
		}
		s.e.F.Blocks[b].Code = append(s.e.F.Blocks[b].Code, v)
	}
	return changed
}

func (s *Promoter) assign(f *field, v mir.Value) {
	f.block, f.value = s.e.Block+1, v
	s.vars.Assign(f.variable, s.e.Block, v)
}

// read makes a load a copy of its field.
func (s *Promoter) read(f *field, load mir.Value) {
	if f.block != s.e.Block+1 {
		f.block, f.value = s.e.Block+1, s.e.Emit(mir.Instr{Op: ssa.CopyOp(f.t), Type: f.t}, mir.NoValue, s.e.Const(f.t.Offset(), 0))
		s.vars.Read(f.variable, s.e.Block, &s.e.Instr(f.value).Args[0])
	}
	v := ssa.Reinterpret(s.e.F, f.value, s.e.Instr(load).Op, s.e.F.Type(load), s.e.Convert)
	s.e.MakeCopy(load, v)
}

// zero assigns the fields that a MemZero covers, and reports whether nothing else is left of its slot.
func (s *Promoter) zero(in *mir.Instr) bool {
	slot, offset := s.slotAt(in.Args[0])
	if slot < 0 || s.escapes[slot] {
		return false
	}
	end, fields := offset+s.e.Instr(in.Args[1]).Imm, s.from(field{slot: slot, offset: offset})
	for i := 0; i < len(fields) && fields[i].slot == slot && fields[i].offset < end; i++ {
		s.assign(&fields[i], s.e.Const(fields[i].t, 0))
	}
	return !s.partial[slot]
}
