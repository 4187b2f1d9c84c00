package tiering

import (
	"math/rand/v2"

	"github.com/residua/residua/gates/tiering/internal/boxes"
)

// The constants of every guest. Each run has its own, since a guest may change an Int.
const (
	zero, one, five, half, textA, textB, rounds, numConstants = 0, 1, 2, 3, 4, 5, 6, 7
	numFuncs                                                  = 3
	counters                                                  = 2 // the last locals of a function, which count its loops
)

func constants(n int) []boxes.Value {
	return []boxes.Value{&boxes.Int{}, &boxes.Int{N: 1}, &boxes.Int{N: 5}, boxes.Float(0.5), boxes.Text("a"), boxes.Text("b"), &boxes.Int{N: n}}
}

// A guestWriter writes a random function. Each guest leaves out some operations, so that many have loops that call no Go.
type guestWriter struct {
	*rand.Rand
	omits uint32
	code  []boxes.Instr
	loops int
}

func randomGuest(seed uint64) [][]boxes.Instr {
	r := rand.New(rand.NewPCG(seed, 0))
	omits := r.Uint32() | r.Uint32()&r.Uint32()
	funcs := make([][]boxes.Instr, numFuncs)
	for i := range funcs {
		w := guestWriter{Rand: r, omits: omits}
		if i == 0 {
			w.loop(rounds, 2)
		} else {
			w.statements(1)
		}
		w.expression(1)
		w.emit(boxes.Return, 0)
		funcs[i] = w.code
	}
	return funcs
}

func (w *guestWriter) emit(op boxes.Op, arg int) int {
	w.code = append(w.code, boxes.Instr{Op: op, Arg: arg})
	return len(w.code) - 1
}

// choose returns one of the operations that the guest has, or else the first.
func (w *guestWriter) choose(ops ...boxes.Op) boxes.Op {
	if op := ops[w.IntN(len(ops))]; op <= boxes.Add || op == boxes.JumpUnless || w.omits>>op&1 == 0 {
		return op
	}
	return ops[0]
}

func (w *guestWriter) variable() int { return w.IntN(boxes.Locals - counters) }

func (w *guestWriter) expression(depth int) {
	op := w.choose(boxes.Local, boxes.Local, boxes.Local, boxes.Const, boxes.Global, boxes.Above, boxes.NewTable, boxes.LocalAt, boxes.GlobalAt)
	if depth > 0 && w.IntN(4) > 0 {
		op = w.choose(boxes.Add, boxes.Add, boxes.Add, boxes.Mod, boxes.Mod, boxes.Same, boxes.Bump, boxes.Pair, boxes.Index, boxes.Field, boxes.Follow, boxes.Call)
		w.expression(depth - 1)
	}
	arg := 0
	switch op {
	case boxes.Add, boxes.Same, boxes.Pair, boxes.Index:
		w.expression(depth - 1)
	case boxes.Local:
		arg = w.IntN(boxes.Locals)
	case boxes.LocalAt:
		arg = w.variable()
	case boxes.Const:
		arg = w.IntN(numConstants)
	case boxes.Global, boxes.GlobalAt, boxes.Above:
		arg = w.IntN(boxes.Globals)
	case boxes.Mod:
		arg = w.IntN(40)
	case boxes.Field:
		arg = textA + w.IntN(2)
	case boxes.Call:
		arg = 1 + w.IntN(numFuncs-1)
	}
	w.emit(op, arg)
}

func (w *guestWriter) statements(depth int) {
	for range 1 + w.IntN(4) {
		op := w.choose(boxes.SetLocal, boxes.SetLocal, boxes.SetGlobal, boxes.Pop, boxes.SetIndex, boxes.SetField, boxes.Assign, boxes.Observe, boxes.JumpUnless, boxes.JumpUnless, boxes.Jump)
		switch {
		case op == boxes.Observe:
			w.emit(op, 0)
		case op == boxes.JumpUnless && depth > 0:
			w.conditional(depth - 1)
		case op == boxes.Jump && depth > 0 && w.loops < counters:
			w.loop(five, depth-1)
		case op == boxes.SetIndex, op == boxes.SetField, op == boxes.Assign:
			w.expression(0)
			if op == boxes.SetIndex {
				w.expression(1)
			}
			w.expression(2)
			w.emit(op, textA+w.IntN(2))
		default:
			w.expression(2)
			w.emit(w.choose(boxes.SetLocal, boxes.SetLocal, boxes.SetGlobal, boxes.Pop), w.variable())
		}
	}
}

func (w *guestWriter) conditional(depth int) {
	w.expression(1)
	if w.IntN(2) == 0 {
		w.emit(boxes.Mod, 2+w.IntN(9))
	}
	w.expression(0)
	test := w.emit(boxes.JumpUnless, 0)
	w.statements(depth)
	skip := w.emit(boxes.Jump, 0)
	w.code[test].Arg = len(w.code)
	if w.IntN(2) == 0 {
		w.statements(depth)
	}
	w.code[skip].Arg = len(w.code)
}

// loop writes a loop that counts up to a constant.
func (w *guestWriter) loop(limit, depth int) {
	w.loops++
	counter := boxes.Locals - w.loops
	w.emit(boxes.Const, zero)
	w.emit(boxes.SetLocal, counter)
	header := w.emit(boxes.Local, counter)
	w.emit(boxes.Const, limit)
	test := w.emit(boxes.JumpUnless, 0)
	w.statements(depth)
	w.emit(boxes.Local, counter)
	w.emit(boxes.Const, one)
	w.emit(boxes.Add, 0)
	w.emit(boxes.SetLocal, counter)
	w.emit(boxes.Jump, header)
	w.code[test].Arg = len(w.code)
	w.loops--
}
