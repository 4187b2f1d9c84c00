//go:build amd64 || arm64

package gosource

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A generator writes one random function, over the declarations of testdata/random/support.go.
//
// Whatever it writes is valid Go and ends. To keep the type checker from finding
// an overflow or a bad index, expr never gives a constant: those appear only where
// they are known to fit. Most indexes and divisors are made safe, and a few are not.
type generator struct {
	*rand.Rand
	heap     bool // whether it may use the heap
	out      strings.Builder
	vars     []variable
	closures []variable // with the type that each takes and returns
	loops    []string   // their labels
	names    int
}

type variable struct {
	name, typ string
	fixed     bool // it counts a loop's iterations
}

var (
	integers = []string{"int", "int64", "int32", "int16", "int8", "uint", "uint64", "uint32", "uint16", "uint8"}
	floats   = []string{"float64", "float32"}
	numbers  = slices.Concat(integers, floats)
	allTypes = slices.Concat(numbers, []string{"int", "int64", "int64", "bool", "string", "pair", "[4]uint8", "[]int64", "*pair", "record"})
)

func generate(name string, seed uint64, heap bool) string {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), heap: heap}
	g.line("func %s(is []int64, bs []byte, fs []float64, s string, x, y int64) (h uint64) {", name)
	g.line("r := record{pair: pair{int32(y), 0.5}, sp: 3, link: &pair{a: int32(x)}}")
	g.vars = []variable{{name: "x", typ: "int64"}, {name: "y", typ: "int64"}, {name: "s", typ: "string"}, {name: "r", typ: "record"}}
	if heap {
		g.line("kept := y\n_ = kept")
	}
	for range 1 + g.IntN(3) {
		g.declare()
	}
	g.statements(2+g.IntN(5), 2)
	g.digest(0)
	g.line("return h\n}")
	return g.out.String()
}

func (g *generator) line(format string, args ...any) { fmt.Fprintf(&g.out, format+"\n", args...) }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g *generator) pick(list ...string) string { return list[g.IntN(len(list))] }

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

// digest folds the variables from the given one on into the result, and ends their scope.
func (g *generator) digest(first int) {
	for _, v := range g.vars[first:] {
		format, ok := map[string]string{
			"bool": "hashBool(%s)", "string": "hashString(%s)", "float64": "hashFloat(%s)", "float32": "hashFloat(float64(%s))",
			"pair": "hashPair(%s)", "*pair": "hashBool(%s == nil)", "[4]uint8": "hashArray(%s)", "[]int64": "hashSlice(%s)", "record": "hashRecord(&%s)",
			"shape": "hashAny(%s)", "any": "hashAny(%s)", "error": "hashAny(%s)", "*node": "hashAny(%s)", "step": "uint64(%s(1))",
		}[v.typ]
		if !ok {
			format = "uint64(%s)"
		}
		g.line("h = mix(h, "+format+")", v.name)
	}
	g.vars = g.vars[:first]
}

func (g *generator) declare() {
	v := variable{name: g.name("v"), typ: g.anyType()}
	g.line("var %s %s = %s", v.name, v.typ, g.operand(v.typ, 2))
	g.vars = append(g.vars, v)
}

func (g *generator) statements(n, depth int) {
	for range n {
		g.statement(depth)
	}
}

// block writes statements in a scope that starts with the given variables.
func (g *generator) block(depth int, declared ...variable) {
	vars, closures := len(g.vars), len(g.closures)
	g.vars = append(g.vars, declared...)
	g.statements(1+g.IntN(2), depth-1)
	g.digest(vars)
	g.closures = g.closures[:closures]
}

func (g *generator) statement(depth int) {
	if depth > 0 && g.IntN(5) < 2 {
		g.compound(depth)
		return
	}
	t, u := g.anyType(), g.anyType()
	switch g.IntN(14) {
	case 0:
		g.declare()
	case 1, 2, 3:
		g.line("%s = %s", g.target(t), g.operand(t, 3))
	case 4, 5, 6:
		if place, ok := g.place(g.pick(integers...), 2); ok {
			g.line("%s %s", place.name, g.update(place.typ))
		}
	case 7:
		g.line("fs[%s] %s= %s", g.index(2), g.pick("+", "-", "*", "/"), g.operand("float64", 2))
	case 8, 9:
		t = g.pick("int64", "uint8", t)
		g.line("%s, %s = %s, %s", g.target(t), g.target(u), g.operand(t, 2), g.operand(u, 2))
	case 10:
		g.line("%s, %s = both(%s, %s)", g.target(t), g.target(u), g.expr(t, 2), g.expr(u, 2))
	case 11:
		g.line("%s", g.pick("copy("+g.expr("[]int64", 2)+", is)", "copy(bs["+g.index(1)+":], s)", "clear(is["+g.index(1)+":][:1])"))
	default:
		g.jump()
	}
}

