package core

import (
	"strconv"
	"unicode"

	"github.com/residua/residua/core/op"
)

// String returns the type as Core text writes it. A record appears as its name.
func (t *Type) String() string {
	if t != nil && t.terms > maxTypeTerms {
		return t.kind.String() + "{...}"
	}
	return string(t.appendText(nil, func(record *Type) string {
		if record.name == "" {
			return "record"
		}
		return record.name
	}))
}

func (t *Type) appendText(b []byte, label func(record *Type) string) []byte {
	switch {
	case t == nil:
		return append(b, "no type"...)
	case t.kind == op.Record:
		return append(b, label(t)...)
	case t.kind == op.Interface, t.kind == op.Opaque:
		return strconv.AppendQuote(append(b, t.kind.String()+" "...), t.name)
	case t.name != "":
		return append(b, t.name...)
	}
	readOnly := "const "
	if t.writable {
		readOnly = ""
	}
	switch t.kind {
	case op.Ref:
		return t.elem.appendText(append(b, "*"+readOnly...), label)
	case op.Slice:
		return t.elem.appendText(append(b, "[]"+readOnly...), label)
	case op.Span:
		return append(t.elem.appendText(append(b, "span["+readOnly...), label), ']')
	case op.Array:
		return t.elem.appendText(append(b, "["+strconv.Itoa(t.count)+"]"...), label)
	case op.Sum:
		return t.appendFields(append(b, "sum"...), label)
	case op.Tuple:
		if len(t.fields) == 0 {
			return append(b, "unit"...)
		}
		return t.appendFields(b, label)
	}
	return append(b, t.kind.String()...)
}

func (t *Type) appendFields(b []byte, label func(*Type) string) []byte {
	b = append(b, '{')
	for i, f := range t.fields {
		if i > 0 {
			b = append(b, ", "...)
		}
		if t.kind != op.Tuple {
			b = append(append(b, quoteName(f.Name)...), ' ')
		}
		b = f.Type.appendText(b, label)
	}
	return append(b, '}')
}

// isNameRune reports whether r may be character i of a name that needs no quotes.
func isNameRune(r rune, i int) bool {
	return r == '_' || unicode.IsLetter(r) || i > 0 && (r == '.' || unicode.IsDigit(r))
}

func quoteName(name string) string {
	for i, r := range name {
		if !isNameRune(r, i) {
			return strconv.Quote(name)
		}
	}
	if name == "" {
		return `""`
	}
	return name
}
