package regalloc

// Stores are placed after allocation, when every reload is known. For a value v:
//
//	b0: v = ...        hot
//	b1: call f         cold, and v is in a register at its start
//	    use v          the only reload
//
// The search goes up the dominator tree from the reloads to the definition, and takes the
// coldest block that starts with v in a register. Here that is b1, so the hot path stores nothing.

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/residua/residua/x64target/capsule"
	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/dense"
	"github.com/residua/residua/x64target/internal/lir"
)

// maxClimb bounds the search of the dominator tree for a block to store a value in.
const maxClimb = 32

// spill is what is known of a value's place in the spill area.
type spill struct {
	defReg asm.Reg // where it was defined; None if the allocator stores it by other means
	// home is whether the place is needed in more than one block. Otherwise it is
	// taken at the store and given back at the last load.
	home    bool
	defAt   int32   // the index of the instruction after its definition
	reloads int32   // the number of loads
	anchor  blockID // dominates the loads; in the end, the block of the store
	offset  int32
	owner   vreg // of a parameter that arrives in the spill area: the first value to have its place
	shared  bool // whether other parameters have its place too
}

// An insertion is the store of a value ahead of an instruction.
type insertion struct {
	block, at int32 // the block's index in the layout, and the instruction's in the code
	v         vreg
	from      asm.Reg
}

type spiller struct {
	spilled    []vreg
	insertions []insertion
	final      []asm.Inst
	vacant     [4][]int32 // offsets that were given back, for 8 to 64 bytes
	spillBytes int32
}

// store returns the instruction that puts a register in the place of v.
func (a *Allocator) store(v vreg, from asm.Reg) asm.Inst {
	size := a.values[v].Size
	in := asm.Inst{Op: asm.StoreOp(from.Class(), size), Size: size, Ref: int32(v)}.At(asm.Spill, 0)
	in.In[asm.A] = from
	return in
}

func (a *Allocator) reload(r asm.Reg, v vreg) {
	a.noteReload(v)
	size := a.values[v].Size
	a.emit(asm.Inst{Op: asm.LoadOp(r.Class(), size), Size: size, Dst: r, Ref: int32(v)}.At(asm.Spill, 0))
}

// noteReload records that the current block reads the place of v.
func (a *Allocator) noteReload(v vreg) {
	val := &a.values[v]
	val.reloads++
	if val.owner != 0 {
		return
	}
	if val.reloads == 1 {
		val.anchor, a.spilled = a.current, append(a.spilled, v)
		return
	}
	if val.anchor == a.current {
		return
	}
	val.home = true
	if val.unlisted {
		val.anchor = val.block
	}
	for !a.layout.Flow.Dominates(val.anchor, a.current) {
		val.anchor = a.layout.Flow.Idom(val.anchor)
	}
}

// temporary returns a new value to be held in the spill area during a parallel move.
func (a *Allocator) temporary(class asm.Class, size uint8) vreg {
	a.values = append(a.values, value{Value: lir.Value{Class: class, Size: size}, block: a.current})
	return vreg(len(a.values) - 1)
}

// placeSpills stores each value that is loaded somewhere, and gives every place its offset.
func (a *Allocator) placeSpills() {
	a.spillBytes, a.insertions = 0, a.insertions[:0]
	if len(a.spilled) == 0 {
		return
	}
	for _, v := range a.spilled {
		if a.values[v].defReg != asm.None {
			a.insertions = append(a.insertions, a.findStore(v))
		}
		if val := &a.values[v]; val.home {
			val.offset = a.extend(val.Size)
		}
	}
	slices.SortFunc(a.insertions, func(x, y insertion) int {
		return cmp.Or(cmp.Compare(x.block, y.block), cmp.Compare(x.at, y.at), cmp.Compare(x.v, y.v))
	})
	for i := range a.vacant {
		a.vacant[i] = a.vacant[i][:0]
	}
	dense.Empty(&a.final, len(a.code.Insts)+len(a.insertions))
	pending := a.insertions
	for i, b := range a.layout.Order {
		n := 0
		for n < len(pending) && int(pending[n].block) == i {
			n++
		}
		at := &a.code.Blocks[b]
		a.rewrite(&at.Span, pending[:n])
		pending = pending[n:]
		for k := range a.edges(b) {
			a.rewrite(&a.code.Edges[int(at.Edge)+k].Span, nil)
		}
	}
	a.code.Insts, a.final = a.final, a.code.Insts
}

