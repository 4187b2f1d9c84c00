package prover

import (
	"cmp"
	"slices"
	"sort"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/proof/check"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// A role says what a fact tells of one of its variables.
type role uint8

const (
	floor role = iota // a constant bounds it from below
	ceiling
	lower // other variables bound it from below
	upper
	unequal
	roles
)

// anyAxiom is the role in which every axiom is listed under the variable 0.
const anyAxiom = floor

// An entry is a fact, as it is listed under one variable and role.
type entry struct {
	fact   fact
	parent int32 // of an axiom, the nearest earlier one in its list that holds where it starts, or -1; of a derived fact, 1 + the one before
	// chief is one of this axiom and those that its parents lead to, which no number of nearer ones
	// may hide: the tightest of constant bounds, and otherwise the first, as cap >= len is of a capacity.
	chief int32
	key   int32
	span  logic.Span
}

// A record is what the index has of one variable.
type record struct {
	derived  [roles]int32 // 1 + the index of its latest derived entry
	lemmas   []fact       // those without premises
	premises bool         // whether any of its lemmas has some, once the solver has looked at them
	uses     int32        // 1 + the index of its latest use
	decided  logic.Span   // where the test of a Choice is known
	counted  logic.Span   // where it has been taken apart as the count of a loop
	chosen   form         // what it is there
	followed bool         // whether its own operands have their uses
}

// An index finds the facts about a variable that hold at a point. A fact about a reading is also listed under the variables of its definition.
type index struct {
	algebra
	problem check.Problem
	program *mir.Program
	guards  guards

	reach    int // 1, or thoroughly
	sorted   bool
	axioms   []entry // by variable and role, and then by where they start
	starts   []int32 // of each list in axioms
	unsorted []entry
	order    []fact
	derived  []entry
	absurd   []fact
	records  []record
	uses     []use
	hasUses  bool
	premises []fact // of the goal in hand, until their uses have been noted
}

// So many axioms and derived facts of one role are looked at, nearest first. A thorough search looks at more.
const maxAxioms, maxDerived, thoroughly = 12, 48, 16

func (x *index) reset(problem check.Problem) {
	x.algebra.reset(problem.Rules())
	*x = index{
		algebra: x.algebra, guards: x.guards, problem: problem, program: problem.Program(),
		axioms: x.axioms[:0], starts: x.starts[:0], unsorted: x.unsorted[:0], order: x.order[:0], derived: x.derived[:0], absurd: x.absurd[:0], records: x.records[:0], uses: x.uses[:0],
	}
}

func (x *index) record(v linear.Var) *record {
	x.records = covering(x.records, int(v), x.Vars())
	return &x.records[v]
}

// covering returns a list that has an element i. If it must grow, it gets at least n, and the new ones are zero.
func covering[T any](list []T, i, n int) []T {
	if i < len(list) {
		return list
	}
	return append(list, make([]T, max(n, i+1)-len(list))...)
}

func keyOf(v linear.Var, r role) int32 { return int32(v)*int32(roles) + int32(r) }

// entries appends the entries of a fact.
func (x *index) entries(all []entry, f fact) []entry {
	claim := x.Claim(f)
	span, _ := x.Where(f)
	flat := x.flat(claim.Form)
	if claim.Form.Len() == 0 || !flat.Valid() || !claim.NonZero && x.isHopeless(claim.Form) {
		if absurd := x.contradiction(f); absurd != 0 {
			x.absurd = append(x.absurd, absurd)
		}
		return all
	}
	if x.isOfAddresses(flat) {
		return all
	}
	if n := x.alignment(flat); n > 0 && !claim.NonZero {
		f = cmp.Or(x.Round(f, n), f)
	}
	first := len(all)
	add := func(v linear.Var, coef int64) {
		r := lower
		if flat.Len() <= 1 {
			r = floor
		}
		if claim.NonZero {
			r = unequal
		} else if coef < 0 {
			r++
		}
		if e := (entry{fact: f, key: keyOf(v, r), span: span}); !slices.Contains(all[first:], e) {
			all = append(all, e)
		}
	}
	var addReadings func(f form, sign int64, both bool)
	addReadings = func(f form, sign int64, both bool) {
		for i := range f.Len() {
			t := f.At(i)
			if both {
				add(t.Var, -sign*t.Coef)
			}
			add(t.Var, sign*t.Coef)
			if x.Kind(t.Var) == logic.Reading {
				// A bound from above on an unsigned reading also bounds its definition from below.
				coef := sign * sideOf(t.Coef).sign()
				addReadings(x.Definition(t.Var), coef, both || coef < 0 && !claim.NonZero && x.isUnsigned(t.Var))
			}
		}
	}
	addReadings(claim.Form, 1, false)
	return all
}

// isOfAddresses reports whether a flat form has an address in it. No proof needs such a fact, as positions are counted within regions.
func (x *index) isOfAddresses(flat form) bool {
	for i := range flat.Len() {
		if fn, value, part := x.problem.Origin(flat.At(i).Var); fn >= 0 && part == check.Itself && x.program.Funcs[fn].Instrs[value].Op == mir.Address {
			return true
		}
	}
	return false
}

// bitsOf returns the width of the word that a parameter or a Choice is. A position and a ghost never wrap.
func (x *index) bitsOf(v linear.Var) uint {
	if fn, value, part := x.problem.Origin(v); fn >= 0 && value != mir.NoValue && part == check.Itself {
		return x.program.Funcs[fn].Type(value).Bits()
	}
	return 64
}

// relatesViews reports whether a form is about several views from outside, and nothing else.
func (x *index) relatesViews(f form) bool {
	for i := range f.Len() {
		if _, _, part := x.problem.Origin(f.At(i).Var); x.Kind(f.At(i).Var) != logic.Free || part != check.Capacity && part != check.Length && part != check.NonNil {
			return false
		}
	}
	return f.Len() > 1
}

// lengthOf returns the length that goes with a capacity, or 0. The checker declares it next.
func (x *index) lengthOf(capacity linear.Var) linear.Var {
	if _, _, part := x.problem.Origin(capacity); part == check.Capacity {
		return capacity + 1
	}
	return 0
}

// isComputed reports whether a variable is computed from others, though not linearly.
func (x *index) isComputed(v linear.Var) bool {
	return x.Kind(v) == logic.Choice || len(x.problem.Lemmas(v)) > 0
}

// sortAxioms lists the checker's facts, once its walk is over.
func (x *index) sortAxioms() {
	if x.sorted {
		return
	}
	x.sorted, x.order = true, append(x.order, x.problem.Axioms()...)
	slices.SortFunc(x.order, func(f, g fact) int { return cmp.Or(cmp.Compare(x.From(f), x.From(g)), cmp.Compare(f, g)) })
	for _, f := range x.order {
		span, _ := x.Where(f)
		x.unsorted = append(x.entries(x.unsorted, f), entry{fact: f, key: keyOf(0, anyAxiom), span: span})
	}
	n := x.Vars()*int(roles) + 2
	x.starts, x.axioms = covering(x.starts, n-1, n), append(x.axioms, x.unsorted...)
	for i := range x.unsorted {
		x.starts[x.unsorted[i].key+2]++
	}
	for i := 2; i < n; i++ {
		x.starts[i] += x.starts[i-1]
	}
	for _, e := range x.unsorted {
		x.axioms[x.starts[e.key+1]] = e
		x.starts[e.key+1]++
	}
	for i := range x.axioms {
		e := &x.axioms[i]
		e.parent = -1
		if i > 0 && x.axioms[i-1].key == e.key {
			e.parent = x.enclosing(int32(i-1), e.span.From)
		}
		e.chief = int32(i)
		if e.parent >= 0 {
			outer := x.axioms[e.parent].chief
			if role(e.key%int32(roles)) > ceiling || x.isTighter(x.axioms[outer].fact, e.fact) {
				e.chief = outer
			}
		}
	}
	for _, f := range x.order {
		x.followCount(f)
		x.followRounding(f)
	}
}

// isTighter reports whether one fact is another with a smaller constant, as n-9 >= 0 is to n-2 >= 0.
func (x *index) isTighter(f, g fact) bool {
	a, b := x.Claim(f).Form, x.Claim(g).Form
	return a.Parallel(b) && a.Constant().AtMost(b.Constant())
}

// enclosing returns the nearest axiom, from one back through its parents, that holds at a point, or -1.
func (x *index) enclosing(i int32, at logic.Point) int32 {
	for i >= 0 && !x.axioms[i].span.Has(at) {
		i = x.axioms[i].parent
	}
	return i
}

// derive lists a fact that the prover has derived.
func (x *index) derive(f fact) {
	if f == 0 {
		return
	}
	first := len(x.derived)
	x.derived = x.entries(x.derived, f)
	for i := first; i < len(x.derived); i++ {
		e := &x.derived[i]
		latest := &x.record(linear.Var(e.key / int32(roles))).derived[e.key%int32(roles)]
		e.parent, *latest = *latest, int32(i+1)
	}
}

// axiomsOf returns where the axioms of a variable and role are.
func (x *index) axiomsOf(v linear.Var, r role) (first, end int32) {
	if key := keyOf(v, r); int(key)+1 < len(x.starts) {
		return x.starts[key], x.starts[key+1]
	}
	return 0, 0
}

// findAxioms appends the axioms that hold at a point and have a role for a variable.
func (x *index) findAxioms(found []fact, v linear.Var, r role, at logic.Point) []fact {
	return x.findAmongAxioms(found, v, r, at, maxAxioms*x.reach)
}

// findAmongAxioms is findAxioms for so many of the nearest, and the chief of the rest.
func (x *index) findAmongAxioms(found []fact, v linear.Var, r role, at logic.Point, most int) []fact {
	if first, end := x.axiomsOf(v, r); first < end && x.axioms[first].span.From <= at {
		list := x.axioms[first:end]
		i := x.enclosing(first+int32(sort.Search(len(list), func(i int) bool { return list[i].span.From > at }))-1, at)
		for n := 0; i >= 0 && n < most; i, n = x.axioms[i].parent, n+1 {
			found = append(found, x.axioms[i].fact)
		}
		if i >= 0 && v != 0 {
			found = append(found, x.axioms[x.axioms[i].chief].fact)
		}
	}
	return found
}

// find appends the facts that hold in a context and have a role for a variable.
func (x *index) find(found []fact, v linear.Var, r role, c context) []fact {
	found = x.findAxioms(found, v, r, c.at)
	for i, n := x.record(v).derived[r], 0; i > 0 && n < maxDerived*x.reach; i, n = x.derived[i-1].parent, n+1 {
		if e := &x.derived[i-1]; e.span.Has(c.at) && x.Holds(e.fact, c.at, c.given) {
			found = append(found, e.fact)
		}
	}
	return found
}

// absurdity returns a contradiction that holds in a context, or 0.
func (x *index) absurdity(c context) fact {
	latest := x.absurd
	if x.reach == 1 {
		latest = latest[max(len(latest)-maxDerived, 0):]
	}
	for _, f := range latest {
		if x.Holds(f, c.at, c.given) {
			return f
		}
	}
	return 0
}
