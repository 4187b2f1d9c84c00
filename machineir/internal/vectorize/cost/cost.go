// Package cost judges whether a packed plan pays, and chooses its vector loops.
// Costs are in instructions: the length of the back end's sequence for an op, or
// for a division the number of simple ones that could issue in its time.
package cost

import (
	"cmp"
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
	"github.com/residua/residua/machineir/internal/vectorize/plan"
	"github.com/residua/residua/machineir/internal/vectorize/refusal"
)

const (
	// minIterations is the fewest that are worth the way into vector code: the guards,
	// the splats and the folding of reductions are as long as a few scalar iterations.
	minIterations = 4
	// A main loop with a step above maskedTailAbove gets a masked tail, and without masks one with a step above
	// epilogueAbove gets an epilogue. Shorter steps leave on average too few iterations to pay for a second body,
	// which makes gonum's matrix product a sixth longer. HPACK decoding, whose loops are short, gains an eighth from the epilogue.
	maskedTailAbove = 2 * minIterations
	epilogueAbove   = 4 * minIterations
	// chainBound is the cost of a body that issues, four instructions a cycle, in the two cycles that a comparison and a blend take.
	chainBound = 8
	// slowOp is the cost of a scalar division or square root.
	slowOp = 8
)

// Scalar returns the cost of an op in the scalar loop.
func Scalar(o mir.Op) int {
	switch {
	case o == mir.FDiv || o == mir.Sqrt || o.IsDivision():
		return slowOp
	case o == mir.Const || o == mir.PtrAdd: // which is part of an address
		return 0
	}
	return 1
}

// Vector returns the cost of an op on vectors that have the given lanes, where its first operand has lanes of type from.
func Vector(target plan.Target, o mir.Op, lane, from mir.Type) int {
	baseline, high := target == plan.SSE2, o == mir.MulHighS || o == mir.MulHighU
	switch {
	case o == mir.Splat, o == mir.Spread, high && lane == mir.I32:
		return 4
	case high && lane == mir.I64:
		return 16
	case o == mir.PopCount, o == mir.Mul && lane == mir.I8:
		return 8
	case o == mir.FDiv || o == mir.Sqrt:
		return slowOp / 2
	case target == plan.AVX512:
		return 1
	case o == mir.Mul && lane == mir.I64, o == mir.Mul && lane == mir.I32 && baseline:
		return 7
	case baseline && from == mir.I64 && (o == mir.Mask || expr.IsMinMax(o)):
		return 8
	case o == mir.Narrow, o == mir.RotL, o == mir.ShrS && lane == mir.I64, baseline && (o == mir.Blend || expr.IsMinMax(o) || o.IsExtension()):
		return 3
	}
	return 1
}

// packed returns the cost of a packed node.
func packed(p *plan.Plan, x *expr.Node) int {
	switch {
	case x.Op == expr.Ramp || x.Op == expr.Last:
		return 1
	case x.Op == expr.Carried || x.Op == expr.Total || x.Op == mir.Bitcast || x.Segment == 0:
		return 0
	case x.Op == expr.Minimum, x.Op == expr.Maximum, x.Op == mir.Load && p.Loads[x.Imm].Padded():
		return 4
	case x.Op == expr.Table:
		total := -2 // The first row takes only its shuffle.
		for range expr.Rows(p.Graph.Entries(x)) {
			total += 3
		}
		return total
	case x.Op == expr.Chunks:
		return 2*int(p.Target)/plan.Chunk - 1
	case x.Op == expr.Prefixes:
		return 9
	}
	return Vector(p.Target, x.Op, x.Type, p.Graph.At(x.Args[0]).Type)
}

// A workload sums up the packed nodes.
type workload struct {
	cost     int
	widest   int  // lane, in bytes
	least    int  // the fewest lanes that a vector may have
	carries  int  // the vectors that inner loops pass along
	maskable bool // whether a partial iteration can run under a mask
}

