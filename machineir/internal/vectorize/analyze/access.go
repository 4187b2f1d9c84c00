package analyze

import (
	"math"
	"slices"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/vectorize/expr"
	"github.com/residua/residua/machineir/internal/vectorize/plan"
	"github.com/residua/residua/machineir/internal/vectorize/refusal"
)

// accesses adds the loads and stores of an iteration to the plan.
type accesses struct {
	fn      *function
	g       *expr.Graph
	plan    *plan.Plan
	path    *path
	limiter *limiter
	sites   []storeSite
	pairs   bool // whether records of two words are interleaved
	reloads bool // whether the guards repeat a load that the scalar loop must have done first
}

// A storeSite is a block that does one of the plan's stores.
type storeSite struct {
	block mir.BlockID
	store int
}

// maxOffset keeps an access's constant within the 32 bits of a displacement, with room for the lanes and parts.
const maxOffset = 1 << 30

// describe returns the access that an instruction makes to size bytes.
func (m *accesses) describe(in *mir.Instr, size int, address expr.ID) plan.Access {
	g, p := m.g, m.plan
	start, stride, ok := g.Parts(g.BinaryImm(mir.Add, address, in.Imm))
	a := plan.Access{Stride: stride, Size: int64(size), Memory: in.Memory, Region: m.fn.regionOf(in), Shape: in.Shape, Pos: in.Pos, Mask: m.path.mask()}
	a.Base, a.Offset = g.Split(start)
	if a.Offset < -maxOffset || a.Offset > maxOffset {
		a.Base, a.Offset = start, 0
	}
	if stride == 2*expr.Word && isField(&a) {
		p.HasPairs, a.Paired = true, m.pairs
	}
	switch {
	case !ok && g.At(address).Params != 0:
		g.Refuse(refusal.Recurrence)
	case !ok || stride != 0 && expr.Abs(stride) != a.Size && !(isField(&a) && (fitsLane(p.Target, stride) || canInterleave(&a))):
		g.Refuse(refusal.Scattered)
	case isField(&a) && m.limiter.aligns && p.Moves(&a): // The last record of a ring may be short.
		g.Refuse(refusal.Scattered)
	// The proof of safety would not follow a mask that says something of the index through its reversal.
	case p.Reversed(&a) && (p.Target == plan.SSE2 || isField(&a) || g.At(a.Mask).Subject == expr.Indices):
		g.Refuse(refusal.BothWays)
	case stride != 0 && p.Direction == 0:
		p.Direction = stride / expr.Abs(stride)
	}
	return a
}

// load returns the node of a load, which the stores in the set stored may have come
// before. It is done in every lane, unless that may be out of bounds.
func (m *accesses) load(in *mir.Instr, a plan.Access, stored plan.StoreSet) expr.ID {
	switch {
	case m.path.speculate():
		a.Mask = expr.Always
	case a.Stride == 0:
		m.g.Refuse(refusal.UnsafeLoad)
	case !m.plan.Target.Masks(a.Size):
		m.g.Refuse(refusal.NeedsMaskedLoad)
	case m.plan.Sparse:
		a.Mask = m.g.And(a.Mask, m.g.Not(m.path.here().Fails))
	}
	a.Stored, a.Clearance = stored, math.MaxInt64
	for _, s := range m.plan.Stores {
		switch {
		case s.Stride != a.Stride || stored&s.Stored == 0:
		case s.Base != a.Base:
			a.Clearance = min(a.Clearance, a.Offset-s.Offset-s.Size)
		case s.Offset+s.Size <= a.Offset || a.Offset+a.Size <= s.Offset:
			a.Stored &^= s.Stored &^ plan.LaterStores
		}
	}
	if isField(&a) && (a.Mask != expr.Always || m.path.level() != 0 || a.Interleaved() && m.path.passedExit) {
		return m.g.Refuse(refusal.Scattered)
	}
	if isField(&a) && (!a.Interleaved() || a.Size < expr.Word) {
		return m.loadField(in, a)
	}
	return m.addLoad(in.Op, in.Type, a, m.plan.Source.Always(in.Block))
}

// addLoad returns the node of a load. certain is whether every iteration that reaches the latch does it.
//
// The guards do a load whose address never changes, unless it may rely on a test that they
// do not make: an exit, or anything in an inner loop. After an inner loop they still load a
// view, as stores need theirs early, provided that a scalar iteration has loaded it first.
func (m *accesses) addLoad(o mir.Op, t mir.Type, a plan.Access, certain bool) expr.ID {
	p := m.plan
	a.Node = m.g.Intern(expr.Key{Op: o, Type: t, Args: [3]expr.ID{a.Base}, Imm: int64(len(p.Loads))})
	if a.Node == expr.None {
		return expr.None
	}
	n := m.g.At(a.Node)
	n.Mutable, n.Bounded = n.Mutable || a.Memory == mir.Plain, a.Stride == 0 && t.IsGeneral()
	if a.Stride != 0 {
		n.Varying, n.Width = true, uint8(a.Lane())
	}
	late := len(p.Loops) > 1
	if a.Stride != 0 || m.path.level() != 0 || n.Segment != 0 || m.path.passedExit || late && (a.Memory != mir.ViewWord || n.Mutable || !certain) {
		n.Segment = m.path.segment()
	} else {
		m.reloads = m.reloads || late
		m.limiter.hoist()
	}
	p.Loads = append(p.Loads, a)
	return a.Node
}

// store adds a store in a block, or merges it with an earlier one to the same address. It returns its bit for a set of stores.
func (m *accesses) store(block mir.BlockID, a plan.Access, value expr.ID) plan.StoreSet {
	g, p := m.g, m.plan
	i := slices.IndexFunc(p.Stores, func(b plan.Access) bool {
		return a.Base == b.Base && a.Offset == b.Offset && a.Stride == b.Stride && a.Size == b.Size && g.At(b.Node).Type == g.At(value).Type
	})
	switch {
	case i >= 0:
		p.Stores[i].Node = g.Choose(a.Mask, value, p.Stores[i].Node)
	case len(p.Stores) == maxFields:
		g.Refuse(refusal.ManyArrays)
		return 0
	default:
		i = len(p.Stores)
		a.Node, a.Stored = value, plan.StoreAt(i)
		p.Stores = append(p.Stores, a)
	}
	m.sites = append(m.sites, storeSite{block, i})
	return plan.StoreAt(i)
}
