// Package styles holds interpreters in styles that the other guests lack. Three
// run one small language of integer functions: a tree walker; a register machine
// behind a pointer, with a link register and jump tables; and a stack machine
// with explicit frames and computed jumps. The fourth is a backtracking matcher.
//
// Each interpreter's file stands alone, and is also available as text.
package styles

import (
	_ "embed"
	"math/rand/v2"
)

// The Go files that define the interpreters.
var (
	//go:embed walker.go
	WalkerSource string
	//go:embed register.go
	RegisterSource string
	//go:embed frames.go
	FramesSource string
	//go:embed matcher.go
	MatcherSource string
)

func node(k Kind, children ...*Node) *Node { return &Node{Kind: k, Children: children} }
func number(n int64) *Node                 { return &Node{Kind: Number, Value: n} }
func get(v int64) *Node                    { return &Node{Kind: Get, Value: v} }
func set(v int64, x *Node) *Node           { return &Node{Set, v, []*Node{x}} }
func call(fn int64, x *Node) *Node         { return &Node{Call, fn, []*Node{x}} }
func bump(v int64, by *Node) *Node         { return set(v, node(Add, get(v), by)) }

// times runs body with the variable v going from 0 up to n.
func times(v int64, n, body *Node) *Node {
	return node(Block, set(v, number(0)), node(While, node(Less, get(v), n), node(Block, body, bump(v, number(1)))))
}

// A Sample is a benchmark: a program with an argument that keeps an interpreter busy for some milliseconds.
type Sample struct {
	Name  string
	Funcs []*Node
	N     int64
}

// Samples returns the benchmarks: a loop, calls of a leaf function, recursion, and a jump table.
func Samples() []Sample {
	hash := node(Block, times(1, get(0), set(2, node(Rem, node(Add, node(Mul, get(2), number(31)), get(1)), number(65521)))), get(2))
	steps := node(Block, node(While, node(Less, number(1), get(0)), node(Block,
		set(0, node(If, node(Rem, get(0), number(2)), node(Add, node(Mul, get(0), number(3)), number(1)), node(Div, get(0), number(2)))),
		bump(1, number(1)))), get(1))
	fib := node(If, node(Less, get(0), number(2)), get(0),
		node(Add, call(0, node(Sub, get(0), number(1))), call(0, node(Sub, get(0), number(2)))))
	choice := node(Select, get(1), get(1), number(7), node(Mul, get(1), get(1)), node(Sub, number(0), get(3)))
	return []Sample{
		{"hash", []*Node{hash}, 50_000},
		{"collatz", []*Node{node(Block, times(1, get(0), bump(2, call(1, get(1)))), get(2)), steps}, 1000},
		{"fib", []*Node{fib}, 22},
		{"select", []*Node{node(Block, times(1, get(0), node(Block, set(3, choice), bump(2, get(3)))), get(2))}, 50_000},
	}
}

// Random returns a small program that ends on every argument, though it may divide by zero.
func Random(r *rand.Rand) []*Node {
	funcs := make([]*Node, 1+r.IntN(3))
	for fn := range funcs {
		g := generator{r, int64(fn), int64(len(funcs))}
		funcs[fn] = node(Block, g.expression(3), g.expression(3))
		if fn > 0 && r.IntN(2) == 0 {
			again := node(Add, call(int64(fn), node(Rem, node(Div, get(0), number(2)), number(8))), funcs[fn])
			funcs[fn] = node(If, node(Less, number(0), get(0)), again, g.expression(1))
		}
	}
	return funcs
}

// A generator's function calls only later ones. Its loops count in the last variables, one for each depth.
type generator struct {
	r         *rand.Rand
	fn, funcs int64
}

func (g generator) expression(depth int) *Node {
	const assignable = Variables - 4
	child := func() *Node { return g.expression(depth - 1) }
	switch kind := g.r.IntN(16); {
	case depth == 0 || kind == 0:
		return []*Node{number(g.r.Int64N(19) - 3), get(g.r.Int64N(assignable))}[g.r.IntN(2)]
	case kind < 4:
		return set(g.r.Int64N(assignable), child())
	case kind < 6:
		return node(If, child(), child(), child())
	case kind < 7:
		return times(int64(assignable+depth), node(Rem, get(g.r.Int64N(assignable)), number(5)), child())
	case kind < 8:
		return node(Select, child(), child(), child(), child())
	case kind < 10 && g.fn+1 < g.funcs:
		return call(g.fn+1+g.r.Int64N(g.funcs-g.fn-1), child())
	case kind < 11 && g.r.IntN(4) > 0:
		return node(Div+Kind(g.r.IntN(2)), child(), number(1+g.r.Int64N(9)))
	case kind < 11:
		return node(Div, child(), child())
	}
	return node([]Kind{Add, Sub, Mul, Less, Equal}[g.r.IntN(5)], child(), child())
}
