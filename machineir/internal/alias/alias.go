// Package alias says which bytes an access touches, whether two accesses may overlap, and what a call may write.
package alias

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/ssa"
)

// A Place is the bytes that a load or a store touches.
type Place struct {
	Base mir.Value // NoValue in the context
	Region
	Offset int64
	Size   uint8
	Class  mir.Memory
	// If stride is not zero, base is array plus a multiple of it.
	array  mir.Value
	stride int32
}

// PlaceOf returns what an access, or a load or store of the context, touches.
func PlaceOf(e *ssa.Editor, in *mir.Instr) Place {
	switch in.Op {
	case mir.CtxLoad:
		return Place{Offset: in.Imm, Size: uint8(in.Type.Size())}
	case mir.CtxStore:
		return Place{Offset: in.Imm, Size: uint8(e.F.Type(in.Args[0]).Size())}
	}
	size := e.F.AccessSize(in)
	if in.Op.Info().Width != 0 && in.Type != mir.Void {
		size *= in.Type.Lanes()
	} else if in.Op.Info().Width != 0 {
		size *= e.F.Type(in.Args[1]).Lanes()
	}
	p := Place{Base: in.Args[0], Region: RegionOf(e.Program, e.F, in), Offset: in.Imm, Size: uint8(size), Class: in.Memory}
	array, index := e.Operands(p.Base, mir.PtrAdd)
	if _, shift, ok := e.WithConst(index, mir.Shl); ok && uint64(shift) < 16 {
		p.array, p.stride = array, 1<<shift
	} else if _, scale, ok := e.WithConst(index, mir.Mul); ok && uint64(scale) < 1<<16 {
		p.array, p.stride = array, int32(scale)
	}
	return p
}

// MayOverlap reports whether two places may share a byte.
func (p *Place) MayOverlap(q *Place) bool {
	switch {
	case p.Base == q.Base:
		return p.Offset < q.Offset+int64(q.Size) && q.Offset < p.Offset+int64(p.Size)
	case p.inContext() || q.inContext() || p.Class != q.Class:
		return false
	case p.stride > int32(p.Size) && p.stride == q.stride && p.array == q.array: // fields of one array's records
		stride := int64(p.stride)
		apart := ((q.Offset-p.Offset)%stride + stride) % stride
		return apart < int64(p.Size) || stride-apart < int64(q.Size)
	}
	return p.MayShare(q.Region)
}

// inContext reports whether the place is in the context, which no pointer points into.
func (p Place) inContext() bool { return p.Base == mir.NoValue }

// A Region is what is known of the memory that an access must lie in.
type Region struct {
	View        mir.View
	self, apart uint16 // if it is that of a mir.Argument, its bit and those of the arguments that it is apart from
}

// RegionOf returns the region of an access.
func RegionOf(p *mir.Program, f *mir.Func, in *mir.Instr) Region {
	if len(p.Arguments) > 0 {
		if i := p.ArgumentOf(f.Instr(f.Origin(in.Args[0]))); i >= 0 {
			return Region{in.View, 1 << i, p.Arguments[i].Apart}
		}
	}
	return Region{View: in.View}
}

// MayShare reports whether two regions may have the same memory, as those of two parameters may.
// A parameter may also be a view of constant data, but nothing stores there.
func (r Region) MayShare(s Region) bool {
	if r.apart&s.self != 0 {
		return false
	}
	v, w := r.View, s.View
	return v == w || v == mir.Carried || w == mir.Carried || v.Kind() == mir.ParamView && w.Kind() == mir.ParamView
}

// Effects is what code may do besides computing, trapping and running for ever.
type Effects uint8

// The effects.
const (
	Reads Effects = 1 << iota // memory that may change, or the context
	WritesPlain
	WritesViews
	WritesContext

	AllEffects = Reads | WritesPlain | WritesViews | WritesContext
)

// MayWrite reports whether code with these effects may change a place.
func (e Effects) MayWrite(p Place) bool {
	switch {
	case p.inContext():
		return e&WritesContext != 0
	case p.Class == mir.ViewWord:
		return e&WritesViews != 0
	}
	return p.Class == mir.Plain && e&WritesPlain != 0
}

// EffectsOf returns the effects of an instruction, given those of each function.
func EffectsOf(e *ssa.Editor, callees []Effects, in *mir.Instr) Effects {
	switch form := in.Op.Info().Form; {
	case in.Op.Is(mir.Pure) || in.Op.IsDivision() || in.Op.DividesWide() || in.Op == mir.Prefetch ||
		in.Op == mir.Check || in.Op == mir.Result || in.Op == mir.Poll || in.Op == mir.Nop:
		return 0
	case form == mir.Loads && in.Memory == mir.Constant:
		return 0
	case form == mir.Stores && in.Memory == mir.ViewWord:
		return WritesViews
	case form == mir.Stores:
		return WritesPlain
	case in.Op == mir.CtxStore:
		return WritesContext
	case in.Op == mir.Call:
		return callees[in.Imm]
	case in.Op == mir.Alloc, in.Op == mir.Exit && !writesMemory(e.Program.Exits[in.Imm]):
		return Reads | WritesContext
	case !in.Op.Is(mir.Acts):
		return Reads
	}
	return AllEffects
}

// writesMemory reports whether an exit may change an object that exists before it, or show what another goroutine has changed.
func writesMemory(call mir.ExitCall) bool {
	if call.Kind != mir.HeapExit {
		return call.Kind != mir.MathExit
	}
	switch call.Service {
	case mir.MakeService, mir.GrowService, mir.AssertService, mir.EqualService, mir.HoldService:
		return false
	}
	return true
}

// EffectsOfBlocks returns the effects of all the code in some blocks.
func EffectsOfBlocks(e *ssa.Editor, callees []Effects, blocks []mir.BlockID) Effects {
	var all Effects
	for _, b := range blocks {
		for _, v := range e.F.Blocks[b].Code {
			all |= EffectsOf(e, callees, e.Instr(v))
		}
		if end := &e.F.Blocks[b].End; end.Kind == mir.TailCall {
			all |= callees[end.Imm]
		}
	}
	return all
}
