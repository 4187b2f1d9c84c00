package prover

import (
	"slices"

	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/proof/check"
	"github.com/residua/residua/machineir/internal/proof/layout"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// A router finds the part of a region that a pointer is used as, and the concrete type behind an interface.
type router struct {
	*typer
	typeTests map[linear.Var][]typeTest
	scanned   int // the axioms that have been looked through for tests of types
	choices   map[logic.Literal][]linear.Var
	seenVars  int
}

type typeTest struct {
	concrete int
	span     logic.Span
}

// Type implements check.Prover. The data word of an interface that is merged without a type word is taken for what it holds.
func (o *router) Type(fn int, v mir.Value, inputs []check.Pointer) check.Type {
	at, isBoxed := place{fn, v}, func(x check.Pointer) bool { return x.Layout.IsInterface() }
	if in := &o.program.Funcs[fn].Instrs[v]; in.Op == mir.Param && in.Shape != mir.BaseHint && !o.program.AsLowered && len(inputs) > 0 {
		cell := o.hint(fn, v)
		if (cell != nil && cell.Kind() == op.Interface || slices.ContainsFunc(inputs, isBoxed)) && !o.hasTypeWord(fn, in.Block) {
			o.unboxed[at] = true
		}
	}
	if o.unboxed[at] {
		inputs = slices.Clone(inputs)
		for i, x := range inputs {
			if !isBoxed(x) {
				continue
			}
			if concrete := o.lastTestedAs(x); concrete >= 0 {
				inputs[i] = o.problem.Unboxed(x, concrete)
			}
		}
	}
	return o.typer.Type(fn, v, inputs)
}

// hasTypeWord reports whether a block has a parameter that may be a type word.
func (o *router) hasTypeWord(fn int, b mir.BlockID) bool {
	f := o.program.Funcs[fn]
	return slices.ContainsFunc(f.Blocks[b].Params, func(v mir.Value) bool { return f.Type(v) == mir.I64 })
}

// lastTestedAs returns the concrete type that an interface has most recently been tested for, or -1.
func (o *router) lastTestedAs(x check.Pointer) int {
	concrete := o.concreteOf(x, check.Use{})
	if tests := o.typeTests[x.Size.Var()]; concrete < 0 && len(tests) > 0 {
		return tests[len(tests)-1].concrete
	}
	return concrete
}

// Route implements check.Prover.
func (o *router) Route(x check.Pointer, use check.Use) (r check.Route) {
	want := use.Type.Layout
	if use.Purpose == check.AsType && x.Layout == want && x.Access <= use.Type.Access && o.isWhole(want, x.Offset.Plus(-use.Type.Phase)) {
		return r
	}
	if use.Purpose == check.AsType && want.IsInterface() {
		return o.box(x, use)
	}
	whole := x
	if x.Layout.IsInterface() {
		r.Unbox = 1 + o.concreteOf(x, use)
		if r.Unbox > 0 {
			x = o.problem.Unboxed(x, r.Unbox-1)
		} else if at, merged := o.mergeOf(x); merged && !o.unboxed[at] && !o.isBytes(use.Type) && !o.program.AsLowered {
			o.unboxed[at], o.corrected = true, true
		}
	}
	reached := o.asType(use.Type)
	switch use.Purpose {
	case check.ToRead:
		return r
	case check.ToCell, check.ToWord:
		reached = func(l *layout.Layout, offset form) bool { return l.Cell != nil && o.isWhole(l, offset.Variable()) }
	case check.ToBlock:
		reached = func(l *layout.Layout, offset form) bool { return o.isWhole(l, offset) && o.isWhole(l, use.Bytes) }
	}
	single := o.Range(x.Size).High == linear.Of(1)
	o.rivalled, o.loose = o.rivalled[:0], o.looseBytes(use.Site.Func, x.Value)
	steps, found := o.descend(x.Layout, x.Offset.Plus(-use.Type.Phase), single, reached, nil)
	if use.Purpose == check.ToWord && !use.Sure && !o.endsInside(x, steps) {
		return check.Route{Empty: true}
	}
	r.Steps, r.Empty, o.loose = steps, !found, 0
	if found && len(o.rivalled) > 0 {
		if o.chosen == nil {
			o.chosen, o.avoided = map[check.Site][]choice{}, map[choice]bool{}
		}
		o.chosen[use.Site] = append(o.chosen[use.Site], o.rivalled...)
	}
	if at, merged := o.mergeOf(x); merged && !found && use.Purpose == check.AsType && use.Merge == 0 && o.blind[at] && x.Layout == o.problem.Layouts().Byte {
		o.want(at, use.Type)
	}
	// Constant data that fits nowhere is an empty literal.
	at := place{use.MergeFunc, use.Merge}
	misfits := !found || x.Access == check.ReadOnly && use.Type.Access != check.ReadOnly || len(steps) > 0 && o.blind[at]
	if use.Merge != 0 && !o.isNil(x) && x.Access != check.Constant && misfits {
		if o.unboxed[at] {
			whole = x
		}
		if s := o.sampleOf(whole); !slices.Contains(o.late[at], s) && (!o.program.AsLowered || o.hint(at.fn, at.value) == nil) {
			o.late[at], o.corrected = append(o.late[at], s), true
		}
	}
	return r
}

// looseBytes returns how much of the constant part of a pointer's offset comes of indexes such as i-1, if no pass has moved constants.
func (o *router) looseBytes(fn int, v mir.Value) (n int64) {
	f := o.program.Funcs[fn]
	for ; o.program.AsLowered && f.Instrs[v].Op == mir.PtrAdd; v = f.Instrs[v].Args[0] {
		if in := &f.Instrs[v]; f.Instrs[in.Args[1]].Op != mir.Const {
			moved, _ := o.problem.Pointer(fn, v)
			from, _ := o.problem.Pointer(fn, in.Args[0])
			n += moved.Offset.Constant().Low() - from.Offset.Constant().Low()
		}
	}
	return n
}

// endsInside reports whether the constant part of an offset lies in each member that a route leads to.
func (o *router) endsInside(x check.Pointer, steps []check.Step) bool {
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

// box says as which concrete type a pointer goes in an interface.
func (o *router) box(x check.Pointer, use check.Use) check.Route {
	if _, _, part := o.problem.Origin(use.Tag.Var()); part != check.TypeWord && o.isNil(x) {
		return check.Route{Empty: true}
	}
	budget, tag := maxTagSteps, use.Tag.Var()
	concrete := o.likelyType(tag, use, &budget)
	// A pointer that is merged beside a type word may have another type on each way, or be nil.
	varies := concrete < 0 || o.Kind(tag) == logic.Joined && o.Home(tag) == o.Home(o.top(x.Size))
	if at, merged := o.mergeOf(x); merged && varies && o.boxes[at] == nil && o.isUntyped(at) {
		o.boxes[at], o.corrected = use.Type.Layout, true
	}
	if concrete >= 0 {
		return check.Route{Box: 1 + concrete}
	}
	for i, c := range o.program.Source.Concretes {
		table := o.problem.Layouts()
		if table.Target(c.In).Layout == use.Type.Layout && table.Target(o.problem.Boxed(i)).Layout == x.Layout {
			return check.Route{Box: 1 + i}
		}
	}
	return check.Route{Empty: true}
}

// maxTagSteps bounds the search for what flows into a type word.
const maxTagSteps = 32

// likelyType returns the concrete type that a type word is or has been found to be, here or else on some way here. Otherwise it returns -1.
func (o *router) likelyType(tag linear.Var, use check.Use, budget *int) int {
	if _, concrete, part := o.problem.Origin(tag); part == check.TypeWord {
		return int(concrete)
	}
	concrete := o.testedAs(tag, use)
	if o.Kind(tag) != logic.Joined || o.program.AsLowered {
		return concrete
	}
	j := o.Info(tag).Join
	if _, remote := o.JoinSpan(j); remote || o.bitsOf(tag) != 64 {
		return concrete
	}
	for i := 0; i < o.Inputs(j) && concrete < 0 && *budget > 0; i++ {
		*budget--
		at, _ := o.Input(j, i)
		if _, _, part := o.problem.Origin(tag); part == check.Itself {
			concrete = o.likelyType(o.Argument(tag, i).Var(), check.Use{At: at}, budget)
		}
	}
	return concrete
}

// isUntyped reports whether a merged pointer may turn out to be the data word of an interface.
func (o *router) isUntyped(at place) bool {
	return o.hint(at.fn, at.value) == nil && !o.program.AsLowered
}

// testedAs returns the concrete type that a type word has been found to be, or -1.
func (o *router) testedAs(tag linear.Var, use check.Use) int {
	if o.typeTests == nil {
		o.typeTests = map[linear.Var][]typeTest{}
	}
	for axioms := o.problem.Axioms(); o.scanned < len(axioms); o.scanned++ {
		if v, concrete := o.typeTestIn(axioms[o.scanned]); v != 0 {
			span, _ := o.Where(axioms[o.scanned])
			o.typeTests[v] = append(o.typeTests[v], typeTest{concrete, span})
		}
	}
	if use.Given != 0 {
		for _, f := range o.Assume(use.Given) {
			if v, concrete := o.typeTestIn(f); v == tag && v != 0 {
				return concrete
			}
		}
	}
	for _, test := range slices.Backward(o.typeTests[tag]) {
		if test.span.Has(use.At) {
			return test.concrete
		}
	}
	return -1
}

// typeTestIn returns the variable that a fact says is at least a type word, and the concrete type of that.
func (o *router) typeTestIn(f fact) (linear.Var, int) {
	c := o.Claim(f)
	for i := 0; !c.NonZero && c.Form.Len() == 2 && i < 2; i++ {
		if _, concrete, part := o.problem.Origin(c.Form.At(i).Var); part == check.TypeWord && c.Form.At(i).Coef < 0 {
			return c.Form.At(1 - i).Var, int(concrete)
		}
	}
	return 0, 0
}

// concreteOf returns the concrete type that an interface's data word is taken to have, or -1.
func (o *router) concreteOf(x check.Pointer, use check.Use) int {
	tag := x.Size.Var()
	if _, concrete, part := o.problem.Origin(tag); part == check.TypeWord {
		return int(concrete)
	}
	if concrete := o.testedAs(tag, use); concrete >= 0 || tag == 0 {
		return concrete
	}
	var companions []linear.Var
	switch info := o.Info(tag); info.Kind {
	case logic.Choice:
		companions = o.choicesBy(info.Test)
	case logic.Joined:
		at := o.problem.ParameterOf(tag)
		for d := 1; d <= 64; d++ {
			if i := at - (d+1)/2*(d%2*2-1); i >= 0 && i < o.problem.Parameters(info.Join) && !o.problem.IsPointer(info.Join, i) {
				word := o.problem.Parameter(info.Join, i).Word.Var()
				concrete := o.testedAs(word, use)
				if concrete < 0 && i == at-1 {
					concrete = o.comparedAs(word, use)
				}
				if concrete >= 0 {
					return concrete
				}
			}
		}
	}
	for _, v := range companions {
		if concrete := o.testedAs(v, use); concrete >= 0 {
			return concrete
		}
	}
	return o.comparedAs(tag, use)
}

// maxComparisons is how many of the latest axioms are looked through for a comparison of two type words.
const maxComparisons = 16

// comparedAs returns the likely type of another type word that one has just been found to equal, or -1.
func (o *router) comparedAs(tag linear.Var, use check.Use) int {
	axioms := o.problem.Axioms()
	for _, f := range slices.Backward(axioms[max(len(axioms)-maxComparisons, 0):]) {
		if other := o.Sub(o.Term(tag, 1), o.Claim(f).Form).Var(); other != 0 && o.Holds(f, use.At, logic.Given{}) {
			budget := maxTagSteps
			return o.likelyType(other, use, &budget)
		}
	}
	return -1
}

// choicesBy returns the variables that a literal or its opposite chooses.
func (o *router) choicesBy(l logic.Literal) []linear.Var {
	if o.choices == nil {
		o.choices = map[logic.Literal][]linear.Var{}
	}
	for ; o.seenVars < o.Vars(); o.seenVars++ {
		if test := o.TestOf(linear.Var(o.seenVars)); test != 0 {
			o.choices[max(test, -test)] = append(o.choices[max(test, -test)], linear.Var(o.seenVars))
		}
	}
	return o.choices[max(l, -l)]
}
