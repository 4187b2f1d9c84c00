//go:build amd64 || arm64

package differential

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/corpus/support/gen"
)

// denormals applies each float operation to a denormal constant, in scalar code and in a loop that is vectorized.
const denormals = `package p
type float = %s
const c float = %d * %s
func F(a, b []float) {
	x, y := a[0], b[0]
	b[0], b[1], b[2], b[3], b[4], b[5], b[6], b[7] = x*c, c*y, x+c, c-y, x-c, x/c, min(x, c), max(c, y)
	b[8], b[9] = x*c*c+c+c, 0
	if x < c || y == c {
		b[9] = c
	}
	for i := range a {
		a[i] = a[i]*c + (a[i]-c)*3/c*c
	}
}`

// TestDenormalConstants has constants whose bits are those of small integers, to which no rule for integers may apply.
func TestDenormalConstants(t *testing.T) {
	t.Parallel()
	const length = 70
	floats := map[string]struct {
		least string
		one   []byte
	}{
		"float32": {"0x1p-149", binary.LittleEndian.AppendUint32(nil, 0x3f800001)},
		"float64": {"0x1p-1074", binary.LittleEndian.AppendUint64(nil, 0x3ff0000000000001)},
	}
	for name, f := range floats {
		for _, bits := range []int{1, 2, 3, 4, 6, 7, 8, 9, 17, 18, 31, 32, 63, 64, 129, 255, -1, -18} {
			p, err := gosrc.Compile("p.go", fmt.Appendf(nil, denormals, name, bits, f.least), "F")
			if err != nil {
				t.Fatal(err)
			}
			ones := strings.Repeat(string(f.one), length)
			test := gen.Case{
				Program: p,
				Args:    []gen.Arg{{Len: length, Cap: length}, {Buffer: 1, Len: length, Cap: length}},
				Buffers: [][]byte{[]byte(ones), []byte(ones)},
			}
			if err := agree(test, 0); err != nil {
				t.Errorf("the %s with bits %d: %v", name, bits, err)
			}
		}
	}
}
