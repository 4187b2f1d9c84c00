package core

import (
	"math"
	"slices"
	"text/scanner"

	"github.com/residua/residua/core/op"
)

// textVersion is the version of the text form, which a file states as "core 1".
const textVersion = 1

// Parse reads a program in Core text. It types every instruction, but leaves the
// rest to Check. An instruction without an explicit position gets its place in
// the text. A refusal is a *CompileError. Only MaxSourceSize bounds the program,
// so that any stored text opens; use ParseWithin for text from outside.
func Parse(filename string, src []byte) (*Program, error) {
	return ParseWithin(Limits{Size: math.MaxInt}, filename, src)
}

// ParseWithin is Parse under limits.
func ParseWithin(limits Limits, filename string, src []byte) (prog *Program, err error) {
	if len(src) > MaxSourceSize {
		return nil, errorAt(Position{File: filename}, &LimitError{"bytes of source", MaxSourceSize})
	}
	defer catchRefusal(&err)
	p := newParser()
	p.meter.Limits = limits
	p.init(filename, src)
	p.declarations()
	p.resolve()
	return p.prog, nil
}

// catchRefusal, when deferred, turns the lexer's panic into an error.
func catchRefusal(err *error) {
	switch refusal := recover().(type) {
	case nil:
	case *CompileError:
		*err = refusal
	default:
		panic(refusal)
	}
}

func newParser() *parser {
	return &parser{
		prog: new(Program), types: map[label]*namedType{}, places: map[Position]Pos{}, views: map[viewKey]*Type{},
		funcs: map[label]int{}, hosts: map[label]int{}, data: map[label]int{}, errors: map[label]int{}, strings: map[string]int{},
		externs: map[label]int{}, concretes: map[label]int{},
	}
}

// The parser works in two passes, so that names may be used before they are
// declared: the first reads declarations and syntax, and the second resolves names and infers types.
type parser struct {
	lexer
	prog *Program

	types                      map[label]*namedType
	funcs, hosts, data, errors map[label]int
	externs, concretes         map[label]int
	strings                    map[string]int // the objects behind string literals
	places                     map[Position]Pos
	views                      map[viewKey]*Type
	dataSize                   int64

	written []writtenType
	links   []pendingLink
	bodies  []*body
	pending []statement // of the block that is being read
}

type namedType struct {
	*Type
	define func(...Field) // of a record that has been used but not declared
}

// A writtenType is a type in the text that can be checked only when all records are known.
type writtenType struct {
	*Type
	at token
}

func (p *parser) declarations() {
	p.skipLines()
	if p.acceptWord("core") {
		if at := p.tok; p.number() != textVersion {
			p.failf(at, "this is version %v of Core text, and only version %d can be read", at, textVersion)
		}
		p.endLine()
	}
	for ; p.tok.kind != scanner.EOF; p.endLine() {
		p.grow(p.tok, 1)
		switch {
		case p.acceptWord("func"):
			p.function()
		case p.acceptWord("record"):
			p.record()
		case p.acceptWord("type"):
			name := p.name()
			p.expect('=')
			p.declareType(name, p.typ())
		case p.acceptWord("data"):
			p.object()
		case slices.ContainsFunc(hostWords[:], p.tok.is):
			p.host()
		case p.acceptWord("extern"):
			p.prog.Externs = append(p.prog.Externs, Extern{p.declare(p.externs, len(p.prog.Externs)), p.typ()})
		case p.acceptWord("concrete"):
			p.concrete()
		case p.acceptWord("error"):
			name := p.declare(p.errors, len(p.prog.Errors)+1)
			p.prog.Errors = append(p.prog.Errors, Sentinel{name, p.take(scanner.String, "the error's message").text})
		default:
			p.expected("func, record, type, data, host, method, apply, extern, concrete or error")
		}
	}
}

// hostWords holds the word that declares each kind of host function.
var hostWords = [...]string{Granted: "host", Method: "method", Apply: "apply"}

func (p *parser) host() {
	host := Host{Kind: HostKind(slices.IndexFunc(hostWords[:], p.next().is))}
	host.Name = p.declare(p.hosts, len(p.prog.Hosts))
	p.list('(', ')', func() { host.Params = append(host.Params, p.typ()) })
	host.Results = p.results()
	host.Keeps = p.acceptWord("keeps")
	p.prog.Hosts = append(p.prog.Hosts, host)
}

func (p *parser) concrete() {
	c := Concrete{Name: p.declare(p.concretes, len(p.prog.Concretes)), Type: p.typ()}
	if !p.acceptWord("in") {
		p.expected(`"in" and an interface`)
	}
	c.In = p.typ()
	p.prog.Concretes = append(p.prog.Concretes, c)
}

// declare reads a new name for an index, and returns it without its suffix.
func (p *parser) declare(names map[label]int, index int) string {
	name := p.name()
	if _, ok := names[name.label()]; ok {
		p.failf(name, "%v is declared twice", name)
	}
	names[name.label()] = index
	return name.text
}

func (p *parser) lookUp(names map[label]int, name token, what string) int {
	index, ok := names[name.label()]
	if !ok || name.kind != scanner.Ident {
		p.failf(name, "there is no %s %v", what, name)
	}
	return index
}

