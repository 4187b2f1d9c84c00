// Package emit lays out allocated code as fragments and encodes them into capsules.
//
// It works in three steps. Each function is encoded as pieces: runs of finished
// bytes that may end in one jump, whose target is a symbol. Then the sizes of the
// jumps and the padding are fixed for the whole program. Last, the pieces are
// written to the capsules with a fixup for each reference to a symbol.
package emit

import (
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target/capsule"
	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/dense"
	"github.com/residua/residua/x64target/internal/lir"
)

// A symbol stands for the start of a piece that may not exist yet. Symbol 0 is none.
type symbol int32

// The symbols that every program has. Those of the functions follow.
const (
	returnTerminal symbol = 1 + iota
	trapTerminal
	firstFunc
)

// A piece is a fragment in the making.
type piece struct {
	capsule.Fragment       // Size leaves out the jump until the sizes are fixed
	from             int32 // its bytes are Size of the encoder's, from here
	references       int32 // how many of the emitter's, taken in order, are its own

	target symbol // of the jump that ends it
	link   capsule.Link
	cond   asm.Cond
	short  bool

	// A Padding piece aligns what follows to align bytes, or else keeps the
	// pieces up to loopEnd in as few cache lines as it can.
	align   uint8
	loopEnd int32
	offset  int32 // in the executable image
	index   int32 // in the body capsule
}

// A reference is a 32-bit field within a piece.
type reference struct {
	link     capsule.Link
	at, base int32 // from the start of the piece
	target   symbol
}

// A table is a jump table, whose entries are a run of Emitter.cases.
type table struct {
	capsule.Fragment
	symbol symbol
	cases  lir.Span
}

// An Emitter builds the capsules of one program at a time, and keeps its buffers between them.
type Emitter struct {
	encoder    asm.Encoder
	pieces     []piece
	references []reference
	symbols    []int32 // the piece of each
	constants  []symbol
	tables     []table
	cases      []symbol

	function
}

// Begin starts a program of some number of functions.
func (e *Emitter) Begin(funcs int, avx bool) {
	e.encoder.Code, e.encoder.AVX = e.encoder.Code[:0], avx
	e.pieces, e.references, e.constants, e.tables, e.cases = e.pieces[:0], e.references[:0], e.constants[:0], e.tables[:0], e.cases[:0]
	e.symbols = dense.Zeroed(e.symbols, int(firstFunc)+funcs)
	e.open(capsule.Fragment{Kind: capsule.EntryTerminal})
}

// Finish adds the terminals and the data, and fills in the capsules of a set whose envelope is known.
func (e *Emitter) Finish(set *capsule.Set, pool *lir.Pool) {
	e.function.forget()
	e.bind(returnTerminal)
	e.open(capsule.Fragment{Kind: capsule.ReturnTerminal})
	e.bind(trapTerminal)
	e.open(capsule.Fragment{Kind: capsule.TrapTerminal})
	code := len(e.pieces)
	e.data(pool)
	e.fixSizes(set.Envelope)
	e.write(set, code)
}

// data adds the constants that are used, the largest first so that only one needs padding, and then the tables.
func (e *Emitter) data(pool *lir.Pool) {
	aligned := false
	align := func(size uint8) {
		if !aligned {
			e.open(capsule.Fragment{Kind: capsule.Padding}).align, aligned = size, true
		}
	}
	for size := uint8(64); size >= 4; size /= 2 {
		for i, s := range e.constants {
			if c := &pool.List[i]; s != 0 && c.Size == size {
				align(size)
				e.bind(s)
				e.open(capsule.Fragment{Kind: capsule.Constant})
				e.encoder.Code = append(e.encoder.Code, c.Bytes[:size]...)
			}
		}
	}
	for _, t := range e.tables {
		align(4)
		e.bind(t.symbol)
		e.open(t.Fragment)
		for _, target := range e.cases[t.cases.From:t.cases.To] {
			e.encoder.Code = append(e.encoder.Code, 0, 0, 0, 0)
			e.refer(capsule.Case, len(e.encoder.Code)-4, target).base = 0
		}
	}
	e.closePiece()
}

// newSymbols returns the first of n new symbols.
func (e *Emitter) newSymbols(n int) symbol {
	e.symbols = append(e.symbols, make([]int32, n)...)
	return symbol(len(e.symbols) - n)
}

// bind makes a symbol stand for the next piece.
func (e *Emitter) bind(s symbol) { e.symbols[s] = int32(len(e.pieces)) }

func (e *Emitter) last() *piece { return &e.pieces[len(e.pieces)-1] }

func (e *Emitter) closePiece() {
	if len(e.pieces) > 0 {
		e.last().Size = int32(len(e.encoder.Code)) - e.last().from
	}
}

// open starts a piece, which takes all that is encoded until the next.
func (e *Emitter) open(f capsule.Fragment) *piece {
	e.closePiece()
	dense.Reserve(&e.pieces, 1)
	e.pieces = append(e.pieces, piece{})
	p := e.last()
	p.Fragment, p.from = f, int32(len(e.encoder.Code))
	return p
}

// own starts a piece of the current function.
func (e *Emitter) own(kind capsule.Kind, b machineir.BlockID, index int32) {
	e.open(capsule.Fragment{Kind: kind, Func: e.index, Block: b, Index: index})
}

// refer notes a field of the instruction that was just encoded.
func (e *Emitter) refer(link capsule.Link, field int, target symbol) *reference {
	p := e.last()
	p.references++
	e.references = append(e.references, reference{link, int32(field) - p.from, int32(len(e.encoder.Code)) - p.from, target})
	return &e.references[len(e.references)-1]
}

// jump ends the current piece with a jump.
func (e *Emitter) jump(target symbol) {
	p := e.last()
	p.target, p.link, p.short, p.Stops = target, capsule.Jump, target >= e.labels, true
}

// branch ends the current piece with a conditional jump.
func (e *Emitter) branch(cond asm.Cond, target symbol) {
	p := e.last()
	p.target, p.link, p.short, p.cond = target, capsule.Branch, true, cond
}

func (e *Emitter) call(target symbol) {
	e.encoder.Call()
	e.refer(capsule.Call, len(e.encoder.Code)-4, target)
	e.last().Stops = target == trapTerminal
}

func (e *Emitter) constant(i int32) symbol {
	for int(i) >= len(e.constants) {
		e.constants = append(e.constants, 0)
	}
	if e.constants[i] == 0 {
		e.constants[i] = e.newSymbols(1)
	}
	return e.constants[i]
}
