package vectorize

import (
	"math"

	"github.com/residua/residua/core"
	mir "github.com/residua/residua/machineir"
)

// An id indexes the nodes. A node's operands have lower ids.
type id int32

// The nodes that every graph starts with.
const (
	none id = iota
	never
	always
)

// Nodes have Machine IR's ops, and these. A condition has the type Void until it is packed into a mask.
const (
	outside mir.Op = 0xf0 + iota // the value imm, from before the loop
	stepped                      // start: start + imm*j in iteration j
	carried                      // a parameter of loop inner[imm>>32]; the rest of imm tells them apart
	last                         // x, or packed x, mask: x as it was when each lane last ran segment imm
	passes                       // how often each lane has entered segment imm; packed, it is a last without an x
	choice                       // condition, a, b
	compare                      // x, y: a condition
	both                         // two conditions
	either                       // two conditions
	minimum                      // of two floats, as in Go: a NaN if either is, and -0 before +0
	maximum
	ramp // packed: imm*j for each lane's iteration j
)

// A key is what makes two nodes the same.
type key struct {
	op     mir.Op
	typ    mir.Type // of one lane
	cond   mir.Cond
	packed bool // whether it is a vector, rather than what one iteration computes
	args   [3]id
	imm    int64 // of a load: its index in loads
}

// A node is an expression.
type node struct {
	key
	span
	pos     core.Pos
	segment int32 // the earliest in which it can be computed
	// varying is whether it differs between iterations that run together. For a
	// packed node, it is whether it differs between the vectors that hold them.
	varying bool
	indexed bool // whether it depends on the iteration's number other than through memory
	bounded bool // whether it depends on an integer that is neither a constant nor a lane's data
	mutable bool // whether it depends on memory that the loop may change
	tells   telling
	live    bool
	uses    uint8  // by live nodes and by the loop itself; 2 stands for more
	width   uint8  // the widest lanes that go into it, in bytes
	params  uint32 // the parameters of the loop, other than counters, that it depends on
	next    id     // of a carried node: its value in the next iteration
	rewrite id     // what it adds to the reduction in hand
	wrapped bool   // whether that was worked out only under an extension
	lanes   [4]id  // its packed forms, by width

	users, sibling id // chain the nodes that share their first operand
}

func (v *Vectorizer) at(n id) *node { return &v.nodes[n] }

func (v *Vectorizer) startGraph() {
	v.nodes = append(v.nodes, node{}, node{key: key{op: mir.Const}}, node{key: key{op: mir.Const, imm: 1}})
}

// intern returns the node with a key, making it if it is new.
func (v *Vectorizer) intern(k key) id {
	if v.reason != "" {
		return none
	}
	for n := v.at(k.args[0]).users; n != none; n = v.at(n).sibling {
		if v.at(n).key == k {
			return n
		}
	}
	if len(v.nodes) == maxNodes {
		return v.refuse(tooLarge)
	}
	n, first := id(len(v.nodes)), v.at(k.args[0])
	made := node{key: k, pos: v.Pos, width: 1, sibling: first.users}
	first.users = n
	for _, arg := range k.args {
		a := v.at(arg)
		made.segment, made.width, made.params = max(made.segment, a.segment), max(made.width, a.width), made.params|a.params
		made.varying, made.indexed, made.bounded = made.varying || a.varying, made.indexed || a.indexed, made.bounded || a.bounded
		made.tells, made.mutable = max(made.tells, a.tells), made.mutable || a.mutable
	}
	if k.typ != mir.Void {
		made.tells, made.bounded = nothing, k.typ.IsInt() && (made.bounded || k.op == outside)
		if !k.packed && !k.typ.IsFloat() {
			made.span = v.spanOf(&k)
		}
	}
	if made.varying && k.typ.IsFloat() {
		made.width = max(made.width, uint8(k.typ.Size()))
	}
	v.nodes = append(v.nodes, made)
	return n
}

func (v *Vectorizer) make(o mir.Op, t mir.Type, args ...id) id {
	k := key{op: o, typ: t}
	copy(k.args[:], args)
	return v.intern(k)
}

func (v *Vectorizer) constant(t mir.Type, x int64) id {
	return v.intern(key{op: mir.Const, typ: t, imm: t.Wrap(x)})
}

func (v *Vectorizer) known(n id) (int64, bool) { return v.at(n).imm, v.at(n).op == mir.Const }

func (v *Vectorizer) is(n id, x int64) bool { return v.at(n).op == mir.Const && v.at(n).imm == x }

// convert returns a Convert op of x.
func (v *Vectorizer) convert(o mir.Op, t mir.Type, x id) id {
	from := v.at(x)
	if k, ok := v.known(x); ok {
		folded, _ := mir.Fold(o, t, from.typ, k, k)
		return v.constant(t, folded)
	}
	width := int(o.Info().Width)
	switch {
	case width != 0 && from.typ == t && from.within(spanOfLane(width, o.Is(mir.Signed))):
		return x
	case o == mir.Narrow && from.op == stepped:
		stride := from.imm
		return v.linear(v.convert(o, t, from.args[0]), stride)
	case width == 4 && from.op == stepped:
		return v.extendLinear(o, x)
	case o == mir.IntToFloat && from.op == stepped && from.typ == mir.I64 && v.bytes < 64:
		v.requireWithin(x, spanOfLane(4, true))
		x = v.convert(mir.Narrow, mir.I32, x)
	}
	return v.make(o, t, x)
}

// binary returns a Binary op of x and y.
func (v *Vectorizer) binary(o mir.Op, x, y id) id {
	if v.reason != "" {
		return none
	}
	t := v.at(x).typ
	if v.at(x).op == mir.Const && o < outside && o.Is(mir.Commutes) {
		x, y = y, x
	}
	if t.IsFloat() {
		return v.floatBinary(o, x, y)
	}
	if k, ok := v.known(y); ok {
		if j, ok := v.known(x); ok {
			if folded, ok := mir.Fold(o, t, t, j, k); ok {
				return v.constant(t, folded)
			}
		}
		if k == 0 && (o == mir.ShrU || o == mir.ShrS) || k == identity(o, t) && (o == mir.And || o == mir.Or || o == mir.Xor) {
			return x
		}
	}
	if n := v.affine(o, x, y); n != none {
		return n
	}
	return v.make(o, t, x, y)
}

func (v *Vectorizer) binaryImm(o mir.Op, x id, y int64) id {
	return v.binary(o, x, v.constant(v.at(x).typ, y))
}

// identity returns the constant that an associative op leaves others unchanged with.
func identity(o mir.Op, t mir.Type) int64 {
	switch o {
	case mir.Mul:
		return 1
	case mir.And, mir.MinU:
		return -1
	case mir.FMin, mir.FMax, minimum, maximum:
		infinity := math.Inf(1)
		if o == mir.FMax || o == maximum {
			infinity = -infinity
		}
		if t.Lane() == mir.F32 {
			return int64(math.Float32bits(float32(infinity)))
		}
		return int64(math.Float64bits(infinity))
	case mir.MinS:
		return spanOfLane(t.Lane().Size(), true).hi
	case mir.MaxS:
		return spanOfLane(t.Lane().Size(), true).lo
	}
	return 0
}
