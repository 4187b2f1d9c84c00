//go:build amd64 || arm64

package differential

import (
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/corpus/support/gen"
)

// TestGrowCounts has negative counts, which Go source cannot give, and for which the new length alone would be valid.
func TestGrowCounts(t *testing.T) {
	p, err := core.Parse("grow.core", []byte(`core 1
func F(a []int, i int) -> int {
	longer = grow a, i
	n = len longer
	return n
}
`))
	if err != nil {
		t.Fatal(err)
	}
	engines, err := Engines(p)
	if err != nil {
		t.Fatal(err)
	}
	for count := -3; count <= 3; count++ {
		call := gen.Case{Program: p, Buffers: [][]byte{make([]byte, 32)}, Args: []gen.Arg{{Len: 2, Cap: 4}, {Bits: uint64(count)}}}
		if err := Compare(call, engines); err != nil {
			t.Errorf("by %d: %v", count, err)
		}
	}
}
