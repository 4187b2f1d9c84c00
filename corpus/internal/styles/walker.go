package styles

// A Kind is what a node of a syntax tree does. Every node has an integer value.
type Kind uint8

// The kinds.
const (
	Number Kind = iota // Value
	Get                // the variable Value
	Set                // assigns its child to the variable Value
	Add
	Sub
	Mul
	Div
	Rem
	Less
	Equal
	Block  // its last child, after the others
	If     // its second or third child
	While  // 0, after running its second child for as long as its first is not 0
	Select // the child after the first that the first numbers, modulo their count
	Call   // the function Value on its child
)

// Variables is how many variables a function has. The first is its parameter.
const Variables = 8

// A Node is an expression.
type Node struct {
	Kind     Kind
	Value    int64
	Children []*Node
}

type scope struct {
	funcs []*Node
	vars  [Variables]int64
}

// Walk calls the first function by walking its tree.
func Walk(funcs []*Node, n int64) int64 { return apply(funcs, 0, n) }

func apply(funcs []*Node, fn int64, n int64) int64 {
	s := scope{funcs: funcs}
	s.vars[0] = n
	return s.eval(funcs[fn])
}

func (s *scope) eval(n *Node) int64 {
	switch n.Kind {
	case Number:
		return n.Value
	case Get:
		return s.vars[n.Value]
	case Set:
		v := s.eval(n.Children[0])
		s.vars[n.Value] = v
		return v
	case Block:
		var last int64
		for _, child := range n.Children {
			last = s.eval(child)
		}
		return last
	case If:
		if s.eval(n.Children[0]) != 0 {
			return s.eval(n.Children[1])
		}
		return s.eval(n.Children[2])
	case While:
		for s.eval(n.Children[0]) != 0 {
			s.eval(n.Children[1])
		}
		return 0
	case Select:
		arms := n.Children[1:]
		return s.eval(arms[uint64(s.eval(n.Children[0]))%uint64(len(arms))])
	case Call:
		return apply(s.funcs, n.Value, s.eval(n.Children[0]))
	}
	return s.binary(n)
}

func (s *scope) binary(n *Node) int64 {
	x := s.eval(n.Children[0])
	y := s.eval(n.Children[1])
	switch n.Kind {
	case Add:
		return x + y
	case Sub:
		return x - y
	case Mul:
		return x * y
	case Div:
		return x / y
	case Rem:
		return x % y
	}
	if n.Kind == Less && x < y || n.Kind == Equal && x == y {
		return 1
	}
	return 0
}
