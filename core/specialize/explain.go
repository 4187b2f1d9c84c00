package specialize

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/draft"
	"github.com/residua/residua/core/specialize/internal/partial"
	"github.com/residua/residua/core/specialize/internal/residual"
)

// A reporter gathers the report from the versions that reach the residual program.
type reporter struct {
	positions   core.Positions
	unit        *draft.Func // the function in hand
	loops       map[*analysis.Point]*Loop
	order       []*analysis.Point
	accesses    []Dynamic
	seen        map[finding]bool
	specialized map[*Loop]bool // those with a version for some static opcode
	observed    map[*draft.Loop]bool
}

type finding struct {
	loop *analysis.Point
	pos  core.Pos
	name string
	slot partial.Slot
}

// newReport tells the story of a residual program, but for what the request adds.
func newReport(out residual.Output) Report {
	r := &reporter{
		specialized: map[*Loop]bool{}, positions: out.Program.Positions, loops: map[*analysis.Point]*Loop{},
		seen: map[finding]bool{}, observed: map[*draft.Loop]bool{},
	}
	report := Report{Functions: len(out.Funcs)}
	for i, u := range out.Funcs {
		r.unit = u
		for _, v := range u.Order {
			r.observe(v)
		}
		report.Blocks += len(out.Program.Funcs[i].Blocks)
	}
	for _, at := range r.order {
		l := r.loops[at]
		if l.Interpreted && r.specialized[l] {
			l.Interpreted, l.PartlyInterpreted = false, true
		}
		report.Loops = append(report.Loops, *l)
	}
	report.Accesses = r.accesses
	return report
}

func (r *reporter) loop(at *analysis.Point) *Loop {
	if r.loops[at] == nil {
		r.loops[at], r.order = new(Loop), append(r.order, at)
	}
	return r.loops[at]
}

func (r *reporter) observe(v *draft.Version) {
	for _, is := range v.Issues {
		id := finding{loop: is.Loop, pos: is.Pos, name: is.Name}
		if r.seen[id] {
			continue
		}
		r.seen[id] = true
		if is.Loop != nil {
			r.loop(is.Loop).Jumps = append(r.loop(is.Loop).Jumps, r.explain(is))
		} else {
			r.accesses = append(r.accesses, r.explain(is))
		}
	}
	if iter := v.Interpreter(); iter != nil && v.Fetches && !iter.Loop.Tabulated() {
		r.loop(iter.Loop.At).Interpreted = true
	}
	if v.Loop != nil && !v.Dispatcher {
		r.observeIteration(r.loop(v.Loop.At), v)
	}
	for _, passed := range v.Passed {
		r.observeIteration(r.loop(passed.Loop.At), passed)
	}
}

func (r *reporter) observeIteration(l *Loop, v *draft.Version) {
	inst := v.Loop
	l.Versions++
	if v.Member != nil && v.Decoded {
		r.specialized[l] = true
	}
	if !r.observed[inst] {
		r.observed[inst], l.Pos = true, r.positions.At(inst.Where.Pos)
		l.Inferred = !inst.Directed
		for i, k := range inst.Keys {
			if inst.IsKey(i) && !slices.Contains(l.Keys, k.Name) {
				l.Keys = append(l.Keys, k.Name)
			}
		}
		for _, d := range inst.Lost {
			if !slices.ContainsFunc(l.Generalized, func(g Dynamic) bool { return g.Name == d.Name }) {
				l.Generalized = append(l.Generalized, r.explainDemotion(d, inst))
			}
		}
	}
	if v.Body == nil || !inst.Interprets || inst.Jumps.Tier == draft.Generic {
		return
	}
	for _, phi := range v.Phis {
		if id := (finding{loop: inst.At, slot: phi.In.Slot}); !r.seen[id] {
			r.seen[id] = true
			name := r.slotName(v, id.slot)
			if name != "" && !slices.ContainsFunc(l.Carried, func(d Dynamic) bool { return d.Name == name }) {
				l.Carried = append(l.Carried, r.explain(draft.Issue{Name: name, Pos: inst.Where.Pos, Value: phi}))
			}
		}
	}
}

func (r *reporter) explainDemotion(d draft.LostKey, inst *draft.Loop) Dynamic {
	if !d.Grew {
		return r.explain(draft.Issue{Name: d.Name, Pos: inst.Where.Pos, Value: d.Values[d.Index]})
	}
	pos := r.positions.At(inst.Where.Pos)
	return Dynamic{Name: d.Name, Pos: pos, Why: "takes too many values", Cause: pos}
}

// slotName returns the variable, or the part of one, that a slot of a version stands for.
func (r *reporter) slotName(v *draft.Version, s partial.Slot) string {
	if s.Object == nil {
		if at := v.Entry.At; s.Depth == v.Entry.Depth() {
			return at.Func.NameOf(at.Live[s.Index])
		}
		return ""
	}
	name, t, offset := s.Object.Name, s.Object.Type, s.Index
	path, _ := analysis.FindPart(nil, t, offset, func(part *core.Type, at int64) bool { return at == 0 && analysis.IsAtom(part) })
	for _, i := range path {
		if f := t.Field(i); f.Name != "" {
			name += "." + f.Name
		} else {
			name += fmt.Sprintf("[%d]", i)
		}
		t = t.Field(i).Type
	}
	return name
}

// A cause is what makes a value dynamic. One of higher rank says more.
type cause struct {
	rank int
	why  string
	pos  core.Pos
}

type inputKey struct {
	version int32
	slot    partial.Slot
}

// explain follows a value back to the first thing that is dynamic in its own right.
func (r *reporter) explain(is draft.Issue) Dynamic {
	const maxSteps, final = 256, 3
	best := cause{0, "comes from memory whose contents are unknown", is.Pos}
	offer := func(c cause) {
		if c.rank > best.rank {
			best = c
		}
	}
	seen, work := map[inputKey]bool{}, []*partial.Value{is.Value}
	for step := 0; len(work) > 0 && is.Value != nil && best.rank < final && step < maxSteps; step++ {
		n := work[len(work)-1]
		work = work[:len(work)-1]
		switch {
		case n.Form == partial.Argument:
			offer(cause{final, "depends on the parameter " + r.unit.Source.NameOf(r.unit.Source.Params()[n.Bits]), r.unit.Source.Pos})
		case n.Form == partial.Result && n.Def.Op.Info().Ordered:
			offer(cause{final, "depends on the " + n.Def.Op.String(), n.Def.Pos.Pos})
		case n.Form == partial.Result:
			offer(cause{2, "is changed", n.Def.Pos.Pos})
			work = append(work, n.Def.Args...)
		case n.Form == partial.Input && !seen[inputKey{n.In.Version, n.In.Slot}]:
			seen[inputKey{n.In.Version, n.In.Slot}] = true
			for e := r.unit.Versions[n.In.Version].Incoming; e != nil && len(work) < maxSteps; e = e.Next {
				if e.Stamp == e.From.Stamp {
					offer(cause{1, "differs between paths", cmp.Or(e.Pos, is.Pos)})
					work = append(work, e.From.Refresh(e.Passed(n.In.Slot, n.Type), n.In.Slot))
				}
			}
		}
	}
	return Dynamic{Name: is.Name, Pos: r.positions.At(is.Pos), Why: best.why, Cause: r.positions.At(best.pos)}
}
