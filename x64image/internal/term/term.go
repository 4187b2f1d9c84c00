// Package term is the language in which Machine IR and machine code are compared.
//
// A term is a run of 1 to 64 bytes with no type, made from symbols and constants.
// Terms are hash-consed and the constructors normalize, so that the few ways in
// which code may compute a value all give one Term, and comparing two costs nothing.
// Equal terms have equal values; unequal terms prove nothing.
//
// Every rewrite in this package is trusted. Each is an identity of bit vectors, but for
// the order of a float sum's or product's operands, which chooses only a NaN's payload.
package term

import (
	"math/bits"

	ir "github.com/residua/residua/machineir"
	"github.com/residua/residua/x64image/internal/scratch"
)

// Term names a node of a Table.
type Term int32

// Poison is bytes of which nothing is known. It has size 0, anything made from
// it is Poison, and so is anything made from operands whose sizes do not fit.
// It must never be taken as equal to itself.
const Poison Term = 0

// The operations that terms have besides those of Machine IR.
const (
	Symbol  ir.Op = 128 + iota // an unknown, distinct from all others
	Padded                     // A in the low bytes, and a fresh unknown above
	Low                        // the low bytes of A
	High                       // the upper half of A
	Concat                     // A, and B above it
	ZeroExt                    // each lane of A, which has the type From, extended
	SignExt                    //
	Offset                     // A + Imm
	Scale                      // A * Imm
	Bit                        // the byte 1 if the scalar mask A is set, else 0
	Either                     // A | B, where each is a byte that is 0 or 1
	Choose                     // B if the scalar mask A is set, else C
)

// Node is an operation on terms. An operation of Machine IR means what it does
// there, on lanes of type Lane, with these differences: Const repeats Imm every 8
// bytes, a scalar shift's count is one byte, and Blend looks at the top bit of each lane.
//
// It is nested so that the compiler keeps it in registers, which it does for no struct of more than four fields.
type Node struct {
	Head
	Args
	Imm int64
}

// Head is a node's operation and shape.
type Head struct {
	Op     ir.Op
	Lane   ir.Type
	Size   uint8
	Detail uint8 // the ir.Cond of a Mask, or the ir.Type of the lanes that a conversion reads
}

// Args are a node's operands. Those that it lacks are Poison.
type Args struct{ A, B, C Term }

// Table holds terms. Reset makes it ready for use.
//
// The first node that is made from an operand is found through that operand, which is
// likely to be in the cache. Only constants and an operand's later users are hashed.
type Table struct {
	nodes  []Node
	users  []Term // for each node, the first whose latest operand it is
	slots  []Term // open addressing with linear probing; at most a third are taken
	hashed []Term // those in the slots
	shift  uint8  // turns a hash into a slot
}

// Reset forgets all terms, and makes room for about n.
func (t *Table) Reset(n int) {
	t.nodes, t.users, t.hashed = scratch.Empty(t.nodes, 2*n), scratch.Empty(t.users, 2*n), t.hashed[:0]
	t.fresh(Node{}) // Poison
	t.resize(bits.Len(uint(n) | 127))
}

func (t *Table) resize(log int) {
	t.slots, t.shift = scratch.Zeroed(t.slots, 1<<log), uint8(64-log)
	for _, x := range t.hashed {
		i := t.hash(t.nodes[x])
		for t.slots[i] != Poison {
			i = (i + 1) & (len(t.slots) - 1)
		}
		t.slots[i] = x
	}
}

// hash returns the first slot to try for n.
func (t *Table) hash(n Node) int {
	const k1, k2 = 0x9e3779b97f4a7c15, 0xc2b2ae3d27d4eb4f
	x := (uint64(n.Op)|uint64(n.Size)<<8|uint64(n.A)<<16^uint64(n.B)<<40)*k1 + uint64(n.Imm) + uint64(n.C)
	return int((x ^ x>>32) * k2 >> (t.shift & 63))
}

// intern returns the one term that n is.
func (t *Table) intern(n Node) Term {
	if latest := max(n.A, n.B); latest != Poison {
		first := t.users[latest]
		if first == Poison {
			first = t.fresh(n)
			t.users[latest] = first
			return first
		} else if t.is(first, n) {
			return first
		}
	}
	i := t.hash(n)
	for ; t.slots[i] != Poison; i = (i + 1) & (len(t.slots) - 1) {
		if t.is(t.slots[i], n) {
			return t.slots[i]
		}
	}
	x := t.fresh(n)
	t.slots[i], t.hashed = x, append(t.hashed, x)
	if 3*len(t.hashed) > len(t.slots) {
		t.resize(65 - int(t.shift))
	}
	return x
}

func (t *Table) is(x Term, n Node) bool {
	m := &t.nodes[x]
	return m.A == n.A && m.Imm == n.Imm && m.B == n.B && m.C == n.C && m.Head == n.Head
}

func (t *Table) fresh(n Node) Term {
	t.nodes, t.users = append(t.nodes, n), append(t.users, Poison)
	return Term(len(t.nodes) - 1)
}

// Node returns what x is made of.
func (t *Table) Node(x Term) Node { return t.nodes[x] }

// Size returns the number of bytes of x.
func (t *Table) Size(x Term) int { return int(t.nodes[x].Size) }

// Symbol returns a new unknown. Its number is only for messages: a value of Machine IR, or a Name.
func (t *Table) Symbol(size int, number int64) Term {
	return t.fresh(Node{Head{Op: Symbol, Size: uint8(size)}, Args{}, number})
}

// Pad returns size bytes whose low bytes are x, or as many of them as fit.
func (t *Table) Pad(x Term, size int) Term {
	if x == Poison || t.Size(x) >= size {
		return t.Low(x, size)
	}
	return t.fresh(Node{Head{Op: Padded, Size: uint8(size)}, Args{A: x}, 0})
}

// Int returns the integer type of a size of 1, 2, 4 or 8 bytes.
func Int(size int) ir.Type { return ir.I8 + ir.Type(bits.TrailingZeros(uint(size))) }
