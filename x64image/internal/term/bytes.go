package term

// This file makes constants, and terms that only move, drop or extend bytes.

import (
	"encoding/binary"

	ir "github.com/residua/residua/machineir"
)

// Const returns the constant that has the low bytes of x, repeated if size is more than 8.
func (t *Table) Const(size int, x int64) Term {
	if size == 0 {
		return Poison
	}
	return t.intern(Node{Head{Op: ir.Const, Size: uint8(size)}, Args{}, wrap(size, x)})
}

// wrap sign-extends the low bytes of x.
func wrap(size int, x int64) int64 {
	spare := uint(64-8*min(size, 8)) & 63
	return x << spare >> spare
}

// unsigned zero-extends the low bytes of x.
func unsigned(size int, x int64) int64 {
	spare := uint(64-8*min(size, 8)) & 63
	return int64(uint64(x) << spare >> spare)
}

// repeat fills a word with the low bytes of x.
func repeat(size int, x int64) int64 {
	for x = unsigned(size, x); size < 8; size *= 2 {
		x |= x << (8 * size)
	}
	return x
}

// Repeat returns the constant that has x in every lane.
func (t *Table) Repeat(size int, lane ir.Type, x int64) Term {
	return t.Const(size, repeat(lane.Size(), x))
}

// IsConst returns the value of a constant, sign-extended, or the word that it repeats.
func (t *Table) IsConst(x Term) (int64, bool) {
	n := &t.nodes[x]
	return n.Imm, n.Op == ir.Const
}

// Bytes returns the constant that has the given bytes, a power of two of them.
func (t *Table) Bytes(b []byte) Term {
	if len(b) <= 8 {
		var word [8]byte
		copy(word[:], b)
		return t.Const(len(b), int64(binary.LittleEndian.Uint64(word[:])))
	}
	low, high := t.Bytes(b[:len(b)/2]), t.Bytes(b[len(b)/2:])
	if word, ok := t.IsConst(low); ok && low == high {
		return t.Const(len(b), word)
	}
	return t.intern(Node{Head{Op: Concat, Size: uint8(len(b))}, Args{A: low, B: high}, 0})
}

// Low returns the low bytes of x, or Poison if it has too few.
func (t *Table) Low(x Term, size int) Term {
	if t.Size(x) == size {
		return x
	}
	return t.cut(x, size)
}

func (t *Table) cut(x Term, size int) Term {
	n := t.nodes[x]
	extends := (n.Op == ZeroExt || n.Op == SignExt) && n.Size <= 8
	switch {
	case int(n.Size) < size || size == 0:
		return Poison
	case n.Op == ir.Const:
		return t.Const(size, n.Imm)
	case n.Op == Low, n.Op == Padded, extends && size <= t.Size(n.A):
		return t.Low(n.A, size)
	case n.Op == ir.Splat && size == t.Size(n.A):
		return n.A
	case extends:
		return t.Extend(n.Op == SignExt, n.A, size)
	}
	return t.intern(Node{Head{Op: Low, Size: uint8(size)}, Args{A: x}, 0})
}

// Fit returns x, cut to size if it is larger.
func (t *Table) Fit(x Term, size int) Term { return t.Low(x, min(size, t.Size(x))) }

// High returns the upper half of a vector.
func (t *Table) High(x Term) Term {
	if x == Poison {
		return Poison
	}
	return t.intern(Node{Head{Op: High, Size: t.nodes[x].Size / 2}, Args{A: x}, 0})
}

// Extend widens the scalar x to size bytes.
func (t *Table) Extend(signed bool, x Term, size int) Term {
	n, op := t.nodes[x], ZeroExt
	if signed {
		op = SignExt
	}
	switch {
	case x == Poison || int(n.Size) > size:
		return Poison
	case int(n.Size) == size:
		return x
	case n.Op == ir.Const && signed:
		return t.Const(size, n.Imm)
	case n.Op == ir.Const:
		return t.Const(size, unsigned(int(n.Size), n.Imm))
	case n.Op == op:
		x = n.A
	}
	return t.intern(Node{Head{Op: op, Lane: Int(size), Size: uint8(size), Detail: uint8(Int(t.Size(x)))}, Args{A: x}, 0})
}

// Splat returns the vector that has the scalar x in every lane.
func (t *Table) Splat(x Term, size int) Term {
	if x == Poison {
		return Poison
	}
	lane := Int(t.Size(x))
	if c, ok := t.IsConst(x); ok {
		return t.Repeat(size, lane, c)
	}
	return t.intern(Node{Head{Op: ir.Splat, Lane: lane, Size: uint8(size)}, Args{A: x}, 0})
}

// Zip returns the 16 bytes that have the lanes of the low eight bytes of x and y in turn.
func (t *Table) Zip(lane ir.Type, x, y Term) Term {
	x, y = t.Low(x, 8), t.Low(y, 8)
	if !t.alike(x, y) {
		return Poison
	}
	return t.intern(Node{Head{Op: ir.Zip, Lane: lane.AsInt(), Size: 16}, Args{A: x, B: y}, 0})
}

// Shuffle returns the 32-bit lanes of x and y that order picks.
func (t *Table) Shuffle(x, y Term, order uint8) Term {
	if !t.alike(x, y) {
		return Poison
	}
	return t.intern(Node{Head{Op: ir.Shuffle, Size: t.nodes[x].Size}, Args{A: x, B: y}, int64(order)})
}

// alike reports whether two terms are known and of one size.
func (t *Table) alike(x, y Term) bool { return x != Poison && t.nodes[x].Size == t.nodes[y].Size }
