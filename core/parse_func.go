package core

import (
	"math"
	"slices"
	"text/scanner"

	"github.com/residua/residua/core/op"
)

// A body is a function whose syntax has been read. Its values and blocks exist, but its instructions are still statements.
type body struct {
	*parser
	f      *Func
	values map[label]int
	labels map[label]int
	blocks []*blockSyntax
}

type blockSyntax struct {
	keys   []token
	instrs []statement
	end    statement
}

// A statement is an instruction or transfer with its names unresolved.
type statement struct {
	Instr
	at       token
	operands []token
	imm      token // a callee, object, member or constant
	cases    []token
	edges    []edgeSyntax
}

type edgeSyntax struct {
	to       token
	operands []token
}

func (p *parser) function() {
	at := p.tok
	b := p.header(at, p.declare(p.funcs, len(p.prog.Funcs)))
	p.prog.Funcs = append(p.prog.Funcs, b.f)
	b.lines()
}

// header reads what follows a function's name, up to its body.
func (p *parser) header(at token, name string) *body {
	f := &Func{Name: name, InferEffects: true}
	b := &body{parser: p, f: f, values: map[label]int{}, labels: map[label]int{}}
	b.newBlock()
	b.params()
	f.ParamNames, f.Results = slices.Clone(f.Names), p.results()
	if p.acceptWord("effects") {
		f.InferEffects = false
		p.list('(', ')', func() { f.Effects |= p.effect() })
	}
	f.Pos = p.position(at, f.Name)
	return b
}

// lines reads the body, and leaves it to be resolved.
func (b *body) lines() {
	b.bodies = append(b.bodies, b)
	b.expect('{')
	for b.skipLines(); b.tok.kind != '}'; b.skipLines() {
		b.statement = 1
		b.grow(b.tok, 1)
		b.line()
	}
	b.statement = 0
	b.needEnd()
	b.next()
}

func (p *parser) effect() op.Effects {
	name := p.name()
	for bit := range effectBits {
		if name.is(effectName(bit)) {
			return bit.Effect()
		}
	}
	p.failf(name, "there is no effect %v", name)
	return 0
}

func (b *body) newBlock() {
	b.f.NewBlock()
	b.blocks = append(b.blocks, new(blockSyntax))
}

func (b *body) last() (*Block, *blockSyntax) {
	return &b.f.Blocks[len(b.blocks)-1], b.blocks[len(b.blocks)-1]
}

func (b *body) needEnd() {
	if block, _ := b.last(); block.End.Kind == Unfinished {
		b.expected("a jump, return or other transfer to end the block")
	}
}

// newValue reads the name of a value, whose type is still to come.
func (b *body) newValue() Value {
	if b.tok.suffix == "" && isLiteralWord(b.tok.text) {
		b.expected("a name")
	}
	b.f.Names = push(b.f.Names, b.declare(b.values, len(b.f.Types)))
	return b.f.NewValue(nil)
}

func (b *body) params() {
	block, _ := b.last()
	b.list('(', ')', func() {
		v := b.newValue()
		b.f.Types[v], block.Params = b.typ(), append(block.Params, v)
	})
}

func (b *body) line() {
	block, syntax := b.last()
	if b.tok.kind != scanner.Ident {
		b.expected(`an instruction, a label or "}"`)
	}
	if block.End.Kind != Unfinished {
		if b.peek.kind != ':' && b.peek.kind != '(' {
			b.expected("a label, since the block has ended")
		}
		b.declare(b.labels, len(b.blocks))
		b.newBlock()
		if b.tok.kind == '(' {
			b.params()
		}
		b.expect(':')
		return
	}
	s := statement{at: b.tok}
	if kind := b.peek.kind; kind == '=' || kind == ',' || kind == ':' || kind == '(' {
		s.Results = b.definitions()
	}
	word := b.name()
	switch kind := slices.IndexFunc(endNames[:], word.is); {
	case word.is("key") && s.Results == nil:
		b.key(block, syntax)
	case kind > 0 && s.Results == nil:
		block.End.Kind = EndKind(kind)
		b.transfer(&block.End, &s)
		block.End.Pos, syntax.end = b.position(s.at, b.f.Name), s
		syntax.instrs, b.pending = slices.Clone(b.pending), b.pending[:0]
	default:
		b.instruction(word, &s)
		s.Pos = b.position(s.at, b.f.Name)
		b.pending = push(b.pending, s)
	}
	b.endLine()
}