func weigh(p *plan.Plan) workload {
	w := workload{cost: len(p.Stores), widest: 1, maskable: p.Target == plan.AVX512 && len(p.Loops) == 1 && !p.Scans()}
	for n := range p.Graph.Len() {
		if x := p.Graph.At(n); x.Packed && p.Live(n) {
			w.widest, w.cost = max(w.widest, x.Type.Size()), w.cost+packed(p, x)
			if x.Op == expr.Carried || x.Op == expr.Last && x.Args[1] != expr.None {
				w.carries++
			}
		}
	}
	for _, s := range p.Stores {
		if s.Interleaved() { // Each chunk has a store, and most an extraction.
			w.cost += 2 * int(p.Target) / w.widest * int(s.Size) / plan.Chunk
		}
	}
	w.least = 16 / w.widest
	for _, list := range [...][]plan.Access{p.Loads, p.Stores} {
		for _, a := range list {
			if a.Padded() { // without their padding, the records must fill whole 32-bit lanes
				w.least = max(w.least, 16/a.Lane())
			}
			if field := cmp.Or(a.FieldSize, a.Size); a.Interleaved() {
				w.least = max(w.least, int(plan.Chunk/field))
			}
			w.maskable = w.maskable && !a.Padded() && !a.Interleaved() && a.Stride >= 0
		}
	}
	return w
}

// Schedule returns the vector loops for a plan, or the reason why none would pay.
func Schedule(p *plan.Plan) (plan.Schedule, refusal.Reason) {
	w, most := weigh(p), p.MaxStep
	if most < int64(w.least) {
		return plan.Schedule{}, refusal.Dependence
	}
	if int(p.Target) < w.least*w.widest {
		return plan.Schedule{}, refusal.Unprofitable
	}
	count, known := p.Graph.Known(p.Count)
	if known && uint64(count) < uint64(most) {
		most = count
		if count < int64(max(w.least, minIterations)) {
			return plan.Schedule{}, refusal.TooShort
		}
	}
	if p.Sparse {
		return sparse(p, w, most)
	}
	main := widest(p, w, most)
	if w.cost == 0 && len(p.Params) == 1 || w.cost >= p.ScalarCost*main.Lanes {
		return plan.Schedule{}, refusal.Unprofitable
	}
	// At a third, TPC-H's query 6 with checked arithmetic runs 2.4 times as fast with a filter.
	s := plan.Schedule{Main: main, Cost: w.cost, Fewest: main.Step(), Marginal: 3*w.cost > p.ScalarCost*main.Lanes}
	switch rest := max(main.Step()/4, w.least); {
	case known && count%int64(main.Step()) < minIterations:
	case w.maskable && main.Step() > maskedTailAbove:
		s.Main.MaskedTail, s.Fewest = true, minIterations
	case main.Step() > epilogueAbove && rest <= main.Lanes:
		s.Epilogue, s.Fewest = plan.VectorLoop{Lanes: rest, Parts: 1}, rest
	}
	return s, refusal.None
}

// widest returns the widest vector loop whose step is at most most.
func widest(p *plan.Plan, w workload, most int64) plan.VectorLoop {
	l := plan.VectorLoop{Lanes: int(p.Target) / w.widest, Parts: interleaving(p, w)}
	for int64(l.Step()) > most && l.Step() > w.least {
		if l.Parts > 1 {
			l.Parts /= 2
		} else {
			l.Lanes /= 2
		}
	}
	return l
}

// interleaving returns how many vectors of each value an iteration should take. More than one only pays
// where an iteration waits for the one before: it made no difference to maps or filters.
//
// An inner loop waits on its own results, so it gets as many as keep what it carries within ten of the sixteen
// registers. A reduction combines the terms of two vectors before its accumulator, which halves that chain.
func interleaving(p *plan.Plan, w workload) int {
	reduces := !p.Sparse && !p.Scans() && slices.ContainsFunc(p.Params, func(r plan.Param) bool { return !r.Counts && r.Bit == expr.None })
	switch nested := len(p.Loops) > 1; {
	case nested && w.carries <= 2:
		return 4
	case nested && w.carries <= 5, !nested && reduces && w.cost <= chainBound:
		return 2
	}
	return 1
}
