package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/residua/residua/core"
)

// maxStaticText is how many bytes of a static argument are shown.
const maxStaticText = 400

// guestRows lists the static arguments, and then each guest position with the machine code that it became.
func (c *Compilation) guestRows() (rows []Row) {
	for _, static := range c.Subject.Statics(maxStaticText) {
		rows = append(rows, Row{Text: fmt.Sprintf("static %s = %s", static.Name, static.Value)})
	}
	code := map[string][]Row{}
	for pos := range c.Stages.Core.Positions {
		code[keys(c.Stages.Core.Positions.AppendChain(nil, core.Pos(pos+1)))] = nil
	}
	for _, row := range codeRows(c.Stages.Artifact) {
		code[keys(row.Places)] = append(code[keys(row.Places)], row)
	}
	delete(code, "")
	for _, guest := range slices.SortedFunc(maps.Keys(code), compareKeys) {
		rows = append(rows, Row{Text: guest + ": " + extent(code[guest]), Places: []core.Position{{Keys: guest}}})
	}
	if rows == nil {
		return plainRows("No argument is static, so there is no guest.")
	}
	return rows
}

// extent says how many instructions there are, and where each run of them starts.
func extent(code []Row) string {
	if len(code) == 0 {
		return "no instruction of its own"
	}
	var starts []string
	for i, row := range code {
		if i == 0 || code[i-1].Offset+code[i-1].Size != row.Offset {
			starts = append(starts, fmt.Sprintf("%x", row.Offset))
		}
	}
	return fmt.Sprintf("instructions: %d, at %s", len(code), strings.Join(starts, " "))
}

// compareKeys orders guest positions by the numbers in them, so that pc=9 comes before pc=10.
func compareKeys(a, b string) int {
	separates := func(r rune) bool { return r == ' ' || r == '=' || r == '+' }
	return slices.CompareFunc(strings.FieldsFunc(a, separates), strings.FieldsFunc(b, separates), func(x, y string) int {
		m, _ := strconv.ParseInt(x, 10, 64) // A name counts as 0.
		n, _ := strconv.ParseInt(y, 10, 64)
		return cmp.Or(cmp.Compare(m, n), cmp.Compare(x, y))
	})
}
