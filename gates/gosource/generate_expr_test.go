//go:build amd64 || arm64

package gosource

import (
	"fmt"
	"slices"
	"strings"
)

// operand returns an expression or a constant.
func (g *generator) operand(t string, depth int) string {
	if g.oneIn(4) && slices.Contains(numbers, t) {
		return t + "(" + g.constant(t) + ")"
	}
	return g.expr(t, depth)
}

// constant returns a constant that fits t and is not zero.
func (g *generator) constant(t string) string {
	if slices.Contains(floats, t) {
		return g.pick("1", "-1", "0.1", "2.5", "-1e30", "3", "0.5")
	}
	width := 64
	fmt.Sscanf(strings.TrimPrefix(t, "u"), "int%d", &width)
	if t[0] == 'u' {
		return g.pick("1", "2", "3", "7", "10", "128", fmt.Sprint(^uint64(0)>>(64-width)), fmt.Sprint(g.Uint64()>>(64-width)|1))
	}
	return g.pick("1", "-1", "2", "3", "-7", "8", "100", fmt.Sprint(int64(-1)<<(width-1)), fmt.Sprint(int64(g.Uint64())>>(64-width)|1))
}

// index returns an index that is usually below 8.
func (g *generator) index(depth int) string { return g.indexBelow(8, depth) }

func (g *generator) indexBelow(limit, depth int) string {
	switch {
	case depth <= 0 || g.oneIn(4):
		return fmt.Sprint(g.IntN(limit))
	case g.oneIn(60):
		return g.expr(g.pick(integers...), depth-1)
	}
	return fmt.Sprintf("%s&%d", g.expr(g.pick(integers...), depth-1), limit-1)
}

// variable returns a variable of type t that may be assigned, if there is one.
func (g *generator) variable(t string) (variable, bool) {
	for _, i := range g.Perm(len(g.vars)) {
		if v := g.vars[i]; v.typ == t && !v.fixed {
			return v, true
		}
	}
	return variable{}, false
}

// place returns something of type t that has an address, if there is any.
func (g *generator) place(t string, depth int) (variable, bool) {
	if v, ok := g.variable(t); ok && (depth <= 0 || !g.oneIn(3)) {
		return v, true
	}
	within := func(t string) string {
		outer, _ := g.place(t, depth-1)
		return outer.name
	}
	var name string
	switch t {
	case "int64":
		name = "is[" + g.index(depth) + "]"
		if depth > 0 && g.oneIn(6) {
			name = g.expr("[]int64", depth-1) + "[0]"
		}
	case "uint8":
		name = "bs[" + g.index(depth) + "]"
		if g.oneIn(2) {
			name = within("[4]uint8") + "[" + g.indexBelow(4, depth) + "]"
		}
	case "float64":
		name = g.pick("fs["+g.index(depth)+"]", within("pair")+".b")
	case "int32":
		name = within(g.pick("pair", "*pair", "record")) + ".a"
	case "int16":
		name = within("record") + ".large[" + g.indexBelow(32, depth) + "]"
	case "int":
		name = within("record") + ".sp"
	case "[4]uint8":
		name = within("record") + ".small"
	case "pair":
		name = g.pick(within("record")+".pair", "(*"+within("*pair")+")")
	case "*pair":
		name = within("record") + ".link"
	default:
		return g.variable(t)
	}
	return variable{name: name, typ: t}, true
}

// expr returns an expression of type t that is not a constant.
func (g *generator) expr(t string, depth int) string {
	if depth <= 0 || g.oneIn(6) {
		return g.leaf(t, depth)
	}
	depth--
	if g.oneIn(4) {
		return g.sideEffect(t, depth)
	}
	if g.heap && (g.oneIn(4) || slices.Contains(heapTypes, t)) {
		if e, ok := g.heapExpr(t, depth); ok {
			return e
		}
	}
	switch t {
	case "bool":
		return g.condition(depth)
	case "string":
		return g.pick(g.expr(t, depth)+"["+g.indexBelow(2, depth)+":]", "max("+g.expr(t, depth)+`, "héllo, wörld")`)
	case "[]int64":
		return g.pick(g.expr(t, depth), "is") + g.pick("["+g.indexBelow(2, depth)+":]", "["+g.indexBelow(2, depth+1)+":2+"+g.parenthesized(depth)+"]", "[:2:3]")
	case "pair":
		return g.pick("(pair{"+g.operand("int32", depth)+", "+g.operand("float64", depth)+"})", g.expr(t, depth)+".scaled("+g.operand("int32", depth)+")")
	case "[4]uint8":
		return g.pick("([4]uint8{"+g.operand("uint8", depth)+", 2: "+g.expr("uint8", depth)+"})", "[4]uint8(bs["+g.indexBelow(4, depth)+":])")
	case "record":
		return "(record{sp: " + g.expr("int", depth) + ", small: " + g.expr("[4]uint8", depth) + ", link: r.link})"
	case "*pair":
		return g.leaf(t, depth)
	}
	return g.number(t, depth)
}

func (g *generator) parenthesized(depth int) string { return "(" + g.indexBelow(4, depth) + ")" }

func (g *generator) leaf(t string, depth int) string {
	if v := g.vars[len(g.vars)-1-g.IntN(min(len(g.vars), 3))]; slices.Contains(integers, v.typ) && slices.Contains(numbers, t) && g.oneIn(2) {
		return t + "(" + v.name + ")"
	}
	if place, ok := g.place(t, depth); ok {
		return place.name
	}
	if leaf, ok := heapLeaf(t); ok {
		return leaf
	}
	switch t {
	case "bool":
		return "(x < y)"
	case "[]int64":
		return "is"
	}
	return t + "(" + g.leaf(g.pick("int64", "uint8"), depth) + ")"
}

