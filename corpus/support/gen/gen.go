// Package gen, only for tests and benchmarks of the compiler, generates valid, terminating Core programs
// with arguments to run them on.
//
// A function is grown forward from a pool of the values that dominate the point
// in hand; joins and loops take parameters of random types and are given random
// members of the pool. Every cycle counts down, and a cost estimate keeps the
// product of trip counts and calls small. No program can observe the payload of
// a computed NaN, on which engines may differ, except in a float result.
package gen

import (
	"math/rand/v2"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// Case is a program with one call of it. The entry is Funcs[0]; it takes
// scalars and views of memory without views, and gives scalars.
type Case struct {
	Program *core.Program
	Args    []Arg
	Buffers [][]byte // the memory that view arguments refer to, before the call
}

// Arg is a scalar, or a view of one of the case's buffers. Views may overlap.
type Arg struct {
	Bits     uint64
	Buffer   int
	Offset   int  // in bytes
	Len, Cap int  // in elements
	Constant bool // whether nothing writes to it, so that it may be made static
}

// Features is a set of things that a program may hold besides arithmetic.
type Features uint16

// The features.
const (
	Branches Features = 1 << iota
	Loops
	Irreducible
	Calls
	Recursion // and cycles of tail calls
	Memory
	Aggregates
	Pressure // more live values than there are registers
	Traps    // operands that are likely to trap, and the program's own traps
	Hosts    // calls of host and math functions; a host's results are scalars
	SafePoints
	Heap // allocation, pointer stores, interface values and atomics

	// All is what the evidence profile and C can run too, apart from hosts.
	All = Heap - 1
)

// Numbered returns case n of one fixed, endless series, in which most cases use most of the allowed features.
func Numbered(n uint64, allowed Features) Case {
	r := rand.New(rand.NewPCG(n, 1))
	return generate(r, 1+r.IntN(1+r.IntN(120)), allowed&Features(r.Uint32()|r.Uint32()))
}

type generator struct {
	*rand.Rand
	features Features
	program  *core.Program
	scalars  []*core.Type // the few kinds that this program favours, so that values get reused
	record   *core.Type
	sum      *core.Type
	node     *core.Type
	views    []*core.Type
	funcs    []signature // by index; only those made so far can be called
}

type signature struct {
	params, results []*core.Type
	cost            int
	depth           int // of a recursive function: the most that its first parameter may be
}

func generate(r *rand.Rand, size int, features Features) Case {
	g := &generator{Rand: r, features: features, program: &core.Program{Funcs: make([]*core.Func, 1)}, funcs: make([]signature, 1)}
	g.chooseTypes()
	if g.has(Heap) {
		g.declareHeap()
	}
	if g.has(Hosts) {
		g.program.Hosts = []core.Host{{Name: "host", Params: g.some(g.IntN(7), g.scalar), Results: g.some(g.IntN(4), g.scalar)}}
	}
	for range g.IntN(4) {
		if g.has(Recursion) && g.chance(2) {
			g.recursiveGroup(size / 4)
		} else if g.has(Calls) {
			sig := g.signature()
			g.program.Funcs, g.funcs = append(g.program.Funcs, nil), append(g.funcs, sig)
			g.function(len(g.funcs)-1, size/3, nil)
		}
	}
	entry := signature{params: g.some(g.count(), g.entryParam), results: g.some(1+g.count(), g.scalar)}
	g.funcs[0] = entry
	g.function(0, size, nil)
	return g.arguments(entry.params)
}

func (g *generator) has(f Features) bool { return g.features&f != 0 }

// chance is true once in n times.
func (g *generator) chance(n int) bool { return g.IntN(n) == 0 }

// risky reports whether to leave an operand free to trap.
func (g *generator) risky() bool { return g.has(Traps) && g.chance(12) }

// nearly returns n, or now and then a neighbour.
func (g *generator) nearly(n int) int {
	if g.chance(6) {
		return n + 1 - 2*g.IntN(2)
	}
	return n
}

func (g *generator) order() op.Op { return op.Eq + op.Op(g.IntN(6)) }

// count is the length of a list: mostly short, sometimes longer than the registers.
func (g *generator) count() int {
	if g.has(Pressure) && g.chance(4) {
		return g.IntN(24)
	}
	return g.IntN(5)
}

func oneOf[T any](g *generator, items []T) T { return items[g.IntN(len(items))] }

func (g *generator) some(n int, next func() *core.Type) []*core.Type {
	types := make([]*core.Type, n)
	for i := range types {
		types[i] = next()
	}
	return types
}

func (g *generator) kindIn(kinds op.Kinds) op.Kind {
	for range 8 {
		if k := g.scalar().Kind(); kinds.Has(k) {
			return k
		}
	}
	for {
		if k := op.Bool + op.Kind(g.IntN(int(op.F64))); kinds.Has(k) {
			return k
		}
	}
}

func (g *generator) chooseTypes() {
	number := func() *core.Type { return core.Scalar(op.I8 + op.Kind(g.IntN(int(op.F64-op.I8)+1))) }
	g.scalars = append(g.some(1+g.IntN(4), number), core.I64)
	stored := func() *core.Type { return oneOf(g, g.scalars) }
	g.record = core.RecordOf("R", core.Field{Name: "A", Type: stored()}, core.Field{Name: "B", Type: core.ArrayOf(1+g.IntN(3), stored())},
		core.Field{Name: "C", Type: stored()})
	g.sum = core.SumOf(core.Field{Name: "none", Type: core.Unit}, core.Field{Name: "one", Type: stored()},
		core.Field{Name: "two", Type: core.TupleOf(stored(), core.Bool)})
	first := stored()
	g.views = []*core.Type{core.SliceOf(first), core.SliceOf(first), core.SpanOf(first), core.SliceOf(stored()), core.SliceOf(core.U8), core.SpanOf(core.U8)}
	if g.has(Aggregates) {
		g.views = append(g.views, core.SliceOf(g.record))
	}
}

func (g *generator) scalar() *core.Type {
	if g.chance(8) {
		return core.Bool
	}
	return oneOf(g, g.scalars)
}

func (g *generator) entryParam() *core.Type {
	if g.has(Memory) && g.chance(2) {
		return oneOf(g, g.views)
	}
	return g.scalar()
}

// anyType returns a type for a parameter or result of a block or an inner function.
func (g *generator) anyType() *core.Type {
	switch {
	case g.has(Aggregates) && g.chance(6):
		return oneOf(g, []*core.Type{g.sum, g.record, core.TupleOf(g.scalar(), g.sum), core.Unit})
	case g.has(Memory) && g.chance(5):
		return oneOf(g, g.views)
	}
	return g.scalar()
}

func (g *generator) signature() signature {
	return signature{params: g.some(g.count(), g.anyType), results: g.some(g.count(), g.anyType)}
}

// recursiveGroup adds functions of one signature that call each other while their first parameter is positive.
func (g *generator) recursiveGroup(size int) {
	sig := g.signature()
	sig.params, sig.depth = append([]*core.Type{core.I64}, sig.params...), maxBranchingDepth
	if g.chance(2) {
		sig.depth = 30
	}
	group := make([]int, 1+g.IntN(3))
	for i := range group {
		group[i] = len(g.funcs)
		g.program.Funcs, g.funcs = append(g.program.Funcs, nil), append(g.funcs, sig)
	}
	cost := 0
	for _, fn := range group {
		g.function(fn, size, group)
		cost = max(cost, g.funcs[fn].cost)
	}
	for _, fn := range group {
		g.funcs[fn].cost = 31 * cost
	}
}

// maxBranchingDepth is the depth of groups whose functions make two recursive calls each.
const maxBranchingDepth = 4
