package slp

// The judge adds up, for each connected part of the graph, the scalar instructions that would go less the vector
// instructions that would come. A lane that scalar code uses too is extracted from its vector, or else kept: it is
// still computed as a scalar, so that it saves nothing, and its operands are used by scalar code in turn.

import (
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/alias"
	"github.com/residua/residua/machineir/internal/ssa"
)

const (
	issuedPerCycle = 4
	// minGain is one instruction in a loop. Less is not worth the longer wait of scalar loads for what a vector has stored.
	minGain = 8
	// stallCost is that of a load whose bytes come from several recent stores. They are not forwarded, and it waits some 12 cycles.
	stallCost = 12 * issuedPerCycle
	// vectorForwarding is the cycles from the store of a vector to its load.
	vectorForwarding = 10
	// overlapped is the longest chain, in cycles, that a processor hides behind the code around it.
	overlapped = 16
)

// weight returns how often a block is taken to run: eight times for each loop around it.
func weight(e *ssa.Editor, b mir.BlockID) int {
	switch l := e.Flow().LoopOf(b); {
	case e.F.Blocks[b].Cold:
		return 0
	case l >= 0:
		return 1 << (3 * min(e.Flow().Loops()[l].Depth, 6))
	}
	return 1
}

// A judge decides which parts of the graph to emit.
type judge struct {
	e       *ssa.Editor
	order   *order
	g       *graph
	tallies []tally  // by node
	timings []timing // by node
	uses    []use    // by value
	steers  steering
	work    []mir.Value // kept lanes whose operands are yet to be visited
}

// A tally holds the sums for the part that a node stands for.
type tally struct {
	gain    int
	scalars int // the cost of the lanes, without weights
	slowed  int // the longest chain that packing makes longer, in cycles
}

// A timing gives the length in cycles of the longest chain that ends at a node.
type timing struct {
	known          bool
	scalar, vector int
	carried        bool // whether a chain comes from the iteration before
}

// A use sums up the extractions of a lane.
type use struct {
	cost  int
	block mir.BlockID // 1 + that of the latest
}

// choose releases the packs of each part that does not pay, marks the lanes to keep, and reports whether any pack is left.
func (j *judge) choose(e *ssa.Editor, o *order, g *graph) bool {
	j.e, j.order, j.g = e, o, g
	j.tallies, j.timings = ssa.Zeroed(j.tallies, len(g.nodes)), ssa.Zeroed(j.timings, len(g.nodes))
	g.connect()
	for n := nodeID(1); n < g.end(); n++ {
		j.weigh(n)
	}
	if !j.dropLosers() {
		return false
	}
	j.steers.find(e, o)
	j.uses = ssa.Zeroed(j.uses, len(e.F.Instrs))
	j.findScalarUses()
	for n := nodeID(1); n < g.end(); n++ {
		if g.isLive(n) {
			j.chargeScalarUses(n)
		}
	}
	return j.dropLosers()
}

// weigh adds a node to the tally of its part, as if no scalar code used its lanes.
func (j *judge) weigh(n nodeID) {
	e, x, part := j.e, j.g.at(n), &j.tallies[j.g.partOf(n)]
	switch in := e.Instr(x.values[0]); x.kind {
	case built:
		part.gain -= weight(e, x.block) * buildCost(e, &x.bundle)
	case shuffled:
		part.gain -= weight(e, x.block)
	case packed:
		saved := x.count*scalarCost(in) - vectorCost(e, &x.bundle)
		if in.Op.Info().Form == mir.Loads && j.stalls(x) {
			saved -= stallCost
		}
		part.gain += weight(e, x.block) * saved
		part.scalars += x.count * scalarCost(in)
		t := j.time(n)
		if t.vector > t.scalar && (t.carried || t.vector > overlapped) {
			part.slowed = max(part.slowed, t.vector)
		}
	}
}

// time returns when the lanes of a node would be ready. Chains start at parameters, loads and built vectors.
func (j *judge) time(n nodeID) timing {
	t, x := &j.timings[n], j.g.at(n)
	if t.known || x.kind == built {
		return *t
	}
	in := j.e.Instr(x.values[0])
	t.known = true
	if x.kind == packed && in.Op == mir.Param {
		t.carried = true
		return *t
	}
	for _, operand := range x.operands {
		from := j.time(operand)
		t.scalar, t.vector, t.carried = max(t.scalar, from.scalar), max(t.vector, from.vector), t.carried || from.carried
	}
	switch latency := int(ssa.Latency(in)); {
	case x.kind == shuffled:
		t.vector++
	case in.Op.Info().Form == mir.Loads && j.isReloaded(x):
		t.scalar, t.vector, t.carried = latency, vectorForwarding, true
	case in.Op.IsAccess():
	case in.Type.IsFloat():
		t.scalar, t.vector = t.scalar+latency, t.vector+latency
	default: // About half of the instructions that stand for an op wait for each other.
		t.scalar, t.vector = t.scalar+latency, t.vector+latency+vectorCost(j.e, &x.bundle)/2
	}
	return *t
}

