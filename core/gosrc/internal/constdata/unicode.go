package constdata

import (
	"encoding/binary"
	"slices"
	"sync"
	"unicode"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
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

// UnicodeTable returns the runs of one of package unicode's functions, as a slice of type t.
func (s *Segment) UnicodeTable(f *build.Func, name string, t *core.Type) build.Value {
	bytes := slices.Clone(unicodeTables[name]())
	return f.Data(s.b.Data(core.Data{Type: core.ArrayOf(len(bytes)/int(t.Elem().Size()), t.Elem()), Bytes: bytes}), t)
}
