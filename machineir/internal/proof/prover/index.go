package prover

import (
	"cmp"
	"slices"
	"sort"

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

// An entry is a fact, as the search finds it under one variable.
type entry struct {
	fact   fact  // 0 for the guess that a variable equals its definition
	parent int32 // the nearest earlier axiom in its list that holds where this one starts, or -1
	key    int32
	span   logic.Span
	flat   form
}

// A variable is what the prover knows of one variable.
type variable struct {
	flat     form     // of a reading
	derived  int32    // 1 + the index of its latest derived entry; the parent of each is the same for the one before
	bounds   [2]bound // from below and from above
	hasFlat  bool
	lemmas   bool
	aligned  bool
	explored [4]fact // for each direction, and two steps that come first: not 0 once invariants have been sought, and then any hypothesis that they rest on
}

// The index finds the facts about a variable that hold at a point.
type index struct {
	indexed    bool
	isTest     bool // whether the fact in hand comes from a comparison in the code
	allLemmas  bool
	axioms     []entry // by variable and role, and then by where they start
	unsorted   []entry
	starts     []int32
	order      []fact
	derived    []entry
	absurd     []fact
	vars       []variable
	choices    map[logic.Literal][]linear.Var
	ties       map[linear.Var]tie
	seenVars   int
	assumed    map[logic.Literal]int // 1 + how many of its choices have their facts
	conclusive map[linear.Var]bool   // the variables that have lemmas with premises
}

// maxFacts is how many facts of one role the search looks at, nearest first.
const maxFacts = 12

func (x *index) reset() {
	*x = index{axioms: x.axioms[:0], unsorted: x.unsorted[:0], starts: x.starts[:0], order: x.order[:0], derived: x.derived[:0], absurd: x.absurd[:0], vars: x.vars[:0]}
}

func (p *Prover) variable(v linear.Var) *variable {
	for int(v) >= len(p.vars) {
		p.vars = append(p.vars, variable{})
	}
	return &p.vars[v]
}

// flat returns a form with each reading replaced by its definition.
func (p *Prover) flat(f form) form {
	result := f
	for i := range f.Len() {
		t := f.At(i)
		if p.Kind(t.Var) != logic.Reading {
			continue
		}
		if !p.variable(t.Var).hasFlat {
			change := p.Sub(p.flat(p.Info(t.Var).Def), p.Term(t.Var, 1))
			p.vars[t.Var].flat, p.vars[t.Var].hasFlat = change, true
		}
		result = p.Add(result, t.Coef, p.vars[t.Var].flat)
	}
	return result
}

// entries makes the entries of a fact. If it bounds an unsigned reading from above, they include the bound of 0 from below.
func (p *Prover) entries(f fact, add func(entry)) {
	claim := p.Claim(f)
	flat := p.flat(claim.Form)
	span, _ := p.Where(f)
	if !flat.Valid() {
		return
	}
	if !claim.NonZero && p.Range(claim.Form).High.AtMost(linear.Of(-1)) || claim.NonZero && claim.Form.IsZero() {
		p.absurd = append(p.absurd, p.contradiction(f))
		return
	}
	if n := p.alignment(flat); n > 0 && !claim.NonZero {
		if rounded := p.Round(f, n); rounded != 0 {
			f, flat = rounded, p.flat(p.Claim(rounded).Form)
		}
	}
	p.addEntries(f, flat, claim.NonZero, span, add)
	for i := range claim.Form.Len() { // A reading whose definition cancels is listed under its own name.
		t := claim.Form.At(i)
		if p.Kind(t.Var) == logic.Reading && !claim.NonZero && flat.Coef(p.top(p.flat(p.Term(t.Var, 1)), 0)) == 0 {
			add(entry{fact: f, key: int32(t.Var)*int32(roles) + int32(lower) + int32(t.Coef>>63&1), span: span, flat: flat})
		}
	}
	for i := 0; i < claim.Form.Len() && p.isTest; i++ {
		if t := claim.Form.At(i); t.Coef < 0 && p.Kind(t.Var) == logic.Reading && !p.Info(t.Var).Signed {
			reading := p.Term(t.Var, 1)
			p.addEntries(p.Sum(reading, 1), p.flat(reading), false, span, add)
		}
	}
}

// contradiction returns -1 >= 0 from a fact that the ranges of its variables refute.
func (p *Prover) contradiction(f fact) fact {
	if p.Claim(f).NonZero {
		f = p.Strict(p.Sum(form{}, 1), f)
	}
	return p.Sum(linear.Const(-1), 0, logic.Part{Fact: f, Weight: 1})
}

func (p *Prover) addEntries(f fact, flat form, nonZero bool, span logic.Span, add func(entry)) {
	for i := range flat.Len() {
		r := lower
		if flat.Len() == 1 {
			r = floor
		}
		if flat.At(i).Coef < 0 {
			r++
		}
		if nonZero {
			r = unequal
		}
		add(entry{fact: f, key: int32(flat.At(i).Var)*int32(roles) + int32(r), span: span, flat: flat})
	}
}

// indexAxioms sorts the checker's facts, once its walk is over.
func (p *Prover) indexAxioms() {
	if p.indexed {
		return
	}
	p.indexed, p.order = true, append(p.order, p.problem.Axioms()...)
	start := func(f fact) logic.Point {
		span, _ := p.Where(f)
		return span.From
	}
	slices.SortFunc(p.order, func(x, y fact) int { return cmp.Or(cmp.Compare(start(x), start(y)), cmp.Compare(x, y)) })
	collect := func(e entry) { p.unsorted = append(p.unsorted, e) }
	p.isTest = true
	for _, f := range p.order {
		p.entries(f, collect)
	}
	p.isTest = false
	n := p.Vars()*int(roles) + 2
	p.starts, p.axioms = slices.Grow(p.starts, n)[:n], append(p.axioms, p.unsorted...)
	clear(p.starts)
	for i := range p.unsorted {
		p.starts[p.unsorted[i].key+2]++
	}
	for i := 2; i < n; i++ {
		p.starts[i] += p.starts[i-1]
	}
	for _, e := range p.unsorted {
		p.axioms[p.starts[e.key+1]] = e
		p.starts[e.key+1]++
	}
	for i := range p.axioms {
		e := &p.axioms[i]
		e.parent = -1
		if i > 0 && p.axioms[i-1].key == e.key {
			e.parent = p.enclosing(int32(i-1), e.span.From)
		}
	}
	for _, f := range p.order {
		p.resolve(f, 0)
	}
}

// enclosing returns the nearest axiom, from one back through its parents, that holds at a point, or -1.
func (p *Prover) enclosing(i int32, at logic.Point) int32 {
	for i >= 0 && !p.axioms[i].span.Has(at) {
		i = p.axioms[i].parent
	}
	return i
}

// derive makes a fact that the prover has derived available to the search.
func (p *Prover) derive(f fact) {
	if f != 0 {
		p.entries(f, p.addDerived)
	}
}

func (p *Prover) addDerived(e entry) {
	v := p.variable(linear.Var(e.key / int32(roles)))
	e.parent = v.derived
	p.derived = append(p.derived, e)
	v.derived = int32(len(p.derived))
}

// maxDerived is how many of a variable's derived facts are looked through, latest first.
const maxDerived = 256

// each visits the facts that hold here and have a role for a variable, until visit returns false.
func (p *Prover) each(v linear.Var, r role, visit func(*entry) bool) {
	key := int32(v)*int32(roles) + int32(r)
	if int(key)+1 < len(p.starts) && p.starts[key] < p.starts[key+1] {
		first, list := p.starts[key], p.axioms[p.starts[key]:p.starts[key+1]]
		i := first + int32(sort.Search(len(list), func(i int) bool { return list[i].span.From > p.at })) - 1
		if i < first {
			i = -1
		}
		i = p.enclosing(i, p.at)
		for n := 0; i >= 0 && n < maxFacts; i, n = p.axioms[i].parent, n+1 {
			if !visit(&p.axioms[i]) {
				return
			}
		}
	}
	for i, n := p.variable(v).derived, 0; i > 0 && n < maxDerived; i, n = p.derived[i-1].parent, n+1 {
		e := &p.derived[i-1]
		if e.key == key && e.span.Has(p.at) && (e.fact == 0 || p.Holds(e.fact, p.at, p.given)) && !visit(e) {
			return
		}
	}
}

// absurdity returns a contradiction that holds here, or 0.
func (p *Prover) absurdity() fact {
	for i := len(p.absurd) - 1; i >= 0 && p.fuel > 0; i-- {
		if p.Holds(p.absurd[i], p.at, p.given) {
			return p.absurd[i]
		}
	}
	return 0
}

// addLemmas makes what its instruction says of a variable available to the search.
func (p *Prover) addLemmas(v linear.Var) {
	if p.variable(v).lemmas {
		return
	}
	p.vars[v].lemmas = true
	for i, l := range p.problem.Lemmas(v) {
		if len(l.If) == 0 {
			p.isTest = true
			p.derive(p.problem.Apply(v, i))
			p.isTest = false
		} else {
			if p.conclusive == nil {
				p.conclusive = map[linear.Var]bool{}
			}
			p.conclusive[v] = true
		}
		if p.Kind(v) != logic.Choice {
			continue
		}
		for flat, j := p.flat(l.Then), 0; j < flat.Len(); j++ { // A chain of minima is searched from either end.
			if p.Kind(flat.At(j).Var) == logic.Choice {
				p.addLemmas(flat.At(j).Var)
			}
		}
	}
}

// addAllLemmas lets the search get from an operand to the facts about a result.
func (p *Prover) addAllLemmas() {
	if !p.allLemmas {
		p.allLemmas = true
		for v := linear.Var(1); int(v) < p.Vars(); v++ {
			p.addLemmas(v)
		}
	}
}
