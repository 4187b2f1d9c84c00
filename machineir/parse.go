package machineir

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/scanner"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// ParseError is a fault in Machine IR text.
type ParseError struct {
	Line, Col int
	Msg       string
}

func (e *ParseError) Error() string { return fmt.Sprintf("%d:%d: %s", e.Line, e.Col, e.Msg) }

// maxNumber bounds the numbers of values and blocks in text, as each reserves room up to it.
const maxNumber = 1 << 20

// Parse reads the text that String writes, keeping its numbering. It does not check the program.
func Parse(src []byte) (*Program, error) {
	r := &parser{p: new(Program)}
	r.s.Init(bytes.NewReader(src))
	r.s.Whitespace = 1<<'\t' | 1<<'\r' | 1<<' '
	r.s.Error = func(_ *scanner.Scanner, msg string) { r.fail("%s", msg) }
	for r.next(); r.token != scanner.EOF; {
		if !r.accept('\n') {
			r.line()
		}
	}
	if r.err != nil {
		return nil, r.err
	}
	r.finishFunc()
	return r.p, nil
}

// After the first error a parser sees only the end of its input, so every loop ends.
type parser struct {
	s     scanner.Scanner
	token rune
	err   error

	p        *Program
	f        *Func
	block    BlockID
	nameless []Instr // instructions that define nothing, numbered when the function ends
}

func (r *parser) fail(format string, args ...any) {
	if r.err == nil {
		r.err = &ParseError{r.s.Line, r.s.Column, fmt.Sprintf(format, args...)}
	}
	r.token = scanner.EOF
}

func (r *parser) next() {
	r.token = r.s.Scan()
	if r.err != nil {
		r.token = scanner.EOF
	}
}

func (r *parser) accept(token rune) bool {
	found := r.token == token
	if found {
		r.next()
	}
	return found
}

func (r *parser) expect(token rune) string {
	text := r.s.TokenText()
	if !r.accept(token) {
		r.fail("expected %s, found %q", scanner.TokenString(token), text)
	}
	return text
}

// oneOf reads a word and returns which of count names it is.
func oneOf[K ~uint8](r *parser, what string, count int, name func(K) string) K {
	word := r.s.TokenText()
	for k := range count {
		if name(K(k)) == word {
			r.expect(scanner.Ident)
			return K(k)
		}
	}
	r.fail("%q is not %s", word, what)
	return 0
}

func (r *parser) keyword(word string) { oneOf(r, word, 1, func(uint8) string { return word }) }

func (r *parser) integer() int64 {
	negative := r.accept('-')
	n, err := strconv.ParseUint(r.expect(scanner.Int), 0, 64)
	if err != nil {
		r.fail("the number does not fit 64 bits")
	}
	if negative {
		n = -n
	}
	return int64(n)
}

func (r *parser) text() string {
	s, _ := strconv.Unquote(r.expect(scanner.String)) // The scanner reports a bad literal.
	return s
}

// numbered reports whether the next word is a prefix and a number, such as v12, and returns the number.
func (r *parser) numbered(prefix string) (int, bool) {
	digits, ok := strings.CutPrefix(r.s.TokenText(), prefix)
	n, err := strconv.Atoi(digits)
	return n, r.token == scanner.Ident && ok && err == nil
}

func (r *parser) number(prefix string) int {
	n, ok := r.numbered(prefix)
	if !ok || n > maxNumber {
		r.fail("expected %s and a number up to %d", prefix, maxNumber)
		return 0
	}
	r.next()
	return n
}

func (r *parser) values() (values []Value) {
	for _, more := r.numbered("v"); more; more = r.accept(',') {
		values = append(values, Value(r.number("v")))
	}
	return values
}

func (r *parser) valueType() Type { return oneOf(r, "a type", 256, Type.String) }
func (r *parser) cond() Cond      { return oneOf(r, "a relation", int(numConds), Cond.String) }