// findStore chooses where to store v: after its definition, or at the start of
// a block that has it in a register, dominates its loads and runs no more often.
func (a *Allocator) findStore(v vreg) insertion {
	val := &a.values[v]
	best, least := val.block, a.layout.Weight(val.block)
	store := insertion{at: val.defAt, v: v, from: val.defReg}
	for b, steps := val.anchor, 0; b != val.block && steps < maxClimb; b, steps = a.layout.Flow.Idom(b), steps+1 {
		if w := a.layout.Weight(b); w < least || w == least && best == val.block {
			entry := a.held(a.blocks[b].entry)
			if i := slices.IndexFunc(entry, func(h holding) bool { return h.v == v }); i >= 0 {
				best, least, store.at, store.from = b, w, a.code.Blocks[b].From, entry[i].reg
			}
		}
	}
	val.home, val.anchor, store.block = val.home || best != val.anchor, best, a.layout.Blocks[best].Index
	return store
}

// extend adds a place to the spill area.
func (a *Allocator) extend(size uint8) int32 {
	offset := a.spillBytes
	a.spillBytes += int32(max(size, 8))
	return offset
}

// rewrite copies a run of code to the final list, with its stores and offsets.
func (a *Allocator) rewrite(span *lir.Span, stores []insertion) {
	from := int32(len(a.final))
	for i := span.From; i <= span.To; i++ {
		for ; len(stores) > 0 && stores[0].at == i; stores = stores[1:] {
			in := a.store(stores[0].v, stores[0].from)
			if i < span.To {
				in.Site = a.code.Insts[i].Site
			}
			a.finish(in)
		}
		if i < span.To {
			a.finish(a.code.Insts[i])
		}
	}
	*span = lir.Span{From: from, To: int32(len(a.final))}
}

func (a *Allocator) finish(in asm.Inst) {
	if in.In[asm.Base] == asm.Spill {
		val := &a.values[a.placeOwner(vreg(in.Ref))]
		vacant := &a.vacant[bits.Len8(val.Size/16)]
		switch n := len(*vacant); {
		case val.home:
		case in.Op != asm.StoreOp(in.In[asm.A].Class(), val.Size):
			val.reloads--
			if val.reloads == 0 {
				*vacant = append(*vacant, val.offset)
			}
		case n > 0:
			val.offset, *vacant = (*vacant)[n-1], (*vacant)[:n-1]
		default:
			val.offset = a.extend(val.Size)
		}
		in.In[asm.Base], in.Disp = asm.RSP, val.offset
	}
	a.final = append(a.final, in)
}

// certify writes down the frame and where values are at each label.
func (a *Allocator) certify() {
	n, total := len(a.blocks), 0
	for i := range a.blocks {
		total += len(a.held(a.blocks[i].entry))
	}
	numbers := make([]int32, n+1+len(a.f.Slots))
	frame := capsule.Frame{
		Size: a.spillBytes + a.f.SlotBytes, Spills: a.spillBytes,
		MapAt: numbers[: n+1 : n+1], Slots: numbers[n+1:], Maps: make([]capsule.Holding, 0, total),
	}
	for i, offset := range a.f.Slots {
		frame.Slots[i] = a.spillBytes + offset
	}
	for b := range a.blocks {
		for _, h := range a.held(a.blocks[b].entry) {
			if h.reg == asm.None {
				frame.Maps = append(frame.Maps, a.inMemory(h.v))
			} else {
				frame.Maps = append(frame.Maps, capsule.Holding{Value: h.v, Place: h.reg.Place()})
			}
		}
		frame.Maps = a.appendShared(frame.Maps, blockID(b))
		frame.MapAt[b+1] = int32(len(frame.Maps))
	}
	for _, v := range a.spilled {
		if val := &a.values[v]; val.home && !val.shared {
			frame.Homes = append(frame.Homes, capsule.Home{Value: v, Block: val.anchor, Offset: val.offset})
		}
	}
	a.code.Frame = frame
}
