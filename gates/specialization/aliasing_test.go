//go:build amd64 || arm64

package specialization

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/x64native/jit"
)

// aliasingFrame surrounds random statements that move pointers and slices between
// local, borrowed and static memory. The helpers are recursive, so their calls may remain.
const aliasingFrame = `package p
func host(x int) int
type box struct { N, M int; A [4]int; P *int; S []int }
type outer struct { N, M int; A [4]int; T []int }
func poke(p *int, n int) int { if n <= 0 { *p += 3; return *p }; return poke(p, n-1) + 1 }
func stir(b *box, n int) { if n > 0 { stir(b, n-1) } else { b.N++; *b.P += b.M; b.S[1]++; b.P = &b.A[b.N&3] } }
func peek(s []int, p *int, n int) int { if n > 0 { return peek(s, p, n-1) }; *p++; return s[0] + s[1]*3 }
func first(s []int, n int) int { if n > 0 { return n + first(s[:2], n-1) }; return s[0] }
func twice(s []int, n int) int { if n > 0 { return twice([]int{s[1], n}, n-1) }; return s[0] * 2 }
func pick(p, q *int, n int) *int { if n > 0 { return pick(q, p, n-1) }; return p }
func touch(o *outer, n int) int { if n > 0 { return touch(o, n-1) }; o.M += o.N; return o.A[1] + o.T[0] }
func Run(k, d int, table, lent []int, o *outer) (sum int) {
	x, y := k, d
	var a, b box
	local := [4]int{1, 2, 3, 4}
	p, q, s, r := &x, &a.N, local[:], &a
	a.P, a.S, b.P, b.S = &y, b.A[:], &b.M, lent
	%s
	for i := range 4 { sum = sum*31 + a.A[i] + b.A[i]*3 + local[i]*5 + table[i]*7 }
	return sum*31 + x + y*3 + *p*5 + *q*7 + s[0]*11 + a.N*13 + a.M*17 + b.N*19 + b.M*23 + *r.P + r.S[1]
}`

// aliasingGrammar lists the forms of each kind of phrase. A capital letter after $ stands for another.
var aliasingGrammar = map[string][]string{
	"L": {"x", "y", "*p", "*q", "$B.N", "$B.M", "*$B.P", "$A[$I]", "$A[$I]", "o.N", "o.M", "$S[$J]", "$S[$J]"},
	"B": {"a", "b", "r"},
	"A": {"local", "$B.A", "o.A"},
	"S": {"s", "s", "$B.S", "lent", "table", "o.T", "$A[:]", "$A[$J:]", "$A[2:]"},
	"I": {"0", "1", "2", "3", "k&3", "d&3", "x&3"},
	"J": {"0", "1", "k&1", "d&1"},
	"P": {"p", "q", "$B.P", "&x", "&$B.N", "&$A[$I]", "&$S[$J]", "&o.M", "pick(p, q, $N)"},
	"N": {"0", "1", "k&1", "d&1", "d&3"},
	"E": {"$L", "$L", "1", "k", "d", "$L + 2", "$L ^ $L"},
	"C": {"k > 2", "d > 2", "d&1 == 0", "$L > 3", "p == q"},
	"T": {
		"$L = $E", "$L = $E", "$L += $E", "sum += $E", "sum ^= $E", "p = $P", "q = $P", "$B.P = $P", "s = $S", "$B.S = $S",
		"r = &a", "r = &b", "a = b", "*r = a", "$A = $A", "copy($S, $S)", "clear($S)", "y = host(x)",
		"sum += poke($P, $N)", "stir(r, $N)", "stir(&b, $N)", "sum += peek($S, $P, $N)", "sum += first($S, $N)",
		"sum += twice($S, $N)", "sum += touch(o, $N)",
		"if $C { $T; $T }", "if $C { $T } else { $T }", "if $C { $T; $T } else { $T }", "for range $I { $T; $T }", "for range 3 { $T }",
	},
}

var phrase = regexp.MustCompile(`\$[A-Z]`)

func expand(r *rand.Rand, grammar map[string][]string, text string) string {
	return phrase.ReplaceAllStringFunc(text, func(name string) string {
		forms := grammar[name[1:]]
		return expand(r, grammar, forms[r.IntN(len(forms))])
	})
}

func TestRandomAliasing(t *testing.T) {
	accepted := 0
	eachProgram(t, 200, func(n uint64) error {
		r := rand.New(rand.NewPCG(n, 9))
		source := fmt.Sprintf(aliasingFrame, expand(r, aliasingGrammar, strings.Repeat("$T\n\t", 2+r.IntN(12))))
		p, err := gosrc.Compile("p.go", []byte(source), "Run")
		if err != nil {
			return nil // The front end refuses an unclear order of evaluation.
		}
		accepted++
		statics := []string{"k", "k table", "k d", "k d table", "table", "k o.N"}[r.IntN(6)]
		call, _ := json.Marshal([]any{r.IntN(8), r.IntN(8), r.Perm(4), r.Perm(4), map[string]any{"N": 5, "A": r.Perm(4), "T": r.Perm(4)}})
		s, f := scenario{"Run", map[string][]string{"static": {statics}}}, p.Funcs[p.Func("Run")]
		want, _ := s.observe(t, p, arguments(t, f, string(call)), nil, jit.Interpret())
		if got, _ := s.observe(t, p, arguments(t, f, string(call)), s.words("static"), jit.Interpret()); got != want {
			return fmt.Errorf("with %s static in the call %s:\n got %s\nwant %s\n%s", statics, call, got, want, source)
		}
		return nil
	})
	if accepted == 0 {
		t.Error("the front end refused every program")
	}
}