func (r *parser) line() {
	_, isLabel := r.numbered("b")
	switch word := r.s.TokenText(); {
	case slices.Contains([]string{"transfer", "segment", "trap", "service", "managed", "type", "batch", "shape", "bytes", "func"}, word):
		r.next()
		r.declaration(word)
	case r.f == nil:
		r.fail("expected a declaration, found %q", word)
	case word == "frame":
		r.next()
		slot := Slot{Size: r.integer()}
		if r.accept('#') {
			slot.Type = 1 + int(r.integer())
		}
		r.f.Slots = append(r.f.Slots, slot)
	case isLabel:
		r.label()
	case len(r.f.Blocks) == 0:
		r.fail("expected a block's label")
	case slices.Contains(endNames[:], word):
		r.end()
	default:
		r.instr()
	}
	if r.token != scanner.EOF {
		r.expect('\n')
	}
}

func (r *parser) declaration(word string) {
	switch p := r.p; word {
	case "transfer":
		p.Transfer = int(r.integer())
	case "segment":
		p.Data.Bytes = r.hex()
		for r.token == scanner.Int {
			p.Data.Addresses = append(p.Data.Addresses, r.integer())
		}
	case "trap":
		p.Traps = append(p.Traps, r.trap())
	case "service":
		e := ExitCall{Kind: oneOf(r, "a service", len(exitNames), func(k ExitKind) string { return exitNames[k] })}
		e.Index = int(r.integer())
		if e.Kind == DeoptExit {
			e.Block, e.Instr = core.BlockID(r.integer()), int(r.integer())
		}
		if e.Kind == HeapExit {
			e.Service, e.Other = Service(r.integer()), int(r.integer())
		}
		p.Exits = append(p.Exits, e)
	case "managed":
		p.Managed, p.RootSlack = true, int(r.integer())
	case "type":
		p.Types = append(p.Types, r.layout(0))
	case "batch":
		batch := Batch{Type: int(r.integer())}
		if r.token == scanner.Ident {
			r.keyword("single")
			batch.Single = true
		}
		p.Batches = append(p.Batches, batch)
	case "shape":
		s := Shape{Elem: r.integer()}
		s.Count = int(oneOf(r, "a count", len(countNames), func(k uint8) string { return countNames[k] }))
		p.Shapes = append(p.Shapes, s)
	case "bytes":
		p.Patterns = append(p.Patterns, string(r.hex()))
	case "func":
		r.finishFunc()
		r.f = NewFunc(r.text(), 0)
		for r.token == scanner.Ident {
			r.f.Results = append(r.f.Results, r.valueType())
		}
		p.Funcs = append(p.Funcs, r.f)
	}
}

func (r *parser) hex() []byte {
	bytes, err := hex.DecodeString(r.text())
	if err != nil {
		r.fail("%v", err)
	}
	return bytes
}

func (r *parser) trap() Trap {
	t := Trap{Fault: oneOf(r, "a fault", 256, op.Fault.String)}
	if r.accept('.') {
		t.Bounds.Form = oneOf(r, "a form of bounds check", int(core.NumBoundsForms), core.BoundsForm.String)
		t.Bounds.Signed = t.Bounds.Form != core.NoBounds && r.accept('.')
	}
	if t.Bounds.Signed {
		r.keyword("signed")
	}
	if r.token == scanner.String {
		t.Format = r.text()
	}
	for r.token == scanner.Ident {
		switch k := oneOf(r, "a kind", 256, op.Kind.String); {
		case k.IsScalar():
			t.Args = append(t.Args, core.Scalar(k))
		case k == op.String:
			t.Args = append(t.Args, core.String)
		default:
			r.fail("a message cannot hold a %v", k)
		}
	}
	return t
}

