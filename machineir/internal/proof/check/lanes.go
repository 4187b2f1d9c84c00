package check

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/proof/linear"
)

const maxMaskDepth = 8

// activeLanes returns a number of lanes beyond which a mask is clear.
func (c *integers) activeLanes(mask mir.Value, depth int) (lanes form, known bool) {
	in := &c.f.Instrs[mask]
	switch {
	case depth > maxMaskDepth:
	case in.Op == mir.Mask && (in.Cond == mir.Gt || in.Cond == mir.Lt):
		limit, index := in.Args[0], &c.f.Instrs[in.Args[1]]
		if in.Cond == mir.Lt {
			limit, index = in.Args[1], &c.f.Instrs[in.Args[0]]
		}
		if k, known := c.f.Const(limit); known && index.Op == mir.Iota && index.Imm == 1 {
			return linear.Const(k), true
		}
		if n := c.splatted(limit); n != mir.NoValue && index.Op == mir.Iota && index.Imm == 1 {
			return c.theory.Read(c.word(n), in.Type.Bits(), true), true
		}
	case in.Op == mir.And:
		if lanes, known := c.activeLanes(in.Args[1], depth+1); known {
			return lanes, true
		}
		fallthrough
	case in.Op == mir.AndNot, in.Op == mir.Narrow, in.Op == mir.Ext8S, in.Op == mir.Ext16S, in.Op == mir.Ext32S:
		return c.activeLanes(in.Args[0], depth+1)
	}
	return lanes, false
}

// splatted returns the integer whose low bits are in every lane of a vector, if there is one.
func (c *integers) splatted(v mir.Value) mir.Value {
	lane, in := c.f.Type(v).Bits(), &c.f.Instrs[v]
	if in.Op == mir.Bitcast {
		in = &c.f.Instrs[in.Args[0]]
	}
	if in.Op != mir.Splat {
		return mir.NoValue
	}
	x := in.Args[0]
	if cast := &c.f.Instrs[x]; cast.Op == mir.Bitcast {
		x = cast.Args[0]
	}
	if in.Type.Bits() == lane && c.f.Type(x).IsInt() {
		return x
	}
	// A narrow lane is first repeated in 32 bits, by a product.
	product := &c.f.Instrs[x]
	if in.Type.Bits() != 32 || product.Op != mir.Mul || product.Type != mir.I32 || lane > 16 {
		return mir.NoValue
	}
	ones, known := c.f.Const(product.Args[1])
	if !known || ones != (1<<32-1)/(1<<lane-1) || !c.theory.Range(c.word(product.Args[0])).Within(linear.OfWidth(lane, false)) {
		return mir.NoValue
	}
	return product.Args[0]
}
