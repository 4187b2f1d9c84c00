package regalloc

// A parallel move is a graph in which each place has at most one writer. A move
// is made once nothing still reads its destination, which may free the move that
// writes its source. What is then left is disjoint cycles: those among general
// registers are done by exchanges, and any other is broken with a temporary.
//
// For example, of rax←rcx, rcx←rax and rdx←rax, only the last has a destination
// that nothing reads. It becomes mov rdx, rax, and the cycle that is left xchg rax, rcx.

import (
	"slices"

	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/lir"
)

// A place is a register, or NumRegs + v for the place of v in the spill area. As a source, 0 rematerializes the value.
type place int32

func inSpillArea(v vreg) place { return asm.NumRegs + place(v) }

func (p place) isRegister() bool { return 0 < p && p < asm.NumRegs }
func (p place) owner() vreg      { return vreg(p - asm.NumRegs) }

type move struct {
	to, from place
	v        vreg
	done     bool
}

// A cell is the state of one place during a parallel move.
type cell struct {
	readers int32
	writer  int32 // 1 + the index of the move
}

// A mover gathers one parallel move after another, and emits each.
type mover struct {
	*function
	*cursor
	regs   *registerFile
	spills *spiller

	moves    []move
	cells    [asm.NumRegs]cell
	width    [asm.NumRegs]uint8 // of what each register holds
	read     asm.Set            // registers that a move has yet to read
	finished asm.Set            // registers that hold their final value
}

func (mv *mover) cellOf(p place) *cell {
	if p < asm.NumRegs {
		return &mv.cells[p]
	}
	return &mv.values[p.owner()].cell
}

// connect emits the moves of a block's edges.
func (mv *mover) connect(b blockID) {
	mv.current, mv.site, mv.flagsLive = b, 0, false
	mv.code.Blocks[b].Edge = int32(len(mv.code.Edges))
	edges, stamp := mv.edges(b), mv.newStamp()
	for i := range edges {
		e := &edges[i]
		to, from := &mv.blocks[e.To], int32(len(mv.code.Insts))
		if to.mark != stamp {
			to.mark, to.edge = stamp, int32(i)
		} else if len(edges) > 2 && slices.Equal(e.Args, edges[to.edge].Args) {
			mv.code.Edges = append(mv.code.Edges, Edge{Same: to.edge})
			continue
		}
		needs := to.occupied
		if inherited := to.from == b && len(e.Args) == 0 && !mv.layout.IsHeader(e.To); !inherited {
			mv.regs.resume(b)
			needs = mv.moveAlong(e)
		}
		mv.code.Edges = append(mv.code.Edges, Edge{lir.Span{From: from, To: int32(len(mv.code.Insts))}, int32(i), needs})
	}
}

// moveAlong emits the moves of an edge, and returns the registers that it needs.
func (mv *mover) moveAlong(e *machineir.Edge) asm.Set {
	for _, h := range mv.held(mv.blocks[e.To].entry) {
		v, to := h.v, place(h.reg)
		if h.param != 0 {
			v = e.Args[h.param-1]
		}
		if h.reg == asm.None {
			to = inSpillArea(mv.placeOwner(h.v))
		}
		mv.addMove(to, v)
	}
	needs := mv.read | mv.finished
	mv.resolve()
	return needs
}

// addMove adds the move of v, from wherever it is, to the parallel move.
func (mv *mover) addMove(to place, v vreg) {
	val := &mv.values[v]
	from := place(val.reg)
	if own := inSpillArea(mv.placeOwner(v)); val.reg == asm.None && val.Remat == 0 {
		from = own
	} else if val.owner != 0 && own == to {
		return
	}
	mv.width[val.reg] = val.Size
	if from == to {
		mv.finished |= val.reg.Set()
		return
	}
	mv.moves = append(mv.moves, move{to: to, from: from, v: v})
	mv.cellOf(to).writer = int32(len(mv.moves))
	mv.cellOf(from).readers++
	mv.read |= val.reg.Set()
}

