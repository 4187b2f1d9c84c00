package specialize

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// Report tells what specializing achieved, and what stood in its way.
type Report struct {
	Policy            Policy
	Usage             Budget
	Functions, Blocks int // of the residual program
	// Plain says that the default budget ran out, so that no keys were inferred and little was unfolded.
	Plain bool
	Loops []Loop
	// Accesses lists the indexes into static data or scratch that stayed dynamic.
	// Each keeps that memory in the residual program.
	Accesses []Dynamic
}

// Loop tells what became of a loop of the source.
type Loop struct {
	Pos      core.Position
	Keys     []string
	Inferred bool // whether no directive names its keys
	Versions int  // of its header
	// Interpreted says that the loop still fetches opcodes at run time, with no version for any of them.
	Interpreted bool
	// Generalized lists the keys that were given up, and Jumps those that go through a jump table.
	Generalized, Jumps []Dynamic
	// Carried lists the variables and cells that stayed dynamic from one iteration to the next.
	Carried []Dynamic
}

// Dynamic tells why a value is not static.
type Dynamic struct {
	Name  string
	Pos   core.Position // where it is used
	Why   string        // such as "depends on the load"
	Cause core.Position // the line that made it so
}

func (d Dynamic) String() string { return fmt.Sprintf("%s %s at %v", d.Name, d.Why, d.Cause) }

// String formats the report for a user.
func (r Report) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "residual functions: %d, blocks: %d (%v policy)\n", r.Functions, r.Blocks, r.Policy)
	if r.Plain {
		b.WriteString("the budget ran out, so no keys were inferred\n")
	}
	for _, l := range r.Loops {
		keys := "no keys"
		if len(l.Keys) > 0 {
			if keys = "keys " + strings.Join(l.Keys, " "); l.Inferred {
				keys = "inferred " + keys
			}
		}
		fmt.Fprintf(&b, "%v: loop with %s; versions: %d\n", l.Pos, keys, l.Versions)
		if l.Interpreted {
			b.WriteString("\tstill an interpreter: keep its program counter in a variable or a plain field, and name it as a key\n")
		}
		for i, list := range [][]Dynamic{l.Generalized, l.Jumps, l.Carried} {
			for _, d := range list {
				fmt.Fprintf(&b, "\t%s: %v\n", [...]string{"no longer a key", "jump table", "dynamic"}[i], d)
			}
		}
	}
	for _, d := range r.Accesses {
		fmt.Fprintf(&b, "%v: dynamic index: %v\n", d.Pos, d)
	}
	return b.String()
}

// An issue is a dynamic value that a user might have wanted static.
type issue struct {
	name  string
	pos   core.Pos
	value *node  // nil if it is somewhere in memory
	loop  *point // for a key; nil for an index
}

// concern notes an access to static data or scratch whose operands are not all static.
func (u *unit) concern(args []*node) {
	if iter := u.interpreter(); iter != nil && iter.loop.jumps.tier == generic || u.mem.top != nil && !u.mem.top.static() {
		return // This is the last resort of a computed jump, where nothing is meant to be static.
	}
	n := args[len(args)-1]
	for n.form == result && (n.def.op == op.Field || n.def.op == op.Index) {
		n = n.def.args[len(n.def.args)-1]
	}
	if !n.dynamic() {
		n = args[0]
	}
	name := "the index"
	if owner := u.objectNames[args[0].object()]; owner != "" {
		name += " into " + owner
	}
	u.current.issues = append(u.current.issues, issue{name: name, pos: u.pos, value: n})
}

// noteJump notes a key that has to be switched on.
func (u *unit) noteJump(inst *instance, k *key, n *node, at location) {
	if inst.jumps.tier == guessing {
		u.current.issues = append(u.current.issues, issue{k.name, inst.where.pos, u.fresh(n, at), inst.at})
	}
}

// findings gathers the report from the versions that reach the residual program.
type findings struct {
	loops    map[*point]*Loop
	order    []*point
	accesses []Dynamic
	seen     map[finding]bool
}

type finding struct {
	loop *point
	pos  core.Pos
	name string
	slot slot
}

func (f *findings) isNew(key finding) bool {
	if f.seen[key] {
		return false
	}
	f.seen[key] = true
	return true
}

func (f *findings) loop(at *point) *Loop {
	if f.loops[at] == nil {
		f.loops[at], f.order = new(Loop), append(f.order, at)
	}
	return f.loops[at]
}

