package regroup

// Two identities of And bring a late operand, here x, nearer to the root, with no more instructions:
//
//	(x & a) ^ (x & b)      =  x & (a ^ b)              and likewise for Or
//	((x ^ a) & m) ^ a      =  (x & m) + (a &^ m)       as the two share no bit

import (
	"slices"

	mir "github.com/residua/residua/machineir"
)

// factor rewrites the leaves of the tree in hand by those identities, and reports whether it did.
func (r *Regrouper) factor(o operation) bool {
	switch o.op {
	case mir.Xor, mir.Or:
		return r.shareMask(o)
	case mir.Add:
		return slices.ContainsFunc(r.leaves, r.splitChoice)
	}
	return false
}

// sole takes v apart if it is an op of the block in hand with one use, and else gives NoValue twice. The later operand is first.
func (r *Regrouper) sole(v mir.Value, op mir.Op) (late, early mir.Value) {
	x, y := r.e.Operands(v, op)
	if x == mir.NoValue || r.values[v].uses != 1 || r.e.Instr(v).Block != r.block {
		return mir.NoValue, mir.NoValue
	}
	if r.readyHere(y) > r.readyHere(x) {
		return y, x
	}
	return x, y
}

// shareMask replaces two leaves by one, and deletes an inner value.
func (r *Regrouper) shareMask(o operation) bool {
	for i, first := range r.leaves {
		x, a := r.sole(first, mir.And)
		for k := i + 1; k < len(r.leaves) && x != mir.NoValue; k++ {
			second := r.leaves[k]
			y, b := r.sole(second, mir.And)
			if y != x {
				continue
			}
			if r.values[first].place > r.values[second].place {
				first, second = second, first
			}
			r.values[first].place, r.values[first].order = r.values[second].place, r.values[second].order-1
			r.set(first, o.op, a, b)
			r.set(second, mir.And, x, first)
			r.leaves[i], r.leaves = second, slices.Delete(r.leaves, k, k+1)
			r.e.Instr(r.inner[0]).Op, r.inner = mir.Nop, r.inner[1:]
			return true
		}
	}
	return false
}

// splitChoice replaces a leaf that chooses bits by two, and makes it an inner value.
func (r *Regrouper) splitChoice(leaf mir.Value) bool {
	masked, a := r.sole(leaf, mir.Xor)
	difference, m := r.sole(masked, mir.And)
	x, again := r.sole(difference, mir.Xor)
	if x == mir.NoValue || again != a || len(r.inner)+1 >= maxLeaves {
		return false
	}
	r.values[difference].place, r.values[difference].order = r.values[masked].place, r.values[masked].order-1
	r.set(difference, mir.AndNot, a, m)
	r.set(masked, mir.And, x, m)
	r.leaves[slices.Index(r.leaves, leaf)] = masked
	r.leaves, r.inner = append(r.leaves, difference), slices.Insert(r.inner, 0, leaf)
	return true
}

func (r *Regrouper) set(v mir.Value, op mir.Op, x, y mir.Value) {
	in := r.e.Instr(v)
	in.Op, in.Args[0], in.Args[1] = op, x, y
	r.time(v)
}
