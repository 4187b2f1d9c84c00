package cpu

import (
	"encoding/hex"
	"strings"
	"testing"

	"github.com/residua/residua/x64image/internal/term"
	"github.com/residua/residua/x64image/internal/x86"
	"github.com/residua/residua/x64target"
)

// These cases show what the model keeps and what it forgets. That all it keeps is
// true is tested against the processor, in x64native/internal/realcpu.
func TestWhatIsKnown(t *testing.T) {
	for _, c := range []struct{ why, code, want string }{
		{"32 bits clear the rest", "8bc1", "zext.i64(low32(v1))"},
		{"an address", "488d448a08", "add64(add.i64(mul64(v1, 4), v2), 8)"},
		{"a byte leaves the rest unknown", "483bca 0f9cc0", "padded64(bit8(gt.i64(v2, v1)))"},
		{"flags outlive a move", "483bca 488bc2 480f4cc1", "choose64(gt.i64(v2, v1), v1, v2)"},
		{"flags do not outlive a shift", "483bca 48c1e201 480f4cc1", "nothing known"},
		{"equality after a float comparison may be a NaN", "660f2ec1 480f44c1", "nothing known"},
		{"a scalar leaves the other lanes unknown", "f30f58c1 66480f7ec0", "padded64(add.f32(low32(v17), low32(v16)))"},
	} {
		cpu := CPU{Terms: new(term.Table)}
		cpu.Terms.Reset(0)
		for r := range int64(16) {
			cpu.General[r], cpu.Vector[r] = cpu.Terms.Symbol(8, r), cpu.Terms.Symbol(16, 16+r)
		}
		for word := range strings.FieldsSeq(c.code) {
			var in x86.Instr
			code, _ := hex.DecodeString(word)
			if err := x86.Decode(&in, code, x64target.Baseline); err != nil {
				t.Fatalf("%s: %v", word, err)
			}
			cpu.Step(&in)
		}
		if got := cpu.Terms.String(cpu.Get(x86.RAX, 8)); got != c.want {
			t.Errorf("%s: rax holds %s, want %s", c.why, got, c.want)
		}
	}
}