func (s *specializer) observe(r *resolver) {
	f := &s.findings
	if f.seen == nil {
		f.seen, f.loops = map[finding]bool{}, map[*point]*Loop{}
	}
	for _, v := range r.order {
		for _, is := range v.issues {
			switch {
			case !f.isNew(finding{loop: is.loop, pos: is.pos, name: is.name}):
			case is.loop != nil:
				f.loop(is.loop).Jumps = append(f.loop(is.loop).Jumps, r.explain(is))
			default:
				f.accesses = append(f.accesses, r.explain(is))
			}
		}
		if v.loop != nil && !v.dispatcher {
			r.observeIteration(f.loop(v.loop.at), v)
		}
		for _, passed := range v.passed {
			r.observeIteration(f.loop(passed.loop.at), passed)
		}
	}
}

func (r *resolver) observeIteration(l *Loop, v *version) {
	inst, f := v.loop, &r.findings
	l.Versions++
	l.Interpreted = l.Versions == 1 && inst.interprets && v.body != nil && v.fetches
	if !inst.observed {
		inst.observed, l.Pos = true, r.program.Positions.At(inst.where.pos)
		l.Inferred = !inst.directed
		for i, k := range inst.keys {
			if inst.holds(i) && !slices.Contains(l.Keys, k.name) {
				l.Keys = append(l.Keys, k.name)
			}
		}
		for _, d := range inst.given {
			if !slices.ContainsFunc(l.Generalized, func(g Dynamic) bool { return g.Name == d.name }) {
				l.Generalized = append(l.Generalized, r.explainDemotion(d, inst))
			}
		}
	}
	if v.body == nil {
		return
	}
	for _, phi := range v.phis {
		if s := phi.in.slot; inst.interprets && inst.jumps.tier != generic && f.isNew(finding{loop: inst.at, slot: s}) {
			name := r.slotName(v, s)
			if name != "" && !slices.ContainsFunc(l.Carried, func(d Dynamic) bool { return d.Name == name }) {
				l.Carried = append(l.Carried, r.explain(issue{name: name, pos: inst.where.pos, value: phi}))
			}
		}
	}
}

func (r *resolver) explainDemotion(d demotion, inst *instance) Dynamic {
	if !d.grew {
		return r.explain(issue{name: d.name, pos: inst.where.pos, value: d.values[d.index]})
	}
	pos := r.program.Positions.At(inst.where.pos)
	return Dynamic{Name: d.name, Pos: pos, Why: "takes too many values", Cause: pos}
}

// slotName returns the variable, or the part of one, that a slot of a version stands for.
func (r *resolver) slotName(v *version, s slot) string {
	if s.obj == nil {
		if at := v.entry.at; s.depth == v.entry.depth() {
			return at.fn.name(at.live[s.index])
		}
		return ""
	}
	name, t, offset := r.objectNames[s.obj], s.obj.typ, s.index
	path, _ := findPart(nil, t, offset, func(part *core.Type, at int64) bool { return at == 0 && isAtom(part) })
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

// explain follows a value back to the first thing that is dynamic in its own right.
func (r *resolver) explain(is issue) Dynamic {
	const maxSteps, final = 256, 3
	best := cause{0, "comes from memory whose contents are unknown", is.pos}
	offer := func(c cause) {
		if c.rank > best.rank {
			best = c
		}
	}
	seen, work := map[phiKey]bool{}, []*node{is.value}
	for step := 0; len(work) > 0 && is.value != nil && best.rank < final && step < maxSteps; step++ {
		n := work[len(work)-1]
		work = work[:len(work)-1]
		switch {
		case n.form == argument:
			offer(cause{final, "depends on the parameter " + r.source.name(r.source.Params()[n.bits]), r.source.Pos})
		case n.form == result && n.def.op.Info().Ordered:
			offer(cause{final, "depends on the " + n.def.op.String(), n.def.pos.pos})
		case n.form == result:
			offer(cause{2, "is changed", n.def.pos.pos})
			work = append(work, n.def.args...)
		case n.form == input && !seen[phiKey{n.in.version, n.in.slot}]:
			seen[phiKey{n.in.version, n.in.slot}] = true
			for e := n.in.version.incoming; e != nil && len(work) < maxSteps; e = e.next {
				if e.stamp == e.from.stamp {
					offer(cause{1, "differs between paths", cmp.Or(e.pos, is.pos)})
					work = append(work, r.refreshIn(e.from, r.passed(e, n.in.slot, n.typ), n.in.slot))
				}
			}
		}
	}
	return Dynamic{Name: is.name, Pos: r.program.Positions.At(is.pos), Why: best.why, Cause: r.program.Positions.At(best.pos)}
}

func (s *specializer) report(p *core.Program) Report {
	r := Report{Policy: s.policy, Usage: s.most(), Functions: len(p.Funcs), Plain: s.plan.plain, Accesses: s.findings.accesses}
	for _, f := range p.Funcs {
		r.Blocks += len(f.Blocks)
	}
	for _, at := range s.findings.order {
		r.Loops = append(r.Loops, *s.findings.loops[at])
	}
	return r
}
