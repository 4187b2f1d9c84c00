package safety

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/corpus/support/gen"
)

// counterLoop writes a loop whose counter has an unusual type, start, step or test, and whose indexes are computed from that.
func counterLoop(n uint64) gen.Case {
	r := rand.New(rand.NewPCG(n, 7))
	pick := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	counter := pick("int", "int", "int", "int32", "uint32", "uint", "int64", "uint8", "int16")
	element := pick("int32", "byte", "int64", "float64", "uint16")
	start := pick("0", "1", "k", "k", "n-1", "m&7", "T(len(a)-1)", "k*m", "T(len(b))/2")
	step := pick("i++", "i++", "i++", "i--", "i += 2", "i += 3", "i -= 2", "i += m", "i += 4", "i += m&3+1", "i *= 2")
	test := pick("i < n", "i < n", "i <= n", "i != n", "i < k+n", "int(i) < len(a)", "int(i)+1 < len(b)", "i*i < n", "i+m < n", "2*i < n")
	if strings.Contains(step, "-") {
		test = pick("i >= 0", "i > 0", "i > k", "i >= m", "i != n", "i > k-n")
	}
	index := func() string {
		return pick("i", "i", "i", "i+1", "i-1", "i-k", "n-1-i", "2*i", "2*i+1", "i*m", "i*m+k", "(i-k)*(n&3)", "i/2", "i>>1", "i&7", "i%5", "i+m",
			"int(i)+int(m)", "len(a)-1-int(i)", "(i-k)*m", "3*i-k", "int(i)%len(b)", "min(i, m)", "i^1", "int(i)*int(m)")
	}
	var body string
	for range 1 + r.IntN(2) {
		body += "{ " + pick(
			fmt.Sprintf("a[%s] += b[%s]", index(), index()),
			fmt.Sprintf("s += a[%s]", index()),
			fmt.Sprintf("a[%s] = s", index()),
			fmt.Sprintf("if a[%s] > 3 { s += b[%s] }", index(), index()),
			fmt.Sprintf("if b[%s] == 0 { break }", index()),
			fmt.Sprintf("for j := range m { a[i*m+j] += b[%s] }", pick("j", "i", "j*n+i")),
			fmt.Sprintf("for j := i; j < n; j++ { s += a[j-i] * b[%s] }", pick("j", "i", "j-k")),
			fmt.Sprintf("c := a[%s:]; s += c[0] + c[1]", index()),
		) + " }\n"
	}
	const format = "package p\ntype T = %s\nfunc F(a, b []%s, k, n, m T) (s %[2]s) {\nfor i := T(%s); %s; %s {\n%s}\nreturn\n}"
	source := fmt.Sprintf(format, counter, element, start, test, step, body)
	return gen.Case{Program: must(gosrc.Compile("f.go", []byte(source), "F"))}
}

func TestCounters(t *testing.T) { proveGenerated(t, counterLoop) }
