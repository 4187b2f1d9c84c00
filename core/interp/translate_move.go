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
			t.moves.list = append(t.moves.list, transfer{to + word, from, t.isFresh(v)})
		}
	}
}

// assign moves values to the registers that start at to.
func (t *translator) assign(to register, values []core.Value) {
	for _, v := range values {
		t.plan(to, v)
		to += t.width(v)
	}
	t.moves.emit(&t.assembler, t.temps)
}

// A parallelMove puts transfers in an order in which they can be made one at a time.
type parallelMove struct {
	list      []transfer
	registers []pending
}

// emit emits and forgets the moves, each once no other still reads its target.
// What is left over then is cycles, which go round by way of a temporary.
func (p *parallelMove) emit(out *assembler, temp register) {
	for _, m := range p.list {
		if short := int(max(m.to, m.from)) + 1 - len(p.registers); short > 0 {
			p.registers = append(p.registers, make([]pending, short)...)
		}
		p.registers[m.from].readers++
		p.registers[m.to].source = m.from
	}
	if i := slices.IndexFunc(p.list, func(m transfer) bool { return m.fresh }); i >= 0 && p.registers[p.list[i].to].readers == 0 {
		m := p.list[i]
		out.instrs[out.pc()-1].a, p.registers[m.to], p.registers[m.from] = m.to, pending{}, pending{}
	}
	for _, m := range p.list {
		p.unwind(out, m.to)
	}
	for _, m := range p.list {
		if to := &p.registers[m.to]; to.source != returnWord {
			out.emit(instr{code: move, a: temp, b: m.from})
			to.source = returnWord
			p.registers[m.from].readers--
			p.unwind(out, m.from)
			out.emit(instr{code: move, a: m.to, b: temp})
		}
	}
	p.list, out.fresh = p.list[:0], -1
}

// pending is a register's part in the moves still to be emitted. No move reads returnWord, so it means no source.
type pending struct {
	source  register
	readers int32
}

// unwind emits the move into a register that nothing reads any more, and those that this frees.
func (p *parallelMove) unwind(out *assembler, to register) {
	for p.registers[to].source != returnWord && p.registers[to].readers == 0 {
		from := p.registers[to].source
		out.emit(instr{code: move, a: to, b: from})
		p.registers[to].source = returnWord
		p.registers[from].readers--
		to = from
	}
}
