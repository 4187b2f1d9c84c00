package prover

import (
	"slices"
	"sort"

	"github.com/residua/residua/machineir/internal/proof/check"
	"github.com/residua/residua/machineir/internal/proof/layout"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// An aim reports whether a route may end at an offset in a run of some layout.
type aim func(l *layout.Layout, offset form) bool

func (p *Prover) isWhole(l *layout.Layout, bytes form) bool {
	if l.Size == 0 {
		return bytes.IsZero()
	}
	_, rest := p.Split(bytes, l.Size)
	return rest.IsZero()
}

func (p *Prover) asType(t check.Type) aim {
	return func(l *layout.Layout, offset form) bool {
		return t.Layout == p.problem.Layouts().Byte && t.Access == check.ReadOnly || l == t.Layout && p.isWhole(l, offset)
	}
}

// Route implements check.Prover.
func (p *Prover) Route(x check.Pointer, use check.Use) (r check.Route) {
	want := use.Type.Layout
	if use.Purpose == check.AsType && x.Layout == want && x.Access <= use.Type.Access && p.isWhole(want, x.Offset.Plus(-use.Type.Phase)) {
		return r
	}
	if use.Purpose == check.AsType && want.IsInterface() {
		return p.box(x, use)
	}
	whole := x
	if x.Layout.IsInterface() {
		r.Unbox = 1 + p.concreteOf(x, use)
		if r.Unbox > 0 {
			x = p.problem.Unboxed(x, r.Unbox-1)
		}
	}
	reached := p.asType(use.Type)
	switch use.Purpose {
	case check.ToRead:
		return r
	case check.ToCell, check.ToWord:
		reached = func(l *layout.Layout, _ form) bool { return l.Cell != nil }
	case check.ToBlock:
		reached = func(l *layout.Layout, offset form) bool { return p.isWhole(l, offset) && p.isWhole(l, use.Bytes) }
	}
	size, _ := x.Size.Int64()
	steps, found := p.descend(x.Layout, x.Offset.Plus(-use.Type.Phase), size == 1, reached, nil)
	if use.Purpose == check.ToWord && !use.Sure && !p.endsInside(x, steps) {
		return check.Route{Empty: true}
	}
	r.Steps, r.Empty = steps, !found
	if use.Merge != 0 && !p.isNil(x) && (!found || x.Access == check.ReadOnly && use.Type.Access != check.ReadOnly) {
		at := place{use.MergeFunc, use.Merge}
		if s := p.sampleOf(whole); !slices.Contains(p.late[at], s) && (!p.program.AsLowered || p.hint(at.fn, at.value) == nil) {
			p.late[at], p.corrected = append(p.late[at], s), true
		}
	}
	return r
}

// endsInside reports whether the constant part of an offset lies in each member that a route leads to.
func (p *Prover) endsInside(x check.Pointer, steps []check.Step) bool {
	l, at := x.Layout, x.Offset.Constant().Low()
	for _, step := range steps {
		m := l.Members[step.Member]
		l, at = m.Layout, at-l.Size*step.Index.Constant().Low()-m.Offset
		if at < 0 || at >= m.Bytes() {
			return false
		}
	}
	return true
}

// descend finds the steps that lead from an offset in a run to where it is aimed. If single is set, the run has one element.
func (p *Prover) descend(l *layout.Layout, offset form, single bool, reached aim, steps []check.Step) ([]check.Step, bool) {
	if reached(l, offset) {
		return steps, true
	}
	if len(l.Members) == 0 {
		return nil, false
	}
	index, rest := form{}, offset
	if !single {
		index, rest = p.Split(offset, l.Size)
	}
	at, n := rest.Constant().Low(), len(l.Members)
	near := sort.Search(n, func(i int) bool { return l.Members[i].Offset > at }) - 1
	// An index such as i-1 takes the constant part out of its member, and perhaps out of its element.
	for _, d := range [...]int{0, -1, 1, 2, -2, 3, 4, -3} {
		if rest.Len() > 0 && (d == 1 || d == -1) {
			d = -d
		}
		i, element := near+d, int64(0)
		if !single && (i < 0 || i >= n) && -n <= i && i < 2*n {
			element = int64((i+n)/n - 1)
			i = (i + n) % n
		}
		if i < 0 || i >= n {
			continue
		}
		m := l.Members[i]
		inner := rest.Plus(-element*l.Size - m.Offset)
		k := inner.Constant().Low()
		if rest.Len() == 0 && (k < 0 || k > m.Bytes() || k == m.Bytes() && !reached(m.Layout, inner)) || rest.Len() > 0 && gcd(rest) > m.Bytes() {
			continue
		}
		step := check.Step{Index: index.Plus(element), Member: i}
		if found, ok := p.descend(m.Layout, inner, m.Count == 1 && rest.Len() == 0 && k < m.Bytes(), reached, append(steps, step)); ok {
			return found, true
		}
	}
	return nil, false
}

// box says as which concrete type a pointer goes in an interface.
func (p *Prover) box(x check.Pointer, use check.Use) check.Route {
	if _, concrete, part := p.problem.Origin(use.Tag.Var()); part == check.TypeWord {
		return check.Route{Box: 1 + int(concrete)}
	}
	if p.isNil(x) {
		return check.Route{Empty: true}
	}
	if at, merged := p.mergeOf(x); merged && p.boxes[at] == nil {
		p.boxes[at], p.corrected = use.Type.Layout, true
	}
	if concrete := p.testedAs(use.Tag.Var(), use); concrete >= 0 {
		return check.Route{Box: 1 + concrete}
	}
	for i, c := range p.program.Source.Concretes {
		table := p.problem.Layouts()
		if table.Target(c.In).Layout == use.Type.Layout && table.Target(p.problem.Boxed(i)).Layout == x.Layout {
			return check.Route{Box: 1 + i}
		}
	}
	return check.Route{Empty: true}
}

// testedAs returns the concrete type that a type word has been found to be, or -1.
func (p *Prover) testedAs(tag linear.Var, use check.Use) int {
	if p.typeTests == nil {
		p.typeTests = map[linear.Var][]typeTest{}
	}
	for axioms := p.problem.Axioms(); p.scanned < len(axioms); p.scanned++ {
		if v, concrete := p.typeTestIn(axioms[p.scanned]); v != 0 {
			span, _ := p.Where(axioms[p.scanned])
			p.typeTests[v] = append(p.typeTests[v], typeTest{concrete, span})
		}
	}
	if use.Given != 0 {
		for _, f := range p.Assume(use.Given) {
			if v, concrete := p.typeTestIn(f); v == tag && v != 0 {
				return concrete
			}
		}
	}
	for _, test := range slices.Backward(p.typeTests[tag]) {
		if test.span.Has(use.At) {
			return test.concrete
		}
	}
	return -1
}

// typeTestIn returns the variable that a fact says is at least a type word, and the concrete type of that.
func (p *Prover) typeTestIn(f fact) (linear.Var, int) {
	c := p.Claim(f)
	for i := 0; !c.NonZero && c.Form.Len() == 2 && i < 2; i++ {
		if _, concrete, part := p.problem.Origin(c.Form.At(i).Var); part == check.TypeWord && c.Form.At(i).Coef < 0 {
			return c.Form.At(1 - i).Var, int(concrete)
		}
	}
	return 0, 0
}

// concreteOf returns the concrete type that an interface's data word is taken to have, or -1.
func (p *Prover) concreteOf(x check.Pointer, use check.Use) int {
	tag := x.Size.Var()
	if _, concrete, part := p.problem.Origin(tag); part == check.TypeWord {
		return int(concrete)
	}
	if concrete := p.testedAs(tag, use); concrete >= 0 || tag == 0 {
		return concrete
	}
	var companions []linear.Var
	switch info := p.Info(tag); info.Kind {
	case logic.Choice:
		companions = p.choicesBy(info.Test)
	case logic.Joined:
		at := p.problem.ParameterOf(tag)
		for d := 1; d <= 64; d++ {
			if i := at - (d+1)/2*(d%2*2-1); i >= 0 && i < p.problem.Parameters(info.Join) && !p.problem.IsPointer(info.Join, i) {
				if concrete := p.testedAs(p.problem.Parameter(info.Join, i).Word.Var(), use); concrete >= 0 {
					return concrete
				}
			}
		}
	}
	for _, v := range companions {
		if concrete := p.testedAs(v, use); concrete >= 0 {
			return concrete
		}
	}
	return -1
}
