package tiny

// Generated programs end because loops count to a small bound in a variable
// that nothing else assigns, and every call lowers the parameter "fuel".

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// Random returns the compiled form of a program from randomText.
func Random(r *rand.Rand) []Func { return mustCompile(randomText(r)) }

// randomText returns a program of mutually recursive functions that mix
// integers and floats. It ends soon for any argument, now and then by a fault.
func randomText(r *rand.Rand) string {
	g := generator{r: r, funcs: 1 + r.IntN(4)}
	g.printf("func main(n) {\nreturn f0(%d, n, %s)\n}\n", 1+r.IntN(3), g.literal())
	for i := range g.funcs {
		g.calls = 2
		g.printf("\nfunc f%d(fuel, a, b) {\nif fuel == 0 {\nreturn a\n}\nc := %s\n", i, g.literal())
		g.block(2)
		g.printf("return a + b - c + %s\n}\n", g.expression(2))
	}
	return g.String()
}

type generator struct {
	strings.Builder
	r     *rand.Rand
	funcs int
	calls int // how many more the current function may contain
	loops int // around the current statement
}

func (g *generator) printf(format string, args ...any) { fmt.Fprintf(g, format, args...) }

func (g *generator) pick(choices string) string {
	words := strings.Fields(choices)
	return words[g.r.IntN(len(words))]
}

func (g *generator) block(depth int) {
	for range 1 + g.r.IntN(4) {
		switch kind := g.r.IntN(12); {
		case kind < 2 && depth > 0:
			g.printf("for i := 0; i < 3 && i < %s; i++ {\n", g.pick("2 3 a b"))
			g.loops++
			g.block(depth - 1)
			g.loops--
			g.printf("}\n")
		case kind < 4 && depth > 0:
			g.printf("if %s {\n", g.comparison(1))
			g.block(depth - 1)
			g.printf("} else {\n")
			g.block(depth - 1)
			g.printf("}\n")
		case kind == 4 && g.loops > 0:
			g.printf("if %s {\nbreak\n}\n", g.comparison(1))
		case kind == 5:
			g.printf("if %s {\nreturn %s\n}\n", g.comparison(1), g.expression(2))
		default:
			g.printf("%s %s %s\n", g.pick("a b c"), g.pick("= += += -= *="), g.expression(3))
		}
	}
}

func (g *generator) literal() string {
	return g.pick("0 1 1 2 3 7 10 255 (-1) (-6) 9223372036854775807 0.0 0.5 2.25 (-1.5) 1e3")
}

func (g *generator) comparison(depth int) string {
	return g.operation(depth, "== != < <= > >=")
}

func (g *generator) operation(depth int, operators string) string {
	return fmt.Sprintf("(%s %s %s)", g.expression(depth), g.pick(operators), g.expression(depth))
}

func (g *generator) expression(depth int) string {
	switch kind := g.r.IntN(24); {
	case depth == 0 && kind < 8, kind < 2:
		return g.literal()
	case depth == 0 && kind < 12 && g.loops > 0:
		return "i"
	case depth == 0, kind < 6:
		return g.pick("a b c")
	case kind < 9 && g.calls > 0:
		g.calls--
		return fmt.Sprintf("f%d(fuel-1, %s, %s)", g.r.IntN(g.funcs), g.expression(depth-1), g.expression(depth-1))
	case kind < 11:
		return fmt.Sprintf("%s(%s)", g.pick("- - ! int float sqrt"), g.expression(depth-1))
	case kind < 13:
		return fmt.Sprintf("(%s %s %s)", g.expression(depth-1), g.pick("/ %"), g.pick("2 3 7 -5 2.5 16 b"))
	case kind < 14:
		return g.comparison(depth - 1)
	case kind < 15:
		return g.operation(depth-1, "&& ||")
	}
	return g.operation(depth-1, "+ - *")
}
