package gosrc

import (
	"encoding/binary"
	"go/ast"
	"go/types"
	"sync"
	"unicode"

	"github.com/residua/residua/core"
)

// The library's package unicode looks runes up in tables that are made here by
// asking Go's own, so they are those of the Go release that built the program.
var unicodeTables = map[string]func() []byte{
	"IsDigit": predicateTable(unicode.IsDigit), "IsGraphic": predicateTable(unicode.IsGraphic),
	"IsLetter": predicateTable(unicode.IsLetter), "IsLower": predicateTable(unicode.IsLower),
	"IsMark": predicateTable(unicode.IsMark), "IsNumber": predicateTable(unicode.IsNumber),
	"IsPrint": predicateTable(unicode.IsPrint), "IsPunct": predicateTable(unicode.IsPunct),
	"IsSpace": predicateTable(unicode.IsSpace), "IsSymbol": predicateTable(unicode.IsSymbol),
	"IsTitle": predicateTable(unicode.IsTitle), "IsUpper": predicateTable(unicode.IsUpper),

	"SimpleFold": mappingTable(unicode.SimpleFold), "ToLower": mappingTable(unicode.ToLower),
	"ToTitle": mappingTable(unicode.ToTitle), "ToUpper": mappingTable(unicode.ToUpper),
}

func predicateTable(holds func(rune) bool) func() []byte {
	return mappingTable(func(r rune) rune {
		if holds(r) {
			return r + 1
		}
		return r
	})
}

// mappingTable returns the bytes of the library's runs for a mapping, computed on first use.
func mappingTable(mapping func(rune) rune) func() []byte {
	return sync.OnceValue(func() []byte {
		var runs []struct{ First, Last, Stride, Delta rune }
		for r := rune(0); r <= unicode.MaxRune; r++ {
			if r == 4<<16 {
				r = 14 << 16 // The planes between are unassigned.
			}
			delta, n := mapping(r)-r, len(runs)
			switch {
			case delta == 0:
			case n > 0 && runs[n-1].Delta == delta && r-runs[n-1].Last == runs[n-1].Stride:
				runs[n-1].Last = r
			case n > 0 && runs[n-1].Delta == delta && r-runs[n-1].First == 2 && runs[n-1].First == runs[n-1].Last:
				runs[n-1].Last, runs[n-1].Stride = r, 2
			default:
				runs = append(runs, struct{ First, Last, Stride, Delta rune }{r, r, 1, delta})
			}
		}
		bytes, _ := binary.Append(nil, binary.LittleEndian, runs) // Runes always have an encoding.
		return bytes
	})
}

// unicodeTable evaluates the library's call of table.
func (c *frame) unicodeTable(call *ast.CallExpr) operand {
	name, _ := c.constantString(call.Args[0])
	t := c.typeOf(call)
	run, bytes := c.coreType(t.(*types.Slice).Elem()), unicodeTables[name]()
	data := core.Data{Type: core.ArrayOf(len(bytes)/int(run.Size()), run), Bytes: append([]byte(nil), bytes...)}
	return value(t, c.f.Data(c.b.Data(data), c.coreType(t)))
}
