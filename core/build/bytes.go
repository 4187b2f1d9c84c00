package build

import (
	_ "embed"
	"sync"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// LoadLE reads a little-endian integer or float of type t at an offset into bytes.
func (f *Func) LoadLE(t *core.Type, bytes, offset Value) Value {
	return f.loadBytes(op.LoadLE, t, bytes, offset)
}

// LoadBE reads a big-endian integer or float of type t at an offset into bytes.
func (f *Func) LoadBE(t *core.Type, bytes, offset Value) Value {
	return f.loadBytes(op.LoadBE, t, bytes, offset)
}

// StoreLE writes a little-endian integer or float at an offset into bytes.
func (f *Func) StoreLE(bytes, offset, value Value) { f.Op(op.StoreLE, bytes, offset, f.asBits(value)) }

// StoreBE writes a big-endian integer or float at an offset into bytes.
func (f *Func) StoreBE(bytes, offset, value Value) { f.Op(op.StoreBE, bytes, offset, f.asBits(value)) }

// floatBits gives the integer type that holds the bits of a float.
var floatBits = map[op.Kind]*core.Type{op.F32: core.U32, op.F64: core.U64}

func (f *Func) loadBytes(o op.Op, t *core.Type, bytes, offset Value) Value {
	if t != nil && t.Kind().IsFloat() {
		return f.Bitcast(t, f.Emit(o, 0, floatBits[t.Kind()], bytes, offset))
	}
	return f.Emit(o, 0, t, bytes, offset)
}

func (f *Func) asBits(x Value) Value {
	if k := x.Type().Kind(); k.IsFloat() {
		return f.Bitcast(floatBits[k], x)
	}
	return x
}

// searchText is what package gosrc makes of strings.Index and IndexByte, with spans for strings. A test keeps it so.
//
//go:embed search.core
var searchText []byte

var searches = sync.OnceValues(func() (*core.Program, error) { return core.Parse("search.core", searchText) })

// Find returns the index of the first occurrence of a pattern in a string or run of
// bytes, or -1, as a core.Int. The pattern is a u8, or another string or run of bytes.
func (f *Func) Find(bytes, pattern Value) Value {
	isBytes := func(t *core.Type) bool {
		return t.Kind().IsView() && t.Kind() != op.Ref && t.Elem().Kind() == op.U8
	}
	if !f.owns(bytes, pattern) {
		return Value{}
	} else if !isBytes(bytes.Type()) || !isBytes(pattern.Type()) && pattern.Type().Kind() != op.U8 {
		return f.Errorf("find needs bytes to search, and bytes or a u8 to find, not %v and %v", bytes.Type(), pattern.Type())
	}
	if f.b.search == nil {
		prog, err := searches()
		if err != nil {
			return f.Errorf("%v", err)
		}
		f.b.search = f.b.Link("find", prog)
	}
	span := core.SpanOf(core.U8)
	if !isBytes(pattern.Type()) {
		return f.b.search.Call(f, "Byte", f.View(span, bytes), pattern)[0]
	}
	return f.b.search.Call(f, "Bytes", f.View(span, bytes), f.View(span, pattern))[0]
}