func (g *generator) update(t string) string {
	if g.oneIn(5) {
		return g.pick("++", "--")
	}
	operator, right := g.operation(t, 2)
	return operator + "= " + right
}

func (g *generator) target(t string) string {
	if place, ok := g.place(t, 2); ok {
		return place.name
	}
	return "_"
}

func (g *generator) jump() {
	switch cond := g.expr("bool", 2); {
	case len(g.loops) > 0:
		g.line("if %s { %s %s }", cond, g.pick("break", "continue"), g.pick(g.loops...))
	case g.oneIn(4):
		g.line("if x == 3 && %s { panic(%q) }", cond, g.name("stop"))
	default:
		g.line("if %s { h++ }", cond)
	}
}

func (g *generator) compound(depth int) {
	if g.heap && g.oneIn(6) {
		g.typeSwitch(depth)
		return
	}
	switch g.IntN(8) {
	case 0, 1:
		g.line("if %s {", g.expr("bool", 3))
		g.block(depth)
		if g.oneIn(2) {
			g.line("} else {")
			g.block(depth)
		}
		g.line("}")
	case 2:
		g.switchStatement(depth)
	case 3:
		g.closure(depth)
	case 4:
		label := g.name("skip")
		g.line("if %s { goto %s }\n{", g.expr("bool", 2), label)
		g.block(depth)
		g.line("}\n%s: h++", label)
	default:
		g.loop(depth)
	}
}

func (g *generator) switchStatement(depth int) {
	t, tagged := g.pick(integers...), !g.oneIn(3)
	if tagged {
		g.line("switch %s & 7 {", g.expr(t, 2))
	} else {
		g.line("switch {")
	}
	clauses, constants := 2+g.IntN(4), g.Perm(8)
	otherwise := g.IntN(clauses + 1)
	for i := range clauses {
		switch {
		case i == otherwise:
			g.line("default:")
		case !tagged:
			g.line("case %s:", g.expr("bool", 2))
		case g.oneIn(8):
			g.line("case %d, %s:", constants[i], g.expr(t, 1))
		default:
			g.line("case %d:", constants[i])
		}
		if !g.oneIn(5) {
			g.block(min(depth, 1))
		}
		if i < clauses-1 && g.oneIn(4) {
			g.line("fallthrough")
		}
	}
	g.line("}")
}

func (g *generator) closure(depth int) {
	f, param, loops := variable{name: g.name("f"), typ: g.pick(numbers...)}, g.name("p"), g.loops
	g.line("%s := func(%s %s) %[3]s {", f.name, param, f.typ)
	g.loops = nil
	g.block(depth, variable{name: param, typ: f.typ})
	g.line("return %s + %s\n}\n_ = %s", param, g.expr(f.typ, 1), f.name)
	g.loops, g.closures = loops, append(g.closures, f)
}

func (g *generator) loop(depth int) {
	label, i, v := g.name("loop"), g.name("i"), g.name("e")
	declared := []variable{{name: i, typ: "int"}}
	g.line("%s:", label)
	switch g.IntN(8) {
	case 7:
		row := g.pick(g.indexBelow(2, 2), g.expr("uint8", 1)+"%2", g.expr("uint8", 1)+"%3")
		g.line("for %s%s := range grid[%s] {", i, g.pick("", ", _"), row)
	case 0, 1:
		declared[0].fixed = true
		g.line("for %s := %d; %[1]s < %[3]s; %[1]s += %[4]d {", i, g.IntN(2), g.pick("3", "8", "len(is)", "int("+g.expr("uint8", 1)+"&7)"), 1+g.IntN(2))
	case 2:
		declared[0].typ = g.pick(integers...)
		g.line("for %s := range %s & 7 {", i, g.expr(declared[0].typ, 1))
	default:
		over := [][2]string{{"[]int64", "int64"}, {"[4]uint8", "uint8"}, {"string", "int32"}}[g.IntN(3)]
		declared = append(declared, variable{name: v, typ: over[1]})
		g.line("for %s, %s := range (%s) {", i, v, g.expr(over[0], 2))
	}
	g.line("if h == 1 { break %s }", label)
	g.loops = append(g.loops, label)
	g.block(depth, declared...)
	g.loops = g.loops[:len(g.loops)-1]
	g.line("}")
}
