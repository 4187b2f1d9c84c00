// Package residual writes finished drafts as a Core program: it drops what is dead,
// constructs single-assignment form, and builds the static values that remain.
package residual

import (
	"maps"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/specialize/internal/budget"
	"github.com/residua/residua/core/specialize/internal/draft"
	"github.com/residua/residua/core/specialize/internal/partial"
)

// An assembler builds the residual program from the functions that its entries reach.
type assembler struct {
	drafts         *draft.Program
	pool           *partial.Pool
	meter          *budget.Meter
	declareEffects bool
	p              *core.Program
	units          []*draft.Func
	numbers        []int       // 1 + the index in p of each drafted function
	dataIndex      map[int]int // of the data that is used, in p
	inlined        map[partial.Position]core.Pos
	scratch        []scratchUse // by the id of the object
	nodes          int
}

// An Output is a residual program, not yet checked, with what it was written from.
type Output struct {
	Program *core.Program
	Funcs   []*draft.Func // for each of its functions
	Data    []int         // the static data that it includes, in order of index
}

// Write writes the first so many drafted functions, and all that they call. If declareEffects
// is set, each has its source's effect row; otherwise the checker is to infer them.
func Write(d *draft.Program, entries int, declareEffects bool) Output {
	source := d.Source.Source.Program
	a := &assembler{
		drafts: d, pool: d.Pool, meter: d.Meter, declareEffects: declareEffects, numbers: make([]int, len(d.Funcs)),
		dataIndex: map[int]int{}, inlined: map[partial.Position]core.Pos{}, scratch: make([]scratchUse, d.Pool.NumObjects+1),
		p: &core.Program{
			Hosts: source.Hosts, Errors: source.Errors, Externs: source.Externs, Concretes: source.Concretes,
			Positions: slices.Clip(source.Positions),
		},
	}
	for _, u := range d.Funcs[:entries] {
		a.funcIndex(u)
	}
	for i := 0; i < len(a.units); i++ {
		u := a.units[i]
		resolve(u, d.Funcs, a.scratch)
		w := &writer{to: a, u: u, constants: map[constantKey]core.Value{}, addresses: map[address]core.Value{}}
		a.p.Funcs = append(a.p.Funcs, w.function())
	}
	a.copyData()
	a.meter.Spend(budget.ResidualNodes, max(a.nodes-int(a.meter.Used(budget.ResidualNodes)), 0))
	return Output{a.p, a.units, slices.Sorted(maps.Keys(a.dataIndex))}
}

func (a *assembler) funcIndex(u *draft.Func) int {
	if a.numbers[u.Index] == 0 {
		a.units = append(a.units, u)
		a.numbers[u.Index] = len(a.units)
	}
	return a.numbers[u.Index] - 1
}

// calleeOf returns the index of the function that a drafted call goes to.
func (a *assembler) calleeOf(call *partial.Instr) int {
	return a.funcIndex(a.drafts.Funcs[call.Callee-1])
}

func (a *assembler) use(data int) uint64 {
	i, ok := a.dataIndex[data]
	if !ok {
		i, a.p.Data = len(a.p.Data), append(a.p.Data, a.pool.Statics.Data[data])
		a.dataIndex[data] = i
	}
	return uint64(i)
}

// copyData brings in what the data in use links to.
func (a *assembler) copyData() {
	for i := 0; i < len(a.p.Data); i++ {
		links := slices.Clone(a.p.Data[i].Links)
		for j := range links {
			links[j].Target = int(a.use(links[j].Target))
		}
		a.p.Data[i].Links = links
		a.meter.Spend(budget.ResidualBytes, len(a.p.Data[i].Bytes))
	}
}

func (a *assembler) locate(at partial.Position) core.Pos {
	if at.Chain == nil && at.Label == 0 {
		return at.Pos
	}
	pos, ok := a.inlined[at]
	if ok {
		return pos
	}
	pos = at.Pos
	if at.Label != 0 {
		place := a.p.Positions.At(pos)
		place.Keys = a.drafts.Labels[at.Label-1]
		pos = a.p.Positions.Add(place)
	}
	if at.Chain != nil {
		pos = a.p.Positions.Inlined(pos, a.locate(at.Chain.Position))
	}
	a.inlined[at] = pos
	return pos
}
