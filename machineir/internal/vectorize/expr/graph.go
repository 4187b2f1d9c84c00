// Package expr is the vectorizer's graph of expressions: what one iteration of a
// loop computes, without branches. Equal expressions share a node. The
// constructors fold constants and keep normal forms, and every rewrite that they
// make is valid for all values; one that needs a guard belongs to package analyze.
package expr

import (
	"iter"

	"github.com/residua/residua/core"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/facts"
	"github.com/residua/residua/machineir/internal/vectorize/refusal"
)

// An ID indexes the nodes. A node's operands have lower IDs.
type ID int32

// The nodes that every graph starts with: no node, and the two constant conditions.
const (
	None ID = iota
	Never
	Always
)

// Nodes have Machine IR's ops, and these. A condition has the type Void until it is packed into a mask.
const (
	Outside mir.Op = 0xe0 + iota // the value Imm, from before the loop
	Affine                       // start: start + Imm*j in iteration j
	Carried                      // first: a parameter of the loop at Node.Level; the rest of Imm tells them apart
	Last                         // x, or packed x, mask: x as it was when each lane last ran segment Imm
	Passes                       // how often each lane has entered segment Imm; packed, it is a Last without an x
	Choice                       // condition, a, b
	Compare                      // x, y: a condition
	Both                         // two conditions
	Either                       // two conditions
	Minimum                      // of two floats, as in Go: a NaN if either is, and -0 before +0
	Maximum
	Current  // the first of the iterations that run together
	Step     // how many run together
	Bits     // word: a condition, which holds in iteration Current+k if bit k of the uniform word is set
	Table    // x: each of its bytes replaced by that entry of table Imm
	Ramp     // packed: Imm*j for each lane's iteration j
	Chunks   // packed: a vector of the chunks of an interleaved load; see Plan.ChunksOf
	Prefixes // packed x: each lane combined, by the op Imm, with those before it
	Total    // packed: in every lane, what reduction Imm was before iteration Current
)

// maxNodes bounds the work spent on a loop. Choices can multiply, so the limit on instructions does not.
const maxNodes = 8000

// A Key is what makes two nodes the same.
type Key struct {
	Op     mir.Op
	Type   mir.Type // of one lane
	Cond   mir.Cond
	Packed bool // whether it is a vector, rather than what one iteration computes
	Args   [3]ID
	Imm    int64 // of a load: its index in the plan's loads
}

// A Node is an expression. Intern derives its properties from those of its
// operands, and whoever makes a source of one, such as a load, sets it.
type Node struct {
	Key
	// Range holds every value of an integer in every lane, also in those that
	// a condition masks off. So it never draws on conditions.
	Range   facts.Interval
	Pos     core.Pos
	Segment int32 // the earliest in which it can be computed
	// Varying is whether it differs between iterations that run together; if not, it is uniform.
	// For a packed node, it is whether it differs between the vectors that hold them.
	Varying bool
	Indexed bool // whether it depends on the iteration's number other than through memory
	Bounded bool // whether it depends on an integer that is neither a constant nor a lane's data
	Mutable bool // whether it depends on memory that the loop may change
	Subject Subject
	Width   uint8  // the widest lanes that go into it, in bytes
	Params  uint32 // a bit for each parameter of the loop, other than a counter, that it depends on
	Next    ID     // of a Carried node: its value in the next iteration

	users, sibling ID // chain the nodes that share their first operand
}

// Level returns the index, among the plan's loops, of the one that a Carried node is a parameter of.
func (n *Node) Level() int32 { return int32(n.Imm >> 32) }

// A Graph holds the nodes of one loop. Its first refusal sticks, and the
// constructors then give None, so callers need to test for one only now and then.
type Graph struct {
	Pos core.Pos // of the nodes that are made

	f      *mir.Func
	nodes  []Node
	tables []string
	reason refusal.Reason
}

// Reset empties the graph, for a loop of f.
func (g *Graph) Reset(f *mir.Func) {
	*g = Graph{f: f, nodes: append(g.nodes[:0], Node{}, Node{Key: Key{Op: mir.Const}}, Node{Key: Key{Op: mir.Const, Imm: 1}})}
}

// At returns a node. The pointer is stale once another is made.
func (g *Graph) At(n ID) *Node { return &g.nodes[n] }

// Len returns the ID that the next node will have.
func (g *Graph) Len() ID { return ID(len(g.nodes)) }

// Refuse keeps the loop scalar. It returns None, to stand in for a node that could not be made.
func (g *Graph) Refuse(reason refusal.Reason) ID {
	if !g.Refused() {
		g.reason = reason
	}
	return None
}

// Refused reports whether the loop has been refused.
func (g *Graph) Refused() bool { return g.reason != refusal.None }

// Reason returns the first refusal.
func (g *Graph) Reason() refusal.Reason { return g.reason }

// Users yields the nodes whose first operand is n.
func (g *Graph) Users(n ID) iter.Seq[ID] {
	return func(yield func(ID) bool) {
		for user := g.At(n).users; user != None && yield(user); {
			user = g.At(user).sibling
		}
	}
}

// Intern returns the node with a key, making it if it is new.
func (g *Graph) Intern(k Key) ID {
	if g.Refused() {
		return None
	}
	for n := range g.Users(k.Args[0]) {
		if g.At(n).Key == k {
			return n
		}
	}
	if g.Len() == maxNodes {
		return g.Refuse(refusal.TooLarge)
	}
	n, first := g.Len(), g.At(k.Args[0])
	made := Node{Key: k, Pos: g.Pos, Width: 1, sibling: first.users}
	first.users = n
	for _, arg := range k.Args {
		a := g.At(arg)
		made.Segment, made.Width, made.Params = max(made.Segment, a.Segment), max(made.Width, a.Width), made.Params|a.Params
		made.Varying, made.Indexed, made.Bounded = made.Varying || a.Varying, made.Indexed || a.Indexed, made.Bounded || a.Bounded
		made.Subject, made.Mutable = max(made.Subject, a.Subject), made.Mutable || a.Mutable
	}
	if k.Type != mir.Void {
		made.Subject, made.Bounded = Floats, k.Type.IsGeneral() && (made.Bounded || k.Op == Outside)
		if !k.Packed && !k.Type.IsFloat() {
			made.Range = g.rangeOf(&k)
		}
	}
	if made.Varying && k.Type.IsFloat() {
		made.Width = max(made.Width, uint8(k.Type.Size()))
	}
	g.nodes = append(g.nodes, made)
	return n
}

// Make returns an op of operands, as it stands.
func (g *Graph) Make(o mir.Op, t mir.Type, args ...ID) ID {
	k := Key{Op: o, Type: t}
	copy(k.Args[:], args)
	return g.Intern(k)
}

// Const returns the constant of type t that has the low bits of x.
func (g *Graph) Const(t mir.Type, x int64) ID {
	return g.Intern(Key{Op: mir.Const, Type: t, Imm: t.Wrap(x)})
}

// Known returns the value of a constant.
func (g *Graph) Known(n ID) (int64, bool) { return g.At(n).Imm, g.At(n).Op == mir.Const }

// Is reports whether a node is the constant x.
func (g *Graph) Is(n ID, x int64) bool { return g.At(n).Op == mir.Const && g.At(n).Imm == x }