func (r *parser) label() {
	r.block = BlockID(r.number("b"))
	for len(r.f.Blocks) <= int(r.block) {
		r.f.NewBlock()
	}
	b := &r.f.Blocks[r.block]
	if r.accept('(') {
		for more := true; more; more = r.accept(',') {
			v, t, shape := r.definition()
			r.f.Instrs[v] = Instr{Op: Param, Type: t, Shape: shape, Block: r.block}
			b.Params = append(b.Params, v)
		}
		r.expect(')')
	}
	b.Cold = r.s.TokenText() == "cold"
	if b.Cold {
		r.next()
	}
	r.expect(':')
}

func (r *parser) definition() (Value, Type, ShapeID) {
	v := r.number("v")
	if missing := v + 1 - len(r.f.Instrs); missing > 0 {
		r.f.Instrs = append(r.f.Instrs, make([]Instr, missing)...)
	}
	if v == 0 || r.f.Instrs[v].Op != Nop {
		r.fail("v%d cannot be defined here: the number is taken", v)
	}
	r.expect(':')
	t, shape := r.valueType(), NoShape
	if r.accept('(') {
		i := r.integer()
		if !within(i, r.p.Shapes) || i >= int64(^NoShape) {
			r.fail("there is no shape %d", i)
		}
		shape = ShapeID(i + 1)
		r.expect(')')
	}
	return Value(v), t, shape
}

func (r *parser) view() View {
	for _, kind := range []ViewKind{SlotView, ParamView} {
		if _, found := r.numbered(viewNames[kind]); found {
			return NewView(kind, r.number(viewNames[kind]))
		}
	}
	r.keyword(viewNames[DataView])
	return NewView(DataView, 0)
}

func (r *parser) instr() {
	v, in := NoValue, Instr{Block: r.block}
	if _, named := r.numbered("v"); named {
		v, in.Type, in.Shape = r.definition()
		r.expect('=')
	}
	in.Op = oneOf(r, "an op", int(numOps), Op.String)
	if in.Op.Is(HasCond) {
		r.expect('.')
		in.Cond = r.cond()
	}
	if r.accept('.') {
		in.Memory = oneOf(r, "a class of memory", len(memoryNames), func(m Memory) string { return memoryNames[m] })
	}
	in.Args = r.values()
	if r.accept('#') {
		in.Imm = r.integer()
	}
	if r.accept('@') {
		in.View = r.view()
	}
	if v == NoValue {
		r.nameless = append(r.nameless, in)
		v = Value(-len(r.nameless))
	} else {
		r.f.Instrs[v] = in
	}
	r.f.Blocks[r.block].Code = append(r.f.Blocks[r.block].Code, v)
}

func (r *parser) end() {
	end := End{Kind: oneOf(r, "an end", len(endNames), func(k EndKind) string { return endNames[k] })}
	if r.accept('.') {
		end.Cond = r.cond()
	}
	end.Args = r.values()
	if r.accept('#') {
		end.Imm = r.integer()
	}
	if r.accept('[') {
		for more := true; more; more = r.accept(',') {
			end.Cases = append(end.Cases, r.integer())
		}
		r.expect(']')
	}
	if r.accept('-') {
		r.expect('>')
		for more := true; more; more = r.accept(',') {
			end.Edges = append(end.Edges, r.edge())
		}
	}
	r.f.Blocks[r.block].End = end
}

func (r *parser) edge() Edge {
	e := Edge{To: BlockID(r.number("b"))}
	if r.accept('(') {
		e.Args = r.values()
		r.expect(')')
	}
	if r.accept('*') {
		e.Count = uint32(r.integer())
	}
	return e
}

func (r *parser) finishFunc() {
	if r.f == nil {
		return
	}
	for _, b := range r.f.Blocks {
		for i, v := range b.Code {
			if v < 0 {
				b.Code[i] = Value(len(r.f.Instrs)) - v - 1
			}
		}
	}
	r.f.Instrs, r.nameless = append(r.f.Instrs, r.nameless...), nil
}
