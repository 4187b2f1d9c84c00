package opt

import mir "github.com/residua/residua/machineir"

// A region is what an address is known to point into: a slot's index, or one of these.
type region int32

const (
	anyRegion     region = -1 - iota
	outerRegion          // anything but this activation's slots
	dataRegion           // constant data
	contextRegion        // the context, which no address points into
)

// A place is the bytes that a load or a store touches.
type place struct {
	base   mir.Value // NoValue in the context
	region region
	offset int64
	size   uint8
	class  mir.Memory
	// If stride is not zero, base is array plus a multiple of it.
	array  mir.Value
	stride int32
}

func (o *optimizer) placeOf(in *mir.Instr) place {
	switch in.Op {
	case mir.CtxLoad:
		return place{region: contextRegion, offset: in.Imm, size: uint8(in.Type.Size())}
	case mir.CtxStore:
		return place{region: contextRegion, offset: in.Imm, size: uint8(o.F.Type(in.Args[0]).Size())}
	}
	size := o.F.AccessSize(in)
	if in.Op.Info().Width != 0 && in.Type != mir.Void {
		size *= in.Type.Lanes()
	} else if in.Op.Info().Width != 0 {
		size *= o.F.Type(in.Args[1]).Lanes()
	}
	p := place{base: in.Args[0], region: o.regionOf(in.Args[0]), offset: in.Imm, size: uint8(size), class: in.Memory}
	array, index := o.operands(p.base, mir.Add)
	if _, shift, ok := o.withConst(index, mir.Shl); ok && uint64(shift) < 16 {
		p.array, p.stride = array, 1<<shift
	} else if _, scale, ok := o.withConst(index, mir.Mul); ok && uint64(scale) < 1<<16 {
		p.array, p.stride = array, int32(scale)
	}
	return p
}

// regionOf follows an address to what it was computed from: it is the first operand of the sum that indexes it.
func (o *optimizer) regionOf(v mir.Value) region {
	for range 8 {
		switch in := o.Instr(v); {
		case in.Op == mir.SlotAddr:
			return region(in.Imm)
		case in.Op == mir.DataAddr:
			return dataRegion
		case in.Op == mir.Param && in.Block == 0:
			return outerRegion
		case in.Op == mir.Add:
			v = in.Args[0]
		default:
			return anyRegion
		}
	}
	return anyRegion
}

func (p place) mayOverlap(q place) bool {
	switch {
	case p.base == q.base:
		return p.offset < q.offset+int64(q.size) && q.offset < p.offset+int64(p.size)
	case p.region == contextRegion || q.region == contextRegion || p.class != q.class:
		return false
	case p.stride > int32(p.size) && p.stride == q.stride && p.array == q.array: // fields of one array's records
		stride := int64(p.stride)
		apart := ((q.offset-p.offset)%stride + stride) % stride
		return apart < int64(p.size) || stride-apart < int64(q.size)
	}
	return p.region == q.region || p.region == anyRegion || q.region == anyRegion
}

// effects is what code may do besides computing, trapping and running for ever.
type effects uint8

const (
	reads effects = 1 << iota // memory that may change, or the context
	writesPlain
	writesViews
	writesContext

	allEffects = reads | writesPlain | writesViews | writesContext
)

func (e effects) mayWrite(p place) bool {
	switch {
	case p.region == contextRegion:
		return e&writesContext != 0
	case p.class == mir.ViewWord:
		return e&writesViews != 0
	}
	return p.class == mir.Plain && e&writesPlain != 0
}

func (o *optimizer) effectsOf(in *mir.Instr) effects {
	switch form := in.Op.Info().Form; {
	case in.Op.Is(mir.Pure) || isDivision(in.Op) || in.Op == mir.Check || in.Op == mir.Result || in.Op == mir.Poll || in.Op == mir.Nop:
		return 0
	case form == mir.Loads && in.Memory == mir.Constant:
		return 0
	case form == mir.Stores && in.Memory == mir.ViewWord:
		return writesViews
	case form == mir.Stores:
		return writesPlain
	case in.Op == mir.CtxStore:
		return writesContext
	case in.Op == mir.Call:
		return o.funcs[in.Imm].effects
	case in.Op == mir.Exit && o.Program.Exits[in.Imm].Kind == mir.MathExit:
		return reads | writesContext
	case !in.Op.Is(mir.Acts):
		return reads
	}
	return allEffects
}

func (o *optimizer) effectsOfBlocks(blocks []mir.BlockID) effects {
	var all effects
	for _, b := range blocks {
		for _, v := range o.F.Blocks[b].Code {
			all |= o.effectsOf(o.Instr(v))
		}
		if end := &o.F.Blocks[b].End; end.Kind == mir.TailCall {
			all |= o.funcs[end.Imm].effects
		}
	}
	return all
}
