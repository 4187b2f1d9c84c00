package pack

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
	"github.com/residua/residua/machineir/internal/vectorize/plan"
	"github.com/residua/residua/machineir/internal/vectorize/refusal"
)

// A reduction whose value the loop itself uses is a running total, or scan:
//
//	for i := range x { sum += x[i]; out[i] = sum }

// running packs a node that is the value of a reduction before or after an iteration. It returns None for any other node.
func (k *packer) running(n expr.ID, width int) expr.ID {
	g, p := k.g, k.plan
	for place, r := range p.Reductions {
		if n != r.Node && n != r.After {
			continue
		}
		if !canScan(p, r) {
			return g.Refuse(refusal.Recurrence)
		}
		kept := g.At(n).Type.Size()
		if r.Wrap != mir.Nop {
			kept = int(r.Wrap.Info().Width)
		}
		lane, term := expr.IntLane(kept), k.lanes(r.Term, kept)
		r.Scans, r.Bytewise, r.Packed = true, false, k.placed(expr.Key{Op: expr.Prefixes, Type: lane, Args: [3]expr.ID{term}, Imm: int64(r.Op)}, 1)
		x := k.vector(r.Op, lane, r.Packed, k.placed(expr.Key{Op: expr.Total, Type: lane, Imm: int64(place)}, 1))
		if n == r.Node && r.Op == mir.Add {
			x = k.vector(mir.Sub, lane, x, term)
		} else if n == r.Node {
			x = k.vector(mir.Xor, lane, x, term)
		}
		return k.resize(x, width, r.Wrap.Is(mir.Signed))
	}
	return expr.None
}

// canScan reports whether a reduction can be undone, and all its terms are known before any of its values is needed.
func canScan(p *plan.Plan, r *plan.Param) bool {
	g := p.Graph
	return (r.Op == mir.Add || r.Op == mir.Xor) && g.At(r.Node).Type.IsInt() && r.Bit == expr.None && g.At(r.Term).Params == 0 &&
		p.Target >= plan.AVX2 && p.Direction >= 0 && len(p.Segments) == 2 &&
		!slices.ContainsFunc(p.Loads, func(a plan.Access) bool { return g.At(a.Mask).Params != 0 })
}
