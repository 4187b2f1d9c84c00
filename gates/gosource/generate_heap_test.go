//go:build amd64 || arm64

package gosource

import "slices"

// heapTypes are the types that only a function with the heap has. testdata/random/heap.go declares what they need.
var heapTypes = []string{"shape", "any", "step", "*node", "error"}

// anyType returns a type for a variable or an assignment.
func (g *generator) anyType() string {
	if g.heap && g.oneIn(3) {
		return g.pick(heapTypes...)
	}
	return g.pick(allTypes...)
}

// heapExpr returns an expression of type t that uses the heap, if it has one. The capacity of what append
// and conversions allocate is up to Go's compiler, so it is never seen.
func (g *generator) heapExpr(t string, depth int) (string, bool) {
	e := func(t string) string { return g.expr(t, depth) }
	var forms []func() string
	switch {
	case t == "shape":
		forms = []func() string{
			func() string { return "shape(" + e(g.pick("pair", "*pair", "*node")) + ")" },
			func() string { return "shape(meters(" + e("int16") + "))" },
			func() string { return "shape(&record{pair: " + e("pair") + "})" },
			func() string { return "or[shape](" + e("any") + ", " + e("pair") + ")" },
		}
	case t == "any":
		forms = []func() string{func() string {
			return "any(" + e(g.pick("int64", "uint8", "float64", "string", "bool", "pair", "*pair", "[4]uint8", "shape", "shape", "error")) + ")"
		}}
	case t == "step":
		forms = []func() string{
			func() string { return "counter(" + e("int64") + ")" },
			func() string { return "compose(" + e("step") + ", " + e("step") + ")" },
			func() string { return "step(" + e(g.pick("*node", "shape")) + ".plus)" },
			func() string {
				return "step(func(n int64) int64 { kept += n; return kept ^ " + g.pick("1", "n") + " })"
			},
		}
	case t == "*node":
		forms = []func() string{
			func() string { return "(&node{" + e("int64") + ", " + e("*node") + "})" },
			func() string { return "reverse(" + e("*node") + ")" },
		}
	case t == "error":
		forms = []func() string{
			func() string { return "errors.New(" + e("string") + ")" },
			func() string { return `fmt.Errorf("%d: %w", ` + e("int64") + ", " + e("error") + ")" },
			func() string { return g.pick("errStop", "error(nil)") },
		}
	case t == "string":
		forms = []func() string{
			func() string { return "short(" + e(t) + ` + "-" + ` + e(t) + ")" },
			func() string {
				return "(string(bs[" + g.indexBelow(4, depth) + ":]) + string(rune(" + e("int32") + ")))"
			},
			func() string { return "string([]" + g.pick("byte", "rune") + "(" + e(t) + "))" },
			func() string { return `short(fmt.Sprintf("%x|%v", ` + e("int64") + ", " + e(t) + "))" },
		}
	case t == "[]int64":
		forms = []func() string{
			func() string { return "clip(append(clip(" + e(t) + "), " + e("int64") + ", 2, 3))" },
			func() string { return "append(is[:2], " + e("int64") + ")" },
			func() string { return "clip(append([]int64{1, 2, 3, 4, 5}, " + e(t) + "...))" },
			func() string { return "make([]int64, 5+" + e("uint8") + "&3, " + g.pick("8", "8", "8", "7") + ")" },
		}
	case t == "*pair":
		forms = []func() string{func() string { return g.pick("new("+e("pair")+")", "(&pair{a: "+e("int32")+"})") }}
	case t == "bool":
		forms = []func() string{
			func() string { u := g.pick("any", "shape", "*node", "error"); return "(" + e(u) + " == " + e(u) + ")" },
			func() string { return "(" + e("any") + " != " + e(g.pick("int64", "pair", "shape")) + ")" },
			func() string { return "errors.Is(" + e("error") + ", errStop)" },
		}
	case slices.Contains(integers, t):
		forms = []func() string{
			func() string { return t + "(" + e("shape") + ".plus(" + e("int64") + "))" },
			func() string { return t + "(" + e("step") + "(" + e("int64") + "))" },
			func() string { return t + "(or[int64](" + e("any") + ", 5))" },
			func() string { return t + "(" + g.pick("any(x)", "any(y)", "any(x)", e("any")) + ".(int64))" },
		}
	default:
		return "", false
	}
	return forms[g.IntN(len(forms))](), true
}

// heapLeaf returns the plainest expression of a heap type.
func heapLeaf(t string) (string, bool) {
	leaf, ok := map[string]string{"shape": "shape(r.pair)", "any": "any(y)", "step": "step(triple)", "*node": "(&node{value: x})", "error": "errStop"}[t]
	return leaf, ok
}

// typeSwitch writes a switch whose clauses use its variable.
func (g *generator) typeSwitch(depth int) {
	v := g.name("t")
	g.line("switch %s := %s.(type) {", v, g.expr("any", 2))
	cases := []string{"int64", "string", "pair", "*pair", "shape", "error", "nil", "bool, uint8"}
	for _, i := range g.Perm(len(cases))[:3] {
		g.line("case %s:", cases[i])
		t := cases[i]
		if t == "nil" || t == "bool, uint8" {
			t = "any"
		}
		g.block(min(depth, 1), variable{name: v, typ: t})
	}
	g.line("}")
}