// definitions reads the results of an instruction, up to its "=".
func (b *body) definitions() (results []Value) {
	for more := true; more; more = b.comma() {
		at, isLabel := b.tok, b.peek.kind == '('
		v := b.newValue()
		typed := b.accept(':')
		if isLabel || typed && b.tok.kind == '\n' {
			b.failf(at, "the block before %v must end in a jump, return or other transfer", at)
		} else if typed {
			b.f.Types[v] = b.typ()
		}
		results = append(results, v)
	}
	b.expect('=')
	return results
}

func (b *body) key(block *Block, syntax *blockSyntax) {
	value := b.name()
	key := Key{Name: value.text}
	if b.tok.kind == '[' {
		b.list('[', ']', func() { key.Path = append(key.Path, b.number()) })
	}
	if b.acceptWord("as") {
		key.Name = b.word()
	}
	block.Keys, syntax.keys = append(block.Keys, key), append(syntax.keys, value)
}

// operands reads values up to the end of the statement.
func (b *body) operands() (list []token) {
	kind := b.tok.kind
	for more := kind != '\n' && kind != '@' && kind != '}'; more; more = b.comma() {
		list = append(list, b.operand())
	}
	return list
}

func (b *body) arguments() (list []token) {
	b.list('(', ')', func() { list = append(list, b.operand()) })
	return list
}

// isCall reports whether an op is written with its immediate as a callee.
func isCall(o op.Op) bool { return o == op.Call || o == op.CallHost || o == op.CallMath }

func (b *body) instruction(word token, s *statement) {
	s.Op = op.Named(word.text)
	if s.Op == op.None || word.suffix != "" {
		b.failf(word, "there is no operation %v", word)
	}
	if isCall(s.Op) {
		s.imm = b.name()
		s.operands = b.arguments()
		return
	}
	s.operands = b.operands()
	if s.Op.Info().HasImm {
		n := len(s.operands) - 1
		if n < 0 {
			b.expected("a value")
		}
		s.operands, s.imm = s.operands[:n], s.operands[n]
	}
}

func (b *body) transfer(end *End, s *statement) {
	switch end.Kind {
	case Jump:
		b.edge(end, s)
	case Return:
		s.operands = b.operands()
	case TailCall:
		s.imm = b.name()
		s.operands = b.arguments()
	case Raise:
		name := b.name()
		end.Fault = op.FaultNamed(name.text)
		if end.Fault == op.NoFault {
			b.failf(name, "there is no fault %v", name)
		}
		if b.tok.kind == scanner.String {
			end.Format = b.next().text
			if b.comma() {
				s.operands = b.operands()
			}
		}
	default:
		s.operands = []token{b.operand()}
		b.targets(end, s)
	}
}

func (b *body) targets(end *End, s *statement) {
	for b.comma() {
		if end.Kind == Switch {
			if b.acceptWord("default") {
				b.expect(':')
				b.edge(end, s)
				return
			}
			s.cases = append(s.cases, b.operand())
			b.expect(':')
		}
		b.edge(end, s)
	}
	if end.Kind == Switch {
		b.expected("a default")
	}
}

func (b *body) edge(end *End, s *statement) {
	syntax, edge := edgeSyntax{to: b.name()}, Edge{}
	if b.tok.kind == '(' {
		syntax.operands = b.arguments()
	}
	if b.acceptWord("count") {
		edge.Count = uint32(min(uint64(b.sizedNumber(64)), math.MaxUint32))
	}
	s.edges, end.Edges = append(s.edges, syntax), append(end.Edges, edge)
}
