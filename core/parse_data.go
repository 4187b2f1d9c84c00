package core

import (
	"encoding/binary"
	"text/scanner"

	"github.com/residua/residua/core/op"
)

// A pendingLink is a link whose target is a name, or a string literal, that is yet to be resolved.
type pendingLink struct {
	object, link int
	target       token
}

// object reads a declaration of constant data.
func (p *parser) object() {
	p.declare(p.data, len(p.prog.Data))
	at := p.tok
	t := p.member()
	if t.sums {
		p.failf(at, "%v cannot be in memory, since it holds a sum", t)
	}
	d := p.newObject(at, t)
	if p.accept('=') {
		p.constant(d, t, 0)
	}
}

func (p *parser) newObject(at token, t *Type) *Data {
	p.dataSize += t.size
	if p.dataSize > MaxDataSize {
		p.fail(at, errDataSize())
	}
	p.grow(at, 1)
	p.prog.Data = append(p.prog.Data, Data{Type: t, Bytes: make([]byte, t.size)})
	return &p.prog.Data[len(p.prog.Data)-1]
}

// stringObject returns the index of the object behind a string literal.
func (p *parser) stringObject(s token) int {
	index, ok := p.strings[s.text]
	if !ok {
		index = len(p.prog.Data)
		p.strings[s.text] = index
		copy(p.newObject(s, ArrayOf(len(s.text), U8)).Bytes, s.text)
	}
	return index
}

// constant reads a value of type t into the last object. Members that are left off the end stay zero.
func (p *parser) constant(d *Data, t *Type, offset int64) {
	p.descend()
	defer p.ascend()
	switch {
	case t.kind.IsScalar():
		var word [8]byte
		binary.LittleEndian.PutUint64(word[:], p.scalar(p.operand(), t))
		copy(d.Bytes[offset:], word[:t.size])
	case t.kind.IsView():
		p.constantView(d, t, offset)
	case t.kind.IsNilable():
		if !p.acceptWord("nil") {
			p.expected("nil")
		}
	case p.tok.kind == scanner.String && t.kind == op.Array && t.elem.kind == op.U8:
		if len(p.tok.text) > t.count {
			p.failf(p.tok, "%d bytes do not fit %v", len(p.tok.text), t)
		}
		copy(d.Bytes[offset:], p.next().text)
	default:
		i := 0
		p.list('{', '}', func() {
			if i == t.NumFields() {
				p.failf(p.tok, "%v has only %s", t, plural(i, "member"))
			}
			p.constant(d, t.Field(i).Type, offset+t.Offset(i))
			i++
		})
	}
}

func (p *parser) scalar(literal token, t *Type) uint64 {
	bits, ok := parseScalar(t.kind, literal.text)
	if !ok || literal.kind != scanner.Int {
		p.failf(literal, "%v is not a constant of type %v", literal, t)
	}
	return bits
}

// constantView reads nil, a string, or &object+offset:length:capacity.
func (p *parser) constantView(d *Data, t *Type, offset int64) {
	if p.acceptWord("nil") {
		return
	}
	link, target, size := Link{Offset: offset}, p.tok, len(p.tok.text)
	isString := t.isSequence() && t.elem.kind == op.U8 && p.accept(scanner.String)
	if !isString {
		p.expect('&')
		target = p.name()
		if p.accept('+') {
			link.Addend = p.sizedNumber(64)
		}
	}
	for word := 1; word < t.words; word++ {
		if !isString && (word == 1 || p.tok.kind == ':') {
			p.expect(':')
			size = p.number()
		}
		binary.LittleEndian.PutUint64(d.Bytes[offset+8*int64(word):], uint64(size))
	}
	p.links = append(p.links, pendingLink{len(p.prog.Data) - 1, len(d.Links), target})
	d.Links = append(d.Links, link)
}

func (p *parser) resolveLinks() {
	for _, pending := range p.links {
		link := &p.prog.Data[pending.object].Links[pending.link]
		if pending.target.kind == scanner.String {
			link.Target = p.stringObject(pending.target)
		} else {
			link.Target = p.lookUp(p.data, pending.target, "constant data")
		}
	}
}