// isReloaded reports whether a pack of loads reads, in each iteration of its loop, what the one before has stored.
func (j *judge) isReloaded(load *node) bool {
	e := j.e
	first, l := e.Instr(load.values[0]), e.LoopAt(load.block)
	return l != nil && l.Invariant(first.Args[0]) && slices.ContainsFunc(j.order.around(load.last), func(event mir.Value) bool {
		in := e.Instr(event)
		return in.Op.Info().Form == mir.Stores && in.Args[0] == first.Args[0] && in.Imm == first.Imm
	})
}

// stalls reports whether a pack of loads is likely to read what narrower stores have just written.
func (j *judge) stalls(load *node) bool {
	e := j.e
	first := e.Instr(load.values[0])
	place, origin := alias.PlaceOf(e, first), e.F.Origin(first.Args[0])
	place.Size *= uint8(load.count)
	return slices.ContainsFunc(j.order.around(load.last), func(event mir.Value) bool {
		in := e.Instr(event)
		if in.Op == mir.Call {
			return first.View.Kind() == mir.SlotView
		}
		if in.Op.Info().Form != mir.Stores || e.F.Origin(in.Args[0]) != origin {
			return false
		}
		stored := alias.PlaceOf(e, in)
		if n := j.g.scalars[event].pack; n != 0 {
			stored = alias.PlaceOf(e, e.Instr(j.g.at(n).values[0]))
			stored.Size *= uint8(j.g.at(n).count)
		}
		within := stored.Offset <= place.Offset && place.Offset+int64(place.Size) <= stored.Offset+int64(stored.Size)
		return !within && (stored.Base == place.Base || stored.Size < place.Size) && stored.MayOverlap(&place)
	})
}

// dropLosers releases the packs of the parts that do not pay, and reports whether any is left. A part does not pay if it
// saves too little, or if it has a chain that takes longer than all its scalars took to issue.
func (j *judge) dropLosers() (left bool) {
	for n := nodeID(1); n < j.g.end(); n++ {
		if part := &j.tallies[j.g.partOf(n)]; part.gain < minGain || part.slowed*issuedPerCycle > part.scalars {
			j.g.release(n)
		}
		left = left || j.g.isLive(n)
	}
	return left
}

// findScalarUses visits each use of a lane other than as part of its whole vector.
func (j *judge) findScalarUses() {
	e, g := j.e, j.g
	for _, b := range e.Flow().Order() {
		block := &e.F.Blocks[b]
		for _, list := range [...][]mir.Value{block.Params, block.Code} {
			for _, v := range list {
				j.visitOperands(v, g.scalars[v].pack)
			}
		}
		for _, v := range block.End.Args {
			j.demand(v, site{block: b}, weight(e, b))
		}
	}
	for len(j.work) > 0 {
		v := j.work[len(j.work)-1]
		j.work = j.work[:len(j.work)-1]
		j.visitOperands(v, 0)
	}
}

// visitOperands demands the operands of an instruction or parameter: all of them, or those that its pack builds vectors of.
func (j *judge) visitOperands(user mir.Value, pack nodeID) {
	e, in := j.e, j.e.Instr(user)
	asScalar := func(v mir.Value) bool {
		return j.g.scalars[v].pack != 0 && (pack == 0 || slices.ContainsFunc(j.g.at(pack).operands, func(n nodeID) bool {
			return j.g.at(n).kind == built && slices.Contains(j.g.at(n).lanes(), v)
		}))
	}
	for _, v := range in.Args {
		if asScalar(v) {
			j.demand(v, site{in.Block, user}, weight(e, in.Block))
		}
	}
	if in.Op != mir.Param {
		return
	}
	for _, r := range e.Entries(in.Block) {
		if v := e.EdgeAt(r).Args[j.order.places[user].index]; asScalar(v) {
			j.demand(v, site{block: r.From}, min(weight(e, r.From), weight(e, in.Block)))
		}
	}
}

// demand notes that a value is needed as a scalar at a site that runs so often. If it is a lane, it is kept where
// its vector comes too late, where the proof of safety must know what it is, and where it is only a load.
func (j *judge) demand(v mir.Value, at site, often int) {
	known := &j.g.scalars[v]
	if known.pack == 0 || known.kept {
		return
	}
	x, u := j.g.at(known.pack), &j.uses[v]
	early := x.block == at.block && at.before != mir.NoValue && !j.order.before(x.last, at.before)
	switch {
	case early || j.steers.marks[v] || j.e.Instr(v).Op.IsAccess():
		known.kept, j.work = true, append(j.work, v)
	case u.block != at.block+1:
		u.block = at.block + 1
		u.cost += often * extractCost(typeOf(j.e.F, &x.bundle), int(known.lane))
	}
}

// chargeScalarUses takes what the scalar uses of a pack's lanes cost from the gain of its part.
func (j *judge) chargeScalarUses(n nodeID) {
	x, part := j.g.at(n), &j.tallies[j.g.partOf(n)]
	for _, v := range x.lanes() {
		if j.g.scalars[v].kept {
			part.gain -= weight(j.e, x.block) * scalarCost(j.e.Instr(v))
		} else {
			part.gain -= j.uses[v].cost
		}
	}
}
