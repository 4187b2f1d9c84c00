package vectorize

import (
	"slices"

	mir "github.com/residua/residua/machineir"
)

// A stage is one vector loop. Each iteration takes parts vectors of each value.
type stage struct {
	lanes, parts int
	fewest       int  // the fewest iterations that it takes on
	masksRest    bool // whether masked iterations follow it, which leave nothing over
}

const maxParts = 4

func (s stage) step() int { return s.lanes * s.parts }

// minIterations is the fewest that are worth the way into vector code.
const minIterations = 4

// minMaskedStores is the same for a loop that stores under a mask: a load soon after such a store has to wait for it.
const minMaskedStores = 12

// keep marks a node, and all that it needs, as live.
func (v *Vectorizer) keep(n id) {
	x := v.at(n)
	x.uses = min(x.uses+1, 2)
	if x.live || n <= always {
		return
	}
	x.live = true
	if x.op == stepped || x.op == compare && x.varying {
		x.live = false // a test on counters is written from its parts
	}
	for _, arg := range x.args {
		v.keep(arg)
	}
	v.keep(x.next)
}

func (v *Vectorizer) keepAll() {
	for _, s := range v.stores {
		v.keep(s.node)
		v.keep(s.mask)
		v.keep(s.base)
	}
	for _, r := range v.params {
		v.keep(r.packed)
		v.keep(r.flag)
	}
	for _, s := range v.segments {
		v.keep(s.fails)
		v.keep(s.stays)
		for _, test := range s.tests {
			v.keep(test)
		}
	}
	for _, l := range v.inner {
		if l.skipped {
			v.keep(l.entered)
		}
	}
	for _, o := range v.overlaps {
		v.keep(o.other.base)
	}
	v.keep(v.finishes)
	for _, x := range v.liveOut {
		if v.reductionOf(x) < 0 {
			v.keep(v.nodeOf[x])
		}
	}
}

// slowOp is what a scalar division or square root costs, in instructions.
const slowOp = 8

// cost returns about how many instructions a packed node takes.
func (v *Vectorizer) cost(x *node) int {
	baseline, full := v.bytes == 16, v.bytes == 64
	from := v.at(x.args[0]).typ
	switch {
	case x.op == ramp || x.op == last:
		return 1
	case x.op == carried || x.op == mir.Bitcast || x.segment == 0:
		return 0
	case x.op == mir.Splat, x.op == mir.MulHighS && x.typ == mir.I32, x.op == mir.MulHighU && x.typ == mir.I32:
		return 4
	case x.op == mir.PopCount, x.op == mir.Mul && x.typ == mir.I8:
		return 8
	case x.op == mir.Load && v.loads[x.imm].size%3 == 0:
		return 4
	case x.op == minimum || x.op == maximum:
		return 4
	case x.op == mir.FDiv || x.op == mir.Sqrt:
		return slowOp / 2
	case full:
		return 1
	case x.op == mir.Mul && x.typ == mir.I64, x.op == mir.Mul && x.typ == mir.I32 && baseline:
		return 7
	case baseline && from == mir.I64 && (x.op == mir.Mask || isExtreme(x.op)):
		return 8
	case x.op == mir.Narrow, x.op == mir.ShrS && x.typ == mir.I64, baseline && (x.op == mir.Blend || isExtreme(x.op) || isExtension(x.op)):
		return 3
	}
	return 1
}

// A workload sums up the packed nodes.
type workload struct {
	cost     int
	widest   int  // lane, in bytes
	least    int  // the fewest lanes that a vector may have
	carries  int  // the vectors that inner loops pass along
	maskable bool // whether a partial iteration can run under a mask
}

func (v *Vectorizer) weigh() workload {
	w := workload{cost: len(v.stores), widest: 1, maskable: v.bytes == 64 && len(v.inner) == 1}
	for n := range v.nodes {
		if x := &v.nodes[n]; x.live && x.packed {
			w.widest, w.cost = max(w.widest, x.typ.Size()), w.cost+v.cost(x)
			if x.op == carried || x.op == last && x.args[1] != none {
				w.carries++
			}
		}
	}
	w.least = 16 / w.widest
	for _, list := range [...][]access{v.loads, v.stores} {
		for _, a := range list {
			if a.size%3 == 0 { // squeezed, the records must fill whole 32-bit lanes
				w.least = max(w.least, 16/a.lane())
			}
			w.maskable = w.maskable && a.size%3 != 0 && a.stride >= 0
		}
	}
	if slices.ContainsFunc(v.inner, func(l innerLoop) bool { return l.diverges }) {
		w.cost *= 2 // lanes wait for the slowest
	}
	return w
}

// chooseStages decides on the vector loops: a wide one, and one for what it leaves, with masks or else narrower.
func (v *Vectorizer) chooseStages() {
	v.keepAll()
	w := v.weigh()
	main := v.widestStage(w)
	if w.cost == 0 && len(v.params) == 1 || 5*w.cost > 4*v.scalarCost*main.lanes {
		v.refuse(unprofitable)
	}
	// What a short step leaves is not worth more code.
	count, known := v.known(v.count)
	leaves := main.step() > 8 && !(known && count%int64(main.step()) < minIterations)
	switch main.masksRest = leaves && w.maskable; {
	case !main.masksRest:
		main.fewest = main.step()
	case len(v.stores) > 0:
		main.fewest = minMaskedStores
	default:
		main.fewest = minIterations
	}
	v.stages = append(v.stages[:0], main)
	if rest := max(main.step()/4, w.least); leaves && !w.maskable && main.step() > 16 && rest <= main.lanes {
		v.stages = append(v.stages, stage{lanes: rest, parts: 1, fewest: rest})
	}
}

// widestStage returns the widest stage that the dependences and a constant count allow.
func (v *Vectorizer) widestStage(w workload) stage {
	most := v.maxStep
	if most < int64(w.least) {
		v.refuse(depends)
	}
	if count, known := v.known(v.count); known && uint64(count) < uint64(most) {
		if most = count; count < int64(max(w.least, minIterations)) {
			v.refuse(tooShort)
		}
	}
	s := stage{lanes: v.bytes / w.widest, parts: v.interleaving(w.cost, w.carries)}
	for int64(s.step()) > most && s.step() > w.least {
		if s.parts > 1 {
			s.parts /= 2
		} else {
			s.lanes /= 2
		}
	}
	return s
}

// interleaving returns how many vectors of each value an iteration should take:
// enough to hide the latency of an inner loop, or the overhead of a short body.
func (v *Vectorizer) interleaving(cost, carries int) int {
	switch {
	case len(v.inner) > 1 && carries <= 2:
		return 4
	case len(v.inner) > 1 && carries <= 5:
		return 2
	case len(v.inner) > 1 || v.searches():
		return 1
	case cost <= 8 && v.bytes < 64, cost <= 4 && len(v.stores) == 0:
		return 2
	}
	return 1
}

// searches reports whether all that the loop does is to look for an iteration that leaves it.
func (v *Vectorizer) searches() bool {
	for _, r := range v.params {
		if !r.counts {
			return false
		}
	}
	return len(v.stores) == 0 && len(v.segments) == 2 && v.at(v.segments[1].fails).packed && v.direction >= 0
}