func (g *generator) sideEffect(t string, depth int) string {
	if i := slices.IndexFunc(g.closures, func(f variable) bool { return f.typ == t || g.oneIn(2) }); i >= 0 && slices.Contains(integers, t) {
		return t + "(" + g.closures[i].name + "(" + g.operand(g.closures[i].typ, depth) + "))"
	}
	if slices.Contains(numbers, t) && g.oneIn(3) {
		return t + "(" + g.pick("r.pop()", "r.pop()", "r.peek()", "r.push("+g.operand("int16", depth)+")",
			"steps[r.sp&1"+g.pick("", "&len(is)")+"](r.pop())", "copy(is[1:], is)") + ")"
	}
	if place, ok := g.place(t, depth); ok {
		return g.pick("swap", "slowSwap") + "(&" + place.name + ", " + g.operand(t, depth) + ")"
	}
	return "last(" + g.expr(t, depth) + ", " + g.expr(t, depth) + ")"
}

func (g *generator) condition(depth int) string {
	t, operator := g.pick(append(numbers, "string")...), g.pick("==", "!=", "<", "<=", ">", ">=")
	switch g.IntN(9) {
	case 8:
		return g.comparisonBeforeCall(depth)
	case 0:
		return "!" + g.expr("bool", depth)
	case 1, 2:
		t, operator = "bool", g.pick("&&", "||")
	case 3:
		t, operator = g.pick("pair", "[4]uint8", "*pair", "record", "bool"), g.pick("==", "!=")
	}
	return "(" + g.expr(t, depth) + " " + operator + " " + g.operand(t, depth) + ")"
}

// comparisonBeforeCall compares a struct or array, perhaps converted, and then changes it in a call.
func (g *generator) comparisonBeforeCall(depth int) string {
	t := g.pick("pair", "[4]uint8")
	place, _ := g.place(t, depth)
	left := g.pick(place.name, t+"("+place.name+")", "(pair{a: "+place.name+".a, b: r.b})")
	if t != "pair" {
		left = g.pick(place.name, "quad("+place.name+")", "([4]uint8{"+place.name+"[0], 1: r.small[1]})")
	}
	sides := []string{left, g.pick(place.name, g.expr(t, depth))}
	first := g.IntN(2)
	return fmt.Sprintf("first(%s == %s, slowSwap(&%s, %s))", sides[first], sides[1-first], place.name, g.expr(t, depth))
}

// untypedCount returns a shift count that is made of untyped constants but is not constant.
func (g *generator) untypedCount(depth int) string {
	k := "(" + g.expr("uint8", depth) + g.pick("&63", "&63|60", "|63") + ")"
	return fmt.Sprintf(g.pick("(1<<%s>>62&3)", "(3<<%s/5%%64)", "(^(1<<%s)>>59)", "(-(1<<%s)%%9)", "('a'<<%s>>28&7)"), k)
}

// generic returns a number from a function whose translation depends on its type arguments.
func (g *generator) generic(depth int) string {
	place, _ := g.place("pair", depth)
	return g.pick(
		"bindThenSet("+g.pick(place.name, "&"+place.name, "&r", "linked{r.link}")+", &"+g.pick(place.name, "r.pair", "*r.link")+")",
		"real(twice(complex("+g.expr(g.pick(floats...), depth)+", 1)))", "twice("+g.expr(g.pick(numbers...), depth)+")",
		"count(grid[:], uint64("+g.indexBelow(2, depth+1)+"))",
	)
}

func (g *generator) number(t string, depth int) string {
	switch g.IntN(13) {
	case 12:
		return t + "(" + g.generic(depth) + ")"
	case 0, 1:
		return t + "(" + g.expr(g.pick(numbers...), depth) + ")"
	case 2:
		return g.pick("min(", "max(") + g.expr(t, depth) + ", " + g.operand(t, depth) + ")"
	case 3:
		return "(-" + g.expr(t, depth) + ")"
	case 4:
		return t + "(" + g.pick(
			"len("+g.expr(g.pick("string", "[]int64"), depth)+")", "table["+g.index(depth)+"]", g.expr("string", depth)+"[0]",
			g.expr("pair", depth)+".a", g.expr("[4]uint8", depth)+"["+g.indexBelow(4, depth)+"]",
			g.pick("bits.OnesCount32(", "bits.Len32(", "bits.TrailingZeros32(", "bits.ReverseBytes32(")+g.expr("uint32", depth)+")",
			g.pick("math.Floor(", "math.Abs(", "math.Sqrt(", "math.Round(")+g.expr("float64", depth)+")",
		) + ")"
	}
	left := g.expr(t, depth)
	operator, right := g.operation(t, depth)
	return "(" + left + " " + operator + " " + right + ")"
}

// operation returns an operator on t and its right operand.
func (g *generator) operation(t string, depth int) (operator, right string) {
	if slices.Contains(floats, t) {
		return g.pick("+", "-", "*", "/"), g.operand(t, depth)
	}
	operator = g.pick("+", "+", "-", "*", "&", "|", "^", "&^", "/", "%", "<<", ">>")
	switch {
	case (operator == "/" || operator == "%") && g.oneIn(2):
		return operator, "(" + g.expr(t, depth) + g.pick("|1", "|1", "|1", "") + ")"
	case operator == "/" || operator == "%":
		return operator, g.constant(t)
	case operator == "<<" || operator == ">>":
		if g.oneIn(4) {
			return operator, g.untypedCount(depth)
		}
		if g.oneIn(30) {
			return operator, g.expr("int8", depth)
		}
		return operator, g.pick(fmt.Sprint(g.IntN(70)), "("+g.expr(g.pick(integers...), depth)+"&63)", g.expr(g.pick("uint8", "uint64"), depth))
	}
	return operator, g.operand(t, depth)
}