func (p *parser) resolve() {
	var types typeSet
	for _, t := range p.written {
		if t.pending {
			p.failf(t.at, "there is no type %v", t.at)
		}
	}
	for _, t := range p.written {
		if err := types.check(t.Type); err != nil {
			p.fail(t.at, err)
		}
	}
	p.resolveLinks()
	for _, b := range p.bodies {
		b.resolve()
	}
	p.written, p.links, p.bodies = nil, nil, nil
}

func (p *parser) results() (results []*Type) {
	if p.accept('-') {
		p.expect('>')
		for more := true; more; more = p.comma() {
			results = append(results, p.typ())
		}
	}
	return results
}

// predeclared returns the type that a word names in every program, or nil.
func predeclared(word string) *Type {
	types := [...]*Type{Int, Bool, I64, F64, U8, String, I8, I16, I32, U16, U32, U64, F32, Uint, Uintptr, Error}
	if i := slices.IndexFunc(types[:], func(t *Type) bool { return t.name == word || t.name == "" && t.kind.String() == word }); i >= 0 && word != "" {
		return types[i]
	} else if word == "unit" {
		return Unit
	}
	return nil
}

func isTypeWord(word string) bool {
	return predeclared(word) != nil || word == "span" || word == "sum" || word == "const"
}

func (p *parser) declareType(name token, t *Type) *namedType {
	if p.types[name.label()] != nil || name.suffix == "" && isTypeWord(name.text) {
		p.failf(name, "the type %v is declared twice, or after its use", name)
	}
	p.types[name.label()] = &namedType{Type: t}
	return p.types[name.label()]
}

// namedType returns the type of a name, taking one that it has not met for a record.
func (p *parser) namedType(name token) *namedType {
	t := p.types[name.label()]
	if t == nil {
		record, define := DeclareRecord(name.text)
		t = p.declareType(name, record)
		t.define, p.written = define, append(p.written, writtenType{record, name})
	}
	return t
}

func (p *parser) record() {
	name := p.name()
	t := p.namedType(name)
	if !t.pending || t.define == nil {
		p.failf(name, "the type %v is declared twice", name)
	}
	t.define(p.fields(false)...)
}

// fields reads the fields of a record, or the variants of a sum, whose type may be left out.
func (p *parser) fields(variants bool) (fields []Field) {
	p.list('{', '}', func() {
		field := Field{p.word(), Unit}
		if kind := p.tok.kind; !variants || kind != ',' && kind != '}' && kind != '\n' {
			field.Type = p.member()
		}
		fields = append(fields, field)
	})
	return fields
}

// member reads a type whose layout is needed at once.
func (p *parser) member() *Type {
	at := p.tok
	t := p.typ()
	if t.pending {
		p.failf(at, "the type %v must be declared before this, unless it is behind a view", at)
	}
	return t
}

func (p *parser) typ() *Type {
	p.descend()
	defer p.ascend()
	at := p.tok
	t := p.typeForm()
	if p.depth == 1 && !t.isPlain() {
		p.written = append(p.written, writtenType{t, at})
	}
	return t
}

func (p *parser) typeForm() *Type {
	switch {
	case p.accept('*'):
		return p.view(op.Ref)
	case p.accept('['):
		if p.accept(']') {
			return p.view(op.Slice)
		}
		n := p.number()
		p.expect(']')
		return ArrayOf(n, p.member())
	case p.acceptWord("span"):
		p.expect('[')
		t := p.view(op.Span)
		p.expect(']')
		return t
	case p.acceptWord("sum"):
		return SumOf(p.fields(true)...)
	case p.peek.kind == scanner.String && p.acceptWord("interface"):
		return InterfaceNamed(p.next().text)
	case p.peek.kind == scanner.String && p.acceptWord("opaque"):
		return OpaqueNamed(p.next().text)
	case p.tok.kind == '{':
		var members []*Type
		p.list('{', '}', func() { members = append(members, p.member()) })
		return TupleOf(members...)
	}
	name := p.take(scanner.Ident, "a type")
	if t := predeclared(name.text); t != nil && name.suffix == "" {
		return t
	}
	return p.namedType(name).Type
}

func (p *parser) view(k op.Kind) *Type {
	writable := !p.acceptWord("const")
	return p.share(ViewOf(k, p.typ(), writable))
}

type viewKey struct {
	kind     op.Kind
	elem     *Type
	writable bool
}

// share returns one Type for all equal views of an element, so that a long program does not have one for each value.
func (p *parser) share(t *Type) *Type {
	if !t.kind.IsView() {
		return t
	}
	key := viewKey{t.kind, t.elem, t.writable}
	if shared := p.views[key]; shared != nil {
		return shared
	}
	p.views[key] = t
	return t
}

// position reads an explicit position with its inline chain, if there is one, and else gives that of the token.
func (p *parser) position(at token, function string) Pos {
	if p.tok.kind != '@' {
		return p.prog.Positions.Add(Position{File: p.file, Line: int(at.line), Col: int(at.col), Func: function})
	}
	var chain []Position
	for p.accept('@') && !p.accept('-') {
		place := Position{File: p.take(scanner.String, "a file name").text, Func: function}
		if p.accept(':') {
			place.Line = p.number()
			if p.accept(':') {
				place.Col = p.number()
			}
		}
		if p.acceptWord("in") {
			place.Func = p.word()
		}
		chain = append(chain, place)
	}
	var pos Pos
	for _, place := range slices.Backward(chain) {
		place.Caller = pos
		if p.places[place] == 0 {
			p.places[place] = p.prog.Positions.Add(place)
		}
		pos = p.places[place]
	}
	return pos
}
