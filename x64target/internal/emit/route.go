package emit

// A conditional jump cannot carry moves. So an edge that has some is taken by
// falling through, or its moves run ahead of the comparison, or they lie just before
// the label that they lead to. Only if none of these will do does it cost a second jump.
//
// For example, a back edge that needs mov rax, rcx, where the exit does not need RAX:
//
//	    cmp rcx, rdx
//	    jge exit                 mov rax, rcx
//	    mov rax, rcx     →       cmp rcx, rdx
//	    jmp header               jl  header
//	exit:

import (
	"github.com/residua/residua/core/support/graph"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/dense"
	"github.com/residua/residua/x64target/internal/lir"
)

const (
	// A back edge that is taken in this share of the iterations matters more than the entry to the loop.
	usualShare = 0.3
	// maxEarly is the most moves that may run in vain when the other edge is taken.
	maxEarly = 2
)

// An edge is named by its block and its index there.
type edge struct {
	block machineir.BlockID
	index int32
}

// route says how control enters and leaves a block.
type route struct {
	inline    int32    // the edge that it takes by falling through, or -1
	fallsOn   bool     // whether that edge runs into the next label
	early     lir.Span // the moves of its other edge, if they run ahead of the comparison
	hasBefore bool
	before    edge // the transition that lies just before its label
}

func (e *Emitter) target(x edge) machineir.BlockID { return e.ir.Blocks[x.block].End.Edges[x.index].To }

func (e *Emitter) number(x edge) int32 { return e.code.Blocks[x.block].Edge + x.index }

func (e *Emitter) insts(s lir.Span) []asm.Inst { return e.code.Insts[s.From:s.To] }

func (e *Emitter) moves(x edge) []asm.Inst { return e.insts(e.code.Edges[e.number(x)].Span) }

// distance returns how many blocks after its source an edge's target lies.
func (e *Emitter) distance(x edge) int32 {
	return e.layout.Blocks[e.target(x)].Place - e.layout.Blocks[x.block].Place
}

// planRoutes decides which edge of each block is taken by falling through, and which transitions precede a label.
func (e *Emitter) planRoutes() {
	e.routes = dense.Zeroed(e.routes, len(e.ir.Blocks))
	for _, b := range e.layout.Placed {
		r := &e.routes[b]
		r.inline = -1
		switch e.ir.Blocks[b].End.Kind {
		case machineir.Jump:
			r.inline = 0
		case machineir.Branch:
			r.inline = e.inlineEdge(b)
			e.moveEarly(edge{b, 1 - r.inline})
		}
		r.fallsOn = r.inline >= 0 && e.distance(edge{b, r.inline}) == 1
	}
	for i := len(e.layout.Placed) - 1; i >= 0; i-- {
		b := e.layout.Placed[i]
		for k := range int32(len(e.ir.Blocks[b].End.Edges)) {
			if x := (edge{b, k}); k != e.routes[b].inline && len(e.moves(x)) > 0 {
				e.placeBefore(x)
			}
		}
	}
}

func (e *Emitter) inlineEdge(b machineir.BlockID) int32 {
	yes, no := edge{b, 0}, edge{b, 1}
	switch {
	case e.distance(yes) == 1:
		return 0
	case e.distance(no) == 1:
		return 1
	case len(e.moves(yes)) > 0 && len(e.moves(no)) == 0:
		return 0
	case len(e.moves(no)) > 0 && len(e.moves(yes)) == 0:
		return 1
	case e.layout.Weight(e.target(yes)) < e.layout.Weight(e.target(no)) == (len(e.moves(yes)) == 0):
		return 0
	}
	return 1
}

// placeBefore puts a transition just before its target, where it needs no jump,
// unless that would add a jump to a path that is taken more often.
func (e *Emitter) placeBefore(x edge) {
	to := e.target(x)
	previous := e.layout.Placed[e.layout.Blocks[to].Place-1]
	hotBackEdge := e.layout.IsHeader(to) && e.layout.Flow.Dominates(to, x.block) && e.layout.Blocks[x.block].Share >= usualShare &&
		e.layout.Blocks[previous].Loop != e.layout.Blocks[to].Loop
	if r := &e.routes[to]; !r.hasBefore && (!e.routes[previous].fallsOn || hotBackEdge) {
		r.hasBefore, r.before, e.routes[previous].fallsOn = true, x, false
	}
}

// moveEarly has the moves of a branch's edge run ahead of the comparison, if the other edge needs no register that they write.
func (e *Emitter) moveEarly(x edge) {
	moves, code := e.moves(x), e.insts(e.code.Blocks[x.block].Span)
	if len(moves) == 0 || len(moves) > maxEarly || len(code) < 2 || !e.isLikely(x) {
		return
	}
	compare := &code[len(code)-2]
	if compare.Site != 0 || !compare.Op.Form().Is(asm.Compares) {
		return
	}
	needed := e.code.Edges[e.number(edge{x.block, 1 - x.index})].Needs | asm.None.Set()
	for _, r := range compare.In {
		needed |= r.Set()
	}
	for i := range moves {
		if needed.Has(moves[i].Dst) { // Stores and exchanges have none.
			return
		}
	}
	span := &e.code.Edges[e.number(x)].Span
	e.routes[x.block].early, *span = *span, lir.Span{}
}

// isLikely reports whether an edge neither leaves a loop nor turns cold.
func (e *Emitter) isLikely(x edge) bool {
	from, to := &e.layout.Blocks[x.block], e.target(x)
	return (from.Cold || !e.layout.Blocks[to].Cold) && (from.Loop == graph.None || e.layout.Flow.InLoop(from.Loop, to))
}