// resolve emits the parallel move. Registers that it does not write may be overwritten.
func (mv *mover) resolve() {
	// Stores go first, and then copies within memory, which can pass through the registers that the stores free.
	for _, fromRegister := range [...]bool{true, false} {
		for i, m := range mv.moves {
			if !m.to.isRegister() && m.from.isRegister() == fromRegister {
				mv.make(i)
			}
		}
	}
	for i := range mv.moves {
		mv.drain(i)
	}
	for i := range mv.moves {
		if !mv.moves[i].done {
			mv.breakCycle(i)
		}
	}
	for _, m := range mv.moves {
		*mv.cellOf(m.to), *mv.cellOf(m.from) = cell{}, cell{}
	}
	mv.moves = mv.moves[:0]
	mv.read, mv.finished = 0, 0
}

// drain makes move i if it can, and then each move that the last one frees.
func (mv *mover) drain(i int) {
	for i >= 0 && mv.make(i) {
		i = int(mv.cellOf(mv.moves[i].from).writer) - 1
	}
}

// make emits move i, unless it is done or has to wait.
func (mv *mover) make(i int) bool {
	m := &mv.moves[i]
	if m.done || mv.cellOf(m.to).readers != 0 {
		return false
	}
	mv.transfer(m.to, m.from, m.v)
	m.done = true
	if m.to.isRegister() {
		mv.finished |= asm.Reg(m.to).Set()
	}
	mv.unread(m.from)
	return true
}

func (mv *mover) unread(p place) {
	c := mv.cellOf(p)
	c.readers--
	if c.readers == 0 && p.isRegister() {
		mv.read &^= asm.Reg(p).Set()
	}
}

func (mv *mover) sourceWriter(m *move) *move { return &mv.moves[mv.cellOf(m.from).writer-1] }

func (mv *mover) breakCycle(i int) {
	first := &mv.moves[i]
	class := mv.values[first.v].Class
	last, exchange := first, class == asm.General && first.to.isRegister()
	for last.from != first.to {
		last = mv.sourceWriter(last)
		exchange = exchange && last.to.isRegister()
	}
	if exchange {
		for m := first; !m.done; m = mv.sourceWriter(m) {
			if m != last {
				in := asm.Inst{Op: asm.Xchg, Size: 8}
				in.In[asm.A], in.In[asm.B] = asm.Reg(m.to), asm.Reg(m.from)
				mv.emit(in)
			}
			m.done, mv.width[m.to] = true, mv.values[m.v].Size
			mv.finished |= asm.Reg(m.to).Set()
		}
		return
	}
	var temporary place
	if spare := mv.spare(class); spare != 0 {
		temporary = place(spare.First())
		mv.read |= spare.First().Set()
	} else {
		temporary = inSpillArea(mv.spills.temporary(class, mv.values[last.v].Size))
	}
	mv.transfer(temporary, last.from, last.v)
	mv.unread(last.from)
	last.from = temporary
	mv.cellOf(temporary).readers++
	mv.drain(i)
}

func (mv *mover) spare(c asm.Class) asm.Set { return mv.regs.allocatable[c] &^ mv.read &^ mv.finished }

// transfer emits one move of the value v.
func (mv *mover) transfer(to, from place, v vreg) {
	size := mv.values[v].Size
	switch r := asm.Reg(to); {
	case to.isRegister() && from.isRegister():
		mv.emit(asm.Move(r, asm.Reg(from), size))
	case to.isRegister() && from == 0:
		mv.regs.rematerialize(r, v)
	case to.isRegister():
		mv.spills.reload(r, from.owner())
	case from.isRegister():
		mv.emit(mv.spills.store(to.owner(), asm.Reg(from)))
	default:
		mv.transferInMemory(to, from, v)
	}
	if to.isRegister() {
		mv.width[to] = size
	}
}

// transferInMemory passes a value through a spare register, or else through one whose own value it saves.
func (mv *mover) transferInMemory(to, from place, v vreg) {
	class := mv.values[v].Class
	spare := mv.spare(class)
	r, saved := spare.First(), vreg(0)
	if spare == 0 {
		r = mv.regs.allocatable[class].First()
		saved = mv.spills.temporary(class, mv.width[r])
		mv.transfer(inSpillArea(saved), place(r), saved)
	}
	mv.transfer(place(r), from, v)
	mv.transfer(to, place(r), v)
	if saved != 0 {
		mv.transfer(place(r), inSpillArea(saved), saved)
	}
}
