package interp

import (
	"slices"

	"github.com/residua/residua/core"
)

// A transfer is one of a set of moves that happen all at once.
type transfer struct {
	to, from register
	fresh    bool // whether the last instruction computed from, for this move alone
}

// isFresh reports whether the last instruction computed v for a single use.
func (t *translator) isFresh(v core.Value) bool { return t.fresh == v && t.values[v].uses == 1 }

// plan adds the moves of a value to the registers that start at to.
func (t *translator) plan(to register, v core.Value) {
	for word := range t.width(v) {
		if from := t.reg(v) + word; from != to+word {
			t.moves = append(t.moves, transfer{to + word, from, t.isFresh(v)})
		}
	}
}

// assign moves values to the registers that start at to.
func (t *translator) assign(to register, values []core.Value) {
	t.moves = t.moves[:0]
	for _, v := range values {
		t.plan(to, v)
		to += t.width(v)
	}
	t.shuffle()
}

// shuffle emits the planned moves, each once no other still reads its target.
// What is left over then is cycles, which go round by way of a temporary.
func (t *translator) shuffle() {
	for _, m := range t.moves {
		if short := int(max(m.to, m.from)) + 1 - len(t.registers); short > 0 {
			t.registers = append(t.registers, make([]pending, short)...)
		}
		t.registers[m.from].readers++
		t.registers[m.to].source = m.from
	}
	if i := slices.IndexFunc(t.moves, func(m transfer) bool { return m.fresh }); i >= 0 && t.registers[t.moves[i].to].readers == 0 {
		m := t.moves[i]
		t.instrs[t.pc()-1].a, t.registers[m.to], t.registers[m.from] = m.to, pending{}, pending{}
	}
	for _, m := range t.moves {
		t.unwind(m.to)
	}
	for _, m := range t.moves {
		if to := &t.registers[m.to]; to.source != returnWord {
			t.emit(instr{code: move, a: t.temps, b: m.from})
			to.source = returnWord
			t.registers[m.from].readers--
			t.unwind(m.from)
			t.emit(instr{code: move, a: m.to, b: t.temps})
		}
	}
	t.fresh = -1
}

// pending is a register's part in the moves still to be emitted. No move reads returnWord, so it means no source.
type pending struct {
	source  register
	readers int32
}

// unwind emits the move into a register that nothing reads any more, and those that this frees.
func (t *translator) unwind(to register) {
	for t.registers[to].source != returnWord && t.registers[to].readers == 0 {
		from := t.registers[to].source
		t.emit(instr{code: move, a: to, b: from})
		t.registers[to].source = returnWord
		t.registers[from].readers--
		to = from
	}
}
