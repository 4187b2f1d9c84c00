package core

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"

	"github.com/residua/residua/core/op"
)

// String returns the program in Core text, without positions. The program must
// be well typed, as one from Parse is, though Check need not accept it.
func (p *Program) String() string { return p.text(false) }

// StringWithPositions is String with the position and inline chain of every instruction.
func (p *Program) StringWithPositions() string { return p.text(true) }

func (p *Program) text(positions bool) string {
	w := printer{p: p, positions: positions, records: map[*Type]string{}, recordNames: namer{}, declared: map[*Type]bool{}}
	funcNames, hostNames, errorNames := namer{}, namer{}, namer{}
	for _, f := range p.Funcs {
		w.funcs = append(w.funcs, funcNames.label(f.Name, false))
	}
	for _, e := range p.Errors {
		w.errors = append(w.errors, errorNames.label(e.Name, isLiteralWord(e.Name)))
		w.printf("error %s %q\n", w.errors[len(w.errors)-1], e.Message)
	}
	for _, host := range p.Hosts {
		w.hosts = append(w.hosts, hostNames.label(host.Name, false))
		w.printf("%s %s(", hostWords[host.Kind], w.hosts[len(w.hosts)-1])
		w.types("", host.Params)
		w.print(")")
		w.types(" -> ", host.Results)
		if host.Keeps {
			w.print(" keeps")
		}
		w.print("\n")
	}
	w.symbols()
	for i, d := range p.Data {
		w.printf("data d%d %s = ", i, w.typeText(d.Type))
		w.constant(&d, d.Type, 0)
		w.print("\n")
	}
	if len(w.out) > 0 {
		w.out = slices.Insert(w.out, 0, '\n')
	}
	for i, f := range p.Funcs {
		w.function(w.funcs[i], f)
	}
	rest := w.out
	w.out = fmt.Appendf(nil, "core %d\n", textVersion)
	for i := 0; i < len(w.queue); i++ {
		if i == 0 {
			w.print("\n")
		}
		w.declareRecords(w.queue[i], true)
	}
	return string(append(w.out, rest...))
}

type printer struct {
	p         *Program
	positions bool
	out       []byte

	funcs, hosts, errors []string // labels
	externs, concretes   []string // labels
	records              map[*Type]string
	recordNames          namer
	queue                []*Type // the records, as they are met
	declared             map[*Type]bool

	f      *Func
	values []string
}

// A namer hands out distinct labels, counting the uses of each name.
type namer map[string]int

func (n namer) label(name string, reserved bool) string {
	n[name]++
	switch quoted := quoteName(name); {
	case name == "":
		return "%" + strconv.Itoa(n[name])
	case n[name] > 1 || reserved || quoted != name:
		return quoted + "%" + strconv.Itoa(n[name])
	}
	return name
}

func (w *printer) print(s string) { w.out = append(w.out, s...) }

func (w *printer) printf(format string, args ...any) { w.out = fmt.Appendf(w.out, format, args...) }

// symbols declares the externs and concrete types.
func (w *printer) symbols() {
	externNames, concreteNames := namer{}, namer{}
	for i, e := range w.p.Externs {
		w.externs = append(w.externs, externNames.label(e.Name, isLiteralWord(e.Name)))
		w.printf("extern %s %s\n", w.externs[i], w.typeText(e.Type))
	}
	for i, c := range w.p.Concretes {
		w.concretes = append(w.concretes, concreteNames.label(c.Name, isLiteralWord(c.Name)))
		w.printf("concrete %s %s in %s\n", w.concretes[i], w.typeText(c.Type), w.typeText(c.In))
	}
}

// comma parts item i of a list from what is before it.
func (w *printer) comma(i int, first string) {
	if i > 0 {
		first = ", "
	}
	w.print(first)
}

func (w *printer) recordLabel(t *Type) string {
	if w.records[t] == "" {
		w.records[t], w.queue = w.recordNames.label(t.name, isTypeWord(t.name)), append(w.queue, t)
	}
	return w.records[t]
}

func (w *printer) typeText(t *Type) string { return string(t.appendText(nil, w.recordLabel)) }

func (w *printer) types(first string, list []*Type) {
	for i, t := range list {
		w.comma(i, first)
		w.print(w.typeText(t))
	}
}

// declareRecords declares the records whose layout t needs, and then t itself if it is one and is needed.
func (w *printer) declareRecords(t *Type, needed bool) {
	if t.kind == op.Record {
		if !needed || w.declared[t] {
			return
		}
		w.declared[t] = true
	}
	if t.elem != nil {
		w.declareRecords(t.elem, t.kind == op.Array)
	}
	for _, f := range t.fields {
		w.declareRecords(f.Type, true)
	}
	if t.kind == op.Record {
		w.printf("record %s ", w.recordLabel(t))
		w.out = append(t.appendFields(w.out, w.recordLabel), '\n')
	}
}

// constant writes the value at an offset in d, using up d's links.
func (w *printer) constant(d *Data, t *Type, offset int64) {
	bytes := d.Bytes[offset:][:t.size]
	switch linked := len(d.Links) > 0 && d.Links[0].Offset < offset+t.size; {
	case t.kind.IsScalar():
		var word [8]byte
		copy(word[:], bytes)
		w.print(scalarText(t.kind, t.kind.Wrap(binary.LittleEndian.Uint64(word[:]))))
	case t.kind.IsNilable() && !linked:
		w.print("nil")
	case t.kind.IsView():
		w.printf("&d%d", d.Links[0].Target)
		if d.Links[0].Addend != 0 {
			w.printf("+%d", d.Links[0].Addend)
		}
		for d.Links = d.Links[1:]; len(bytes) > 8; bytes = bytes[8:] {
			w.printf(":%d", binary.LittleEndian.Uint64(bytes[8:]))
		}
	case !linked && !slices.ContainsFunc(bytes, func(b byte) bool { return b != 0 }):
		w.print("{}")
	case t.kind == op.Array && t.elem.kind == op.U8:
		w.printf("%q", bytes)
	default:
		w.print("{")
		for i := range t.NumFields() {
			w.comma(i, "")
			w.constant(d, t.Field(i).Type, offset+t.Offset(i))
		}
		w.print("}")
	}
}

func (w *printer) position(pos Pos) {
	if !w.positions {
		return
	}
	if pos == 0 {
		w.print(" @ -")
	}
	for _, place := range w.p.Positions.AppendChain(nil, pos) {
		w.printf(" @ %q:%d:%d", place.File, max(place.Line, 0), max(place.Col, 0))
		if place.Func != w.f.Name {
			w.print(" in " + quoteName(place.Func))
		}
	}
}
