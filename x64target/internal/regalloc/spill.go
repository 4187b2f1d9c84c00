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
	owner   vreg // of a parameter that arrives in the spill area, or of its next value: the first value to have its place
	shared  bool // whether other parameters have its place too
}

// An insertion is the store of a value ahead of an instruction.
type insertion struct {
	block, at int32 // the block's index in the layout, and the instruction's in the code
	v         vreg
	from      asm.Reg
}

// A spiller notes the loads from the spill area, and in the end adds the stores and lays the area out.
type spiller struct {
	*function
	*cursor
	live *liveSets

	spilled    []vreg
	insertions []insertion
	final      []asm.Inst
	vacant     [4][]int32 // offsets that were given back, for 8 to 64 bytes
	spillBytes int32
}

// store returns the instruction that puts a register in the place of v.
func (sp *spiller) store(v vreg, from asm.Reg) asm.Inst {
	size := sp.values[v].Size
	in := asm.Inst{Op: asm.StoreOp(from.Class(), size), Size: size, Ref: int32(v)}.At(asm.Spill, 0)
	in.In[asm.A] = from
	return in
}

func (sp *spiller) reload(r asm.Reg, v vreg) {
	sp.noteReload(v)
	size := sp.values[v].Size
	sp.emit(asm.Inst{Op: asm.LoadOp(r.Class(), size), Size: size, Dst: r, Ref: int32(v)}.At(asm.Spill, 0))
}

// noteReload records that the current block reads the place of v.
func (sp *spiller) noteReload(v vreg) {
	val := &sp.values[v]
	val.reloads++
	if val.owner != 0 {
		return
	}
	if val.reloads == 1 {
		val.anchor, sp.spilled = sp.current, append(sp.spilled, v)
		return
	}
	if val.anchor == sp.current {
		return
	}
	val.home = true
	if val.unlisted {
		val.anchor = val.block
	}
	for !sp.layout.Flow.Dominates(val.anchor, sp.current) {
		val.anchor = sp.layout.Flow.Idom(val.anchor)
	}
}

// temporary returns a new value to be held in the spill area during a parallel move.
func (sp *spiller) temporary(class asm.Class, size uint8) vreg {
	sp.values = append(sp.values, value{Value: lir.Value{Class: class, Size: size}, block: sp.current})
	return vreg(len(sp.values) - 1)
}

// placeSpills stores each value that is loaded somewhere, and gives every place its offset.
func (sp *spiller) placeSpills() {
	sp.spillBytes, sp.insertions = 0, sp.insertions[:0]
	if len(sp.spilled) == 0 {
		return
	}
	for _, v := range sp.spilled {
		if sp.values[v].defReg != asm.None {
			sp.insertions = append(sp.insertions, sp.findStore(v))
		}
		if val := &sp.values[v]; val.home {
			val.offset = sp.extend(val.Size)
		}
	}
	slices.SortFunc(sp.insertions, func(x, y insertion) int {
		return cmp.Or(cmp.Compare(x.block, y.block), cmp.Compare(x.at, y.at), cmp.Compare(x.v, y.v))
	})
	for i := range sp.vacant {
		sp.vacant[i] = sp.vacant[i][:0]
	}
	dense.Empty(&sp.final, len(sp.code.Insts)+len(sp.insertions))
	pending := sp.insertions
	for i, b := range sp.layout.Order {
		n := 0
		for n < len(pending) && int(pending[n].block) == i {
			n++
		}
		at := &sp.code.Blocks[b]
		sp.rewrite(&at.Span, pending[:n])
		pending = pending[n:]
		for k := range sp.edges(b) {
			sp.rewrite(&sp.code.Edges[int(at.Edge)+k].Span, nil)
		}
	}
	sp.code.Insts, sp.final = sp.final, sp.code.Insts
}

// findStore chooses where to store v: after its definition, or at the start of
// a block that has it in a register, dominates its loads and runs no more often.
func (sp *spiller) findStore(v vreg) insertion {
	val := &sp.values[v]
	best, least := val.block, sp.layout.Weight(val.block)
	store := insertion{at: val.defAt, v: v, from: val.defReg}
	for b, steps := val.anchor, 0; b != val.block && steps < maxClimb; b, steps = sp.layout.Flow.Idom(b), steps+1 {
		if w := sp.layout.Weight(b); w < least || w == least && best == val.block {
			entry := sp.held(sp.blocks[b].entry)
			if i := slices.IndexFunc(entry, func(h holding) bool { return h.v == v }); i >= 0 {
				best, least, store.at, store.from = b, w, sp.code.Blocks[b].From, entry[i].reg
			}
		}
	}
	val.home, val.anchor, store.block = val.home || best != val.anchor, best, sp.layout.Blocks[best].Index
	return store
}

// extend adds a place to the spill area.
func (sp *spiller) extend(size uint8) int32 {
	offset := sp.spillBytes
	sp.spillBytes += int32(max(size, 8))
	return offset
}

// rewrite copies a run of code to the final list, with its stores and offsets.
func (sp *spiller) rewrite(span *lir.Span, stores []insertion) {
	from := int32(len(sp.final))
	for i := span.From; i <= span.To; i++ {
		for ; len(stores) > 0 && stores[0].at == i; stores = stores[1:] {
			in := sp.store(stores[0].v, stores[0].from)
			if i < span.To {
				in.Site = sp.code.Insts[i].Site
			}
			sp.finish(in)
		}
		if i < span.To {
			sp.finish(sp.code.Insts[i])
		}
	}
	*span = lir.Span{From: from, To: int32(len(sp.final))}
}

func (sp *spiller) finish(in asm.Inst) {
	if in.In[asm.Base] == asm.Spill {
		val := &sp.values[sp.placeOwner(vreg(in.Ref))]
		vacant := &sp.vacant[bits.Len8(val.Size/16)]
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
			val.offset = sp.extend(val.Size)
		}
		in.In[asm.Base], in.Disp = asm.RSP, val.offset
	}
	sp.final = append(sp.final, in)
}
