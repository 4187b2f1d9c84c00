//go:build amd64 || arm64

package specialization

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/x64native/jit"
)

// framedMachine keeps its program counter in its frames. Random statements get at those
// in every way that may, or may not, be the running one.
const framedMachine = `package p
func host(x int) int
type frame struct { PC, N int; Slots [2]int }
type machine struct { Frames [8]frame; Depth int }
func skip(f *frame, n int) { if n > 0 { skip(f, n-1) } else { f.PC++ } }
func bump(p *int, n int) { if n > 0 { bump(p, n-1) } else { *p++ } }
func odd(n int) bool { return n == 1 || n%3 == 0 }
func Run(code []int, lent, twin *machine, x int) int {
	$M
	m.Depth, m.Frames[0].PC = 0, 0
	f, other := &m.Frames[0], &m.Frames[1]
	for range x + 60 {
		op := code[$F.PC]
		$F.PC++
		x = x*5 + op
		switch op {
		case 0:
			to := code[$F.PC]
			$F.PC++
			if m.Depth < 6 && x&4 == 0 { m.Depth++; $C; f = &m.Frames[m.Depth] }
		case 1:
			if m.Depth > 0 { m.Depth--; f = &m.Frames[m.Depth] }
		case 2:
			to := code[$F.PC]
			if odd(x) { $F.PC = to } else { $F.PC++ }
		case 3:
			$T; $T
		case 4:
			$T
		default:
			x += $F.PC
		}
	}
	return x + f.N + other.PC + m.Frames[2].PC
}`

var framedGrammar = map[string][]string{
	"M": {"m := lent", "m := &machine{}", "m := &machine{}"},
	"C": {"m.Frames[m.Depth] = frame{PC: to}", "m.Frames[m.Depth].PC = to"},
	"G": {"f", "other", "m.Frames[m.Depth]", "m.Frames[m.Depth+1]", "m.Frames[0]", "m.Frames[1]", "m.Frames[x&3]", "twin.Frames[m.Depth]"},
	"T": {
		"x += $G.PC", "$G.PC++", "$G.PC = 2", "$G.N = x", "$G.Slots[x&1] = 1", "x ^= $G.N + $G.Slots[0]",
		"other = f", "other = &m.Frames[x&7]", "f, other = other, f", "m.Depth = x & 3", "m.Depth &= 1",
		"skip(other, x&1)", "skip(f, x&1)", "bump(&$G.PC, x&1)", "*other = frame{PC: 1}", "*f = *other", "x = host(x)",
		"clear(m.Frames[1:3])", "copy(m.Frames[:], m.Frames[1:])", "*m = *twin", "m.Frames = [8]frame{}",
		"if odd(x) { $T }", "if x&2 == 0 { $T } else { $T }", "for range x & 3 { $T }",
	},
}

func TestRandomFrames(t *testing.T) {
	eachProgram(t, 24, func(n uint64) error {
		r := rand.New(rand.NewPCG(n, 11))
		grammar := maps.Clone(framedGrammar)
		grammar["F"] = [][]string{{"f"}, {"m.Frames[m.Depth]"}, {"f", "m.Frames[m.Depth]"}}[r.IntN(3)]
		source := expand(r, grammar, framedMachine)
		p, err := gosrc.Compile("p.go", []byte(source), "Run")
		if err != nil {
			return err
		}
		code := []int{5, 0, 0} // a call of itself
		for range 8 {
			code = append(code, r.IntN(6))
		}
		call, _ := json.Marshal([]any{append(code, 1, 2, 0, 2, 0, 0, 0, 1), struct{}{}, struct{}{}, r.IntN(100)})
		s, f := scenario{"Run", map[string][]string{"static": {"code"}}}, p.Funcs[p.Func("Run")]
		want, _ := s.observe(t, p, arguments(t, f, string(call)), nil, jit.Interpret())
		if got, _ := s.observe(t, p, arguments(t, f, string(call)), s.words("static"), jit.Interpret()); got != want {
			return fmt.Errorf("in the call %s:\n got %s\nwant %s\n%s", call, got, want, source)
		}
		return nil
	})
}
