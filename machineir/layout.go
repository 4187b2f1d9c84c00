package machineir

// All that the code and the collector need of a type is its size and where its pointers are.
// That is what the text shows: a number stands for so many bytes without pointers. So
//
//	struct { n int32; names [4]string }    is    {8, [4]{ptr, 8}}

import (
	"fmt"
	"strings"
	"text/scanner"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

func layoutString(t *core.Type) string {
	switch k := t.Kind(); {
	case !t.HasPointers():
		return fmt.Sprint(t.Size())
	case k == op.Array:
		return fmt.Sprintf("[%d]%s", t.NumFields(), layoutString(t.Elem()))
	case k == op.Interface:
		return "{8, ptr}"
	case k.IsNilable() && t.Size() == 8:
		return "ptr"
	case k.IsNilable():
		return fmt.Sprintf("{ptr, %d}", t.Size()-8)
	}
	var parts []string
	var end int64 // of the last part
	skipTo := func(offset int64) {
		if offset > end {
			parts = append(parts, fmt.Sprint(offset-end))
		}
	}
	for i := range t.NumFields() {
		if field := t.Field(i).Type; field.HasPointers() {
			skipTo(t.Offset(i))
			parts, end = append(parts, layoutString(field)), t.Offset(i)+field.Size()
		}
	}
	skipTo(t.Size())
	return "{" + strings.Join(parts, ", ") + "}"
}

// The limits of a layout in text.
const (
	maxLayoutDepth = 64
	maxLayoutBytes = 1 << 30
)

// layout reads what layoutString writes, and returns a type that is laid out so.
func (r *parser) layout(depth int) *core.Type {
	repeated := func(n int64, t *core.Type) *core.Type {
		if n < 0 || n > maxLayoutBytes/max(t.Size(), 1) {
			r.fail("a type takes at most %d bytes", maxLayoutBytes)
			n = 0
		}
		return core.ArrayOf(int(n), t)
	}
	switch {
	case depth > maxLayoutDepth:
		r.fail("a type nests at most %d deep", maxLayoutDepth)
	case r.token == scanner.Int:
		return repeated(r.integer(), core.U8)
	case r.accept('['):
		n := r.integer()
		r.expect(']')
		return repeated(n, r.layout(depth+1))
	case r.accept('{'):
		var fields []*core.Type
		for more := true; more; more = r.accept(',') {
			fields = append(fields, r.layout(depth+1))
		}
		r.expect('}')
		return core.TupleOf(fields...)
	}
	r.keyword("ptr")
	return core.OpaqueNamed("pointer")
}
