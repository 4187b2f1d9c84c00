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

type mover struct {
	moves    []move
	cells    [asm.NumRegs]cell
	width    [asm.NumRegs]uint8 // of what each register holds
	read     asm.Set            // registers that a move has yet to read
	finished asm.Set            // registers that hold their final value
}

func (a *Allocator) cellOf(p place) *cell {
	if p < asm.NumRegs {
		return &a.cells[p]
	}
	return &a.values[p.owner()].cell
}

// connect emits the moves of a block's edges.
func (a *Allocator) connect(b blockID) {
	a.current, a.site, a.flagsLive = b, 0, false
	a.code.Blocks[b].Edge = int32(len(a.code.Edges))
	edges, stamp := a.edges(b), a.newStamp()
	for i := range edges {
		e := &edges[i]
		to, from := &a.blocks[e.To], int32(len(a.code.Insts))
		if to.mark != stamp {
			to.mark, to.edge = stamp, int32(i)
		} else if len(edges) > 2 && slices.Equal(e.Args, edges[to.edge].Args) {
			a.code.Edges = append(a.code.Edges, Edge{Same: to.edge})
			continue
		}
		needs := to.occupied
		if inherited := to.from == b && len(e.Args) == 0 && !a.layout.IsHeader(e.To); !inherited {
			a.resume(b)
			needs = a.moveAlong(e)
		}
		a.code.Edges = append(a.code.Edges, Edge{lir.Span{From: from, To: int32(len(a.code.Insts))}, int32(i), needs})
	}
}

// moveAlong emits the moves of an edge, and returns the registers that it needs.
func (a *Allocator) moveAlong(e *machineir.Edge) asm.Set {
	for _, h := range a.held(a.blocks[e.To].entry) {
		v, to := h.v, place(h.reg)
		if h.param != 0 {
			v = e.Args[h.param-1]
		}
		if h.reg == asm.None {
			to = inSpillArea(a.placeOwner(h.v))
		}
		a.addMove(to, v)
	}
	needs := a.read | a.finished
	a.resolve()
	return needs
}

// addMove adds the move of v, from wherever it is, to the parallel move.
func (a *Allocator) addMove(to place, v vreg) {
	val := &a.values[v]
	from := place(val.reg)
	if own := inSpillArea(a.placeOwner(v)); val.reg == asm.None && val.Remat == 0 {
		from = own
	} else if val.owner != 0 && own == to {
		return
	}
	a.width[val.reg] = val.Size
	if from == to {
		a.finished |= val.reg.Set()
		return
	}
	a.moves = append(a.moves, move{to: to, from: from, v: v})
	a.cellOf(to).writer = int32(len(a.moves))
	a.cellOf(from).readers++
	a.read |= val.reg.Set()
}

// resolve emits the parallel move. Registers that it does not write may be overwritten.
func (a *Allocator) resolve() {
	// Stores go first, and then copies within memory, which can pass through the registers that the stores free.
	for _, fromRegister := range [...]bool{true, false} {
		for i, m := range a.moves {
			if !m.to.isRegister() && m.from.isRegister() == fromRegister {
				a.make(i)
			}
		}
	}
	for i := range a.moves {
		a.drain(i)
	}
	for i := range a.moves {
		if !a.moves[i].done {
			a.breakCycle(i)
		}
	}
	for _, m := range a.moves {
		*a.cellOf(m.to), *a.cellOf(m.from) = cell{}, cell{}
	}
	a.moves = a.moves[:0]
	a.read, a.finished = 0, 0
}

// drain makes move i if it can, and then each move that the last one frees.
func (a *Allocator) drain(i int) {
	for i >= 0 && a.make(i) {
		i = int(a.cellOf(a.moves[i].from).writer) - 1
	}
}

// make emits move i, unless it is done or has to wait.
func (a *Allocator) make(i int) bool {
	m := &a.moves[i]
	if m.done || a.cellOf(m.to).readers != 0 {
		return false
	}
	a.transfer(m.to, m.from, m.v)
	m.done = true
	if m.to.isRegister() {
		a.finished |= asm.Reg(m.to).Set()
	}
	a.unread(m.from)
	return true
}

func (a *Allocator) unread(p place) {
	c := a.cellOf(p)
	c.readers--
	if c.readers == 0 && p.isRegister() {
		a.read &^= asm.Reg(p).Set()
	}
}

func (a *Allocator) sourceWriter(m *move) *move { return &a.moves[a.cellOf(m.from).writer-1] }

func (a *Allocator) breakCycle(i int) {
	first := &a.moves[i]
	class := a.values[first.v].Class
	last, exchange := first, class == asm.General && first.to.isRegister()
	for last.from != first.to {
		last = a.sourceWriter(last)
		exchange = exchange && last.to.isRegister()
	}
	if exchange {
		for m := first; !m.done; m = a.sourceWriter(m) {
			if m != last {
				in := asm.Inst{Op: asm.Xchg, Size: 8}
				in.In[asm.A], in.In[asm.B] = asm.Reg(m.to), asm.Reg(m.from)
				a.emit(in)
			}
			m.done, a.width[m.to] = true, a.values[m.v].Size
			a.finished |= asm.Reg(m.to).Set()
		}
		return
	}
	var temporary place
	if spare := a.spare(class); spare != 0 {
		temporary = place(spare.First())
		a.read |= spare.First().Set()
	} else {
		temporary = inSpillArea(a.temporary(class, a.values[last.v].Size))
	}
	a.transfer(temporary, last.from, last.v)
	a.unread(last.from)
	last.from = temporary
	a.cellOf(temporary).readers++
	a.drain(i)
}

func (a *Allocator) spare(c asm.Class) asm.Set { return a.allocatable[c] &^ a.read &^ a.finished }

// transfer emits one move of the value v.
func (a *Allocator) transfer(to, from place, v vreg) {
	size := a.values[v].Size
	switch r := asm.Reg(to); {
	case to.isRegister() && from.isRegister():
		a.emit(asm.Move(r, asm.Reg(from), size))
	case to.isRegister() && from == 0:
		a.rematerialize(r, v)
	case to.isRegister():
		a.reload(r, from.owner())
	case from.isRegister():
		a.emit(a.store(to.owner(), asm.Reg(from)))
	default:
		a.transferInMemory(to, from, v)
	}
	if to.isRegister() {
		a.width[to] = size
	}
}

// transferInMemory passes a value through a spare register, or else through one whose own value it saves.
func (a *Allocator) transferInMemory(to, from place, v vreg) {
	class := a.values[v].Class
	spare := a.spare(class)
	r, saved := spare.First(), vreg(0)
	if spare == 0 {
		r = a.allocatable[class].First()
		saved = a.temporary(class, a.width[r])
		a.transfer(inSpillArea(saved), place(r), saved)
	}
	a.transfer(place(r), from, v)
	a.transfer(to, place(r), v)
	if saved != 0 {
		a.transfer(place(r), inSpillArea(saved), saved)
	}
}
