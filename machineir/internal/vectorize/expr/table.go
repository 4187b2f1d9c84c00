package expr

import (
	"iter"
	"slices"
	"strings"

	mir "github.com/residua/residua/machineir"
)

// MaxTable is the most entries of a table: all that a byte can name.
const MaxTable = 256

// Lookup returns the entry of a table of bytes at an index. It is unspecified where there is none.
func (g *Graph) Lookup(table string, index ID) ID {
	t := g.At(index).Type
	if strings.Count(table, table[:1]) == len(table) {
		return g.Const(t, int64(table[0]))
	}
	return g.Convert(mir.Ext8U, t, g.Intern(Key{Op: Table, Type: t, Args: [3]ID{index}, Imm: g.addTable(table)}))
}

func (g *Graph) addTable(table string) int64 {
	if !slices.Contains(g.tables, table) {
		g.tables = append(g.tables, table)
	}
	return int64(slices.Index(g.tables, table))
}

// Entries returns the table of a Table node.
func (g *Graph) Entries(n *Node) string { return g.tables[n.Imm] }

// LookupOf returns the Table node whose low byte another node is, or None.
func (g *Graph) LookupOf(n ID) ID {
	for g.At(n).Op.IsExtension() || g.At(n).Op == mir.Narrow {
		n = g.At(n).Args[0]
	}
	if g.At(n).Op != Table {
		return None
	}
	return n
}

// Rows yields where each row of 16 entries starts, and its difference, by Xor, from the row before it in the same half of MaxTable entries.
// It leaves out the rows that repeat that one.
func Rows(table string) iter.Seq2[int, [16]byte] {
	return func(yield func(int, [16]byte) bool) {
		var before [16]byte
		for at := 0; at < len(table); at += len(before) {
			starts := at%(MaxTable/2) == 0
			if starts {
				clear(before[:])
			}
			row, change := before, before
			copy(row[:], table[at:])
			for i := range row {
				change[i] ^= row[i]
			}
			if (starts || row != before) && !yield(at, change) {
				return
			}
			before = row
		}
	}
}
