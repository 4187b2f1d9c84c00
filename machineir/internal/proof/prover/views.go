package prover

import (
	"math"
	"slices"

	"github.com/residua/residua/core/op"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/proof/check"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// views shows that a merged pointer reaches as far as its lengths say, and that it has the type that its type word says.
type views struct {
	*search
	marks *marks
	types *typer
}

// explore seeks the invariants that bound one of the numbers of a pointer.
func (w *views) explore(x need, part check.Part) {
	j, at := w.Info(x.v).Join, w.problem.ParameterOf(x.v)
	if w.exploreHinted(x.v) {
		return
	}
	p, self := w.problem.Parameter(j, at), w.Term(x.v, 1)
	switch {
	case p.Type.Layout.IsInterface() && part == check.Size:
		w.exploreTypeWord(p, j, at)
	case part == check.Size && x.side == below, part == check.Position && x.side == above:
		w.exploreWeb(p.NonNil.Var(), ownLimits, w.rooms)
	case x.side == above || !w.marks.begin(x.v, ownBelow):
	case part == check.Position:
		w.holds(j, self)
	case part == check.Extent:
		w.exploreWeb(x.v, ownAbove, w.extents)
	}
}

// exploreHinted shows that a view whose words are parameters side by side is valid. It reports whether v is one of those, and needs no more.
// The optimizer parts the words that pass between blocks, but of those that pass between functions it only drops some.
func (w *views) exploreHinted(v linear.Var) bool {
	j, at := w.Info(v).Join, w.problem.ParameterOf(v)
	if _, remote := w.JoinSpan(j); at < 0 || !remote && !w.program.AsLowered {
		return false
	}
	for i := max(at-2, 0); i <= at+1 && i < w.problem.Parameters(j); i++ {
		first, words := w.wordsOfView(j, i)
		if at < first || at >= first+words {
			continue
		}
		claims := w.validity(j, i, first, words)
		if w.marks.begin(w.problem.Parameter(j, i).NonNil.Var(), wholeView) {
			return w.holds(j, claims...)
		}
		return !w.thorough && (w.program.AsLowered || w.isKnownAt(j, claims[len(claims)-1]))
	}
	return false
}

// wordsOfView returns which parameters make up the view of one that is a pointer with a hint. For any other there are none.
func (w *views) wordsOfView(j logic.JoinID, i int) (first, words int) {
	if !w.problem.IsPointer(j, i) {
		return 0, 0
	}
	p := w.problem.Parameter(j, i)
	cell := w.types.hint(p.Func, p.Value)
	switch {
	case cell == nil:
		return 0, 0
	case cell.Kind() == op.Interface && (i == 0 || w.problem.IsPointer(j, i-1)):
		return 0, 0
	case cell.Kind() == op.Interface:
		return i - 1, 2
	}
	words = 1
	for next := i + 1; words < int(cell.Size()/8) && next < w.problem.Parameters(j); next++ {
		if n := w.problem.Parameter(j, next); n.IsPointer || w.program.Funcs[n.Func].Instrs[n.Value].Shape != mir.LengthHint {
			break
		}
		words++
	}
	return i, words
}

// validity returns the claims that some words of a view, of which i is the pointer, are those of a valid one.
func (w *views) validity(j logic.JoinID, i, first, words int) (claims []form) {
	p := w.problem.Parameter(j, i)
	cell := w.types.hint(p.Func, p.Value)
	word := func(k int) form { return w.problem.Parameter(j, first+k).Word }
	room, unit := w.Sub(p.Size, p.Position), w.problem.Layouts().Target(cell).Count
	if w.program.Managed {
		extent := w.problem.ExtentOf(j, i)
		claims = []form{w.Add(extent, -p.Type.Layout.Size, p.Position).Plus(-1), w.Add(extent, -p.Type.Layout.Size, p.Size)}
	}
	switch {
	case cell.Kind() == op.Interface:
		return append(claims, w.Sub(p.Size, word(0)), w.Sub(word(0), p.Size))
	case cell.Size() == 8:
		return append(claims, p.Position, w.Add(room, -unit, p.NonNil))
	case words == 1:
		return append(claims, p.Position)
	}
	return append(claims, p.Position, word(1), w.Sub(word(words-1), word(1)), w.Add(room, -unit, word(words-1)))
}

// So many of a join's integers are tried as what goes with one of its pointers, from so many that are nearest.
const maxCompanions, maxDistance = 6, 64

// companions returns the integers of a join that are nearest to a parameter, and that may go with it.
func (w *views) companions(j logic.JoinID, at int, fits func(p check.Parameter) bool) (all []form) {
	for d := 1; d <= maxDistance && len(all) < maxCompanions; d++ {
		i := at + (d+1)/2*(d%2*2-1)
		if i >= 0 && i < w.problem.Parameters(j) && !w.problem.IsPointer(j, i) {
			if p := w.problem.Parameter(j, i); fits(p) {
				all = append(all, p.Word)
			}
		}
	}
	return all
}

func (w *views) exploreTypeWord(p check.Parameter, j logic.JoinID, at int) {
	if !w.marks.begin(p.Size.Var(), ownLimits) {
		return
	}
	// The type word usually comes just before the pointer.
	words := w.companions(j, at, func(p check.Parameter) bool { return w.isWord(p) })
	if at > 0 && !w.problem.IsPointer(j, at-1) {
		before := w.problem.Parameter(j, at-1).Word
		words = slices.Insert(slices.DeleteFunc(words, before.Equal), 0, before)
	}
	for _, word := range words {
		if w.holds(j, w.Sub(p.Size, word), w.Sub(word, p.Size)) {
			return
		}
	}
	if p.Value != 0 {
		w.types.doubted = append(w.types.doubted, place{p.Func, p.Value})
	}
}

// isElementAddress reports whether a variable is the position of a pointer that stays in one region, and has no length beside it.
func (s *search) isElementAddress(v linear.Var) bool {
	if _, _, part := s.problem.Origin(v); part != check.Position || s.Kind(v) != logic.Joined {
		return false
	}
	j, at := s.Info(v).Join, s.problem.ParameterOf(v)
	return s.problem.Parameter(j, at).Type.Like != mir.NoValue && s.invariants.counters.loops.loopAt(j).back < 0 && !s.invariants.views.hasLength(v)
}

// hasLength reports whether a pointer, which is named by its position, has a length beside it: the next parameter, or one that falls as the pointer rises.
func (w *views) hasLength(v linear.Var) bool {
	j, at := w.Info(v).Join, w.problem.ParameterOf(v)
	if next := at + 1; next < w.problem.Parameters(j) && !w.problem.IsPointer(j, next) && w.isMarked(w.problem.Parameter(j, next)) {
		return true
	}
	loops := loops{w.index}
	return loops.loopAt(j).back >= 0 && loops.drift(v) > 0 && len(w.companions(j, at, func(p check.Parameter) bool { return w.isMarked(p) && loops.drift(p.Word.Var()) < 0 })) > 0
}

// isLength reports whether an integer may be a length.
func (w *views) isLength(p check.Parameter) bool {
	v := p.Word.Var()
	if v == 0 || w.isMarked(p) {
		return v != 0
	}
	small := w.Range(p.Word).Within(linear.Between(-check.MaxBytes, 2*check.MaxBytes)) && w.invariants.counters.loops.drift(v) <= 0
	return p.Value != 0 && (small && w.isWord(p) || w.thorough && w.nesting < maxMerges && w.bitsOf(v) == 64)
}

// maxWeb is how many parameters are sifted together.
const maxWeb = 400

// exploreWeb sifts the candidates of a parameter together with those of all that flow into it, and so of all that go round a loop with it.
// A pointer is named by its NonNil or its Extent.
func (w *views) exploreWeb(v linear.Var, s stage, candidates func(all []candidate, v linear.Var) []candidate) {
	if !w.marks.begin(v, s) {
		return
	}
	web := []linear.Var{v}
	_, _, kind := w.problem.Origin(v)
	var reach func(f form, depth int)
	reach = func(f form, depth int) {
		for i := range f.Len() {
			u := f.At(i).Var
			_, _, part := w.problem.Origin(u)
			if w.Kind(u) == logic.Joined && kind == check.NonNil && (part == check.Position || part == check.Size) {
				u, part = w.problem.Parameter(w.Info(u).Join, w.problem.ParameterOf(u)).NonNil.Var(), kind
			}
			switch {
			case w.Kind(u) == logic.Choice && depth < maxCarriers:
				reach(w.Info(u).Def, depth+1)
				reach(w.Info(u).Else, depth+1)
			case w.Kind(u) == logic.Joined && part == kind && !w.program.AsLowered && w.exploreHinted(u):
			case w.Kind(u) == logic.Joined && part == kind && len(web) < maxWeb && w.marks.begin(u, s):
				web = append(web, u)
			}
		}
	}
	for i := 0; i < len(web); i++ {
		j, sources := w.Info(web[i]).Join, [2]linear.Var{web[i]}
		if kind == check.NonNil {
			p := w.problem.Parameter(j, w.problem.ParameterOf(web[i]))
			sources = [2]linear.Var{p.Position.Var(), p.Size.Var()}
		}
		for _, u := range sources {
			for input := 0; input < w.Inputs(j) && w.Kind(u) == logic.Joined && w.Info(u).Join == j; input++ {
				reach(w.flat(w.Argument(u, input)), 0)
			}
		}
	}
	var all []candidate
	for _, u := range slices.Backward(web) { // Those that come first in the program tend to be found last.
		all = candidates(all, u)
	}
	w.sift(all)
}

// rooms appends that a pointer reaches as far as each number that may go with it.
func (w *views) rooms(all []candidate, nonNil linear.Var) []candidate {
	j, at := w.Info(nonNil).Join, w.problem.ParameterOf(nonNil)
	p := w.problem.Parameter(j, at)
	if p.Type.Layout.IsInterface() {
		return all
	}
	room, unit := w.Sub(p.Size, p.Position), max(w.types.units[place{p.Func, p.Value}], 1)
	if first := w.firstSize(p.Size); first.Len() == 0 && p.Size.Len() > 0 {
		all = w.candidate(all, j, w.Sub(p.Size, first), true) // It may walk an array that is a member of something.
	}
	fits := w.isLength
	if p.Type.Like != mir.NoValue && !w.thorough { // It is likely to be the address of an element, beside its index.
		fits = w.isMarked
	}
	for _, length := range w.companions(j, at, fits) {
		marked := w.isMarked(w.problem.Parameter(j, w.problem.ParameterOf(length.Var())))
		all = w.candidate(all, j, w.Add(room, -unit, length), !marked)
	}
	return w.candidate(all, j, w.Add(room, -unit, p.NonNil), !w.isBounded(nonNil))
}

// firstSize returns the size of the region that a merged pointer has first.
func (w *views) firstSize(size form) form {
	for range maxCarriers {
		if v := size.Var(); w.Kind(v) == logic.Joined && w.Inputs(w.Info(v).Join) > 0 {
			size = w.Argument(v, 0)
		}
	}
	return size
}

// extents appends that a pointer's region, and the pointer itself, lie within its extent.
func (w *views) extents(all []candidate, extent linear.Var) []candidate {
	j, self := w.Info(extent).Join, w.Term(extent, 1)
	p := w.problem.Parameter(j, w.problem.ParameterOf(extent))
	all = w.candidate(all, j, w.Add(self, -p.Type.Layout.Size, p.Size), false)
	return w.candidate(all, j, w.Add(self, -p.Type.Layout.Size, p.Position).Plus(-1), false)
}

// isBounded reports whether a test anywhere has bounded a variable from below.
func (w *views) isBounded(v linear.Var) bool {
	first, end := w.axiomsOf(v, floor)
	return first < end
}

// exploreLength seeks the lengths beside a capacity that it is at least.
func (w *views) exploreLength(x need) {
	if at := w.problem.ParameterOf(x.v); at >= 0 && x.side == below && w.isMarked(w.problem.Parameter(w.Info(x.v).Join, at)) {
		w.exploreWeb(x.v, wholeView, w.capacities)
	}
}

// capacities appends that a parameter is at least each length beside it.
func (w *views) capacities(all []candidate, v linear.Var) []candidate {
	j, at := w.Info(v).Join, w.problem.ParameterOf(v)
	if at < 0 {
		return all
	}
	for _, length := range w.companions(j, at, w.isMarked) {
		if w.mayExceed(v, length.Var(), 0) {
			all = w.candidate(all, j, w.Sub(w.Term(v, 1), length), false)
		}
	}
	for i := 0; i < min(w.Inputs(j), maxCarriedInputs) && w.level > 0; i++ { // The length after an append may be one value on every way.
		from, _ := w.Input(j, i)
		given := w.Argument(v, i).Var()
		for _, f := range w.findAmongAxioms(nil, given, lower, from, 1) {
			if claim := w.flat(w.Claim(f).Form); given != 0 && claim.Coef(given) == 1 {
				all = w.candidate(all, j, w.Replace(claim, linear.Term{Var: given, Coef: 1}, w.Term(v, 1)), true)
			}
		}
	}
	return all
}

// mayExceed reports whether the first inputs of two parameters lead back to anything but two lengths that are plainly not a capacity and its length.
func (w *views) mayExceed(capacity, length linear.Var, depth int) bool {
	if w.Kind(capacity) == logic.Joined && w.Kind(length) == logic.Joined && w.Home(capacity) == w.Home(length) && depth < maxCarriers {
		return w.mayExceed(w.Argument(capacity, 0).Var(), w.Argument(length, 0).Var(), depth+1)
	}
	_, _, first := w.problem.Origin(capacity)
	_, _, second := w.problem.Origin(length)
	return first != check.Length && (second != check.Capacity || capacity == length)
}

// isWord reports whether an integer has 64 bits, and is not known to be small.
func (w *views) isWord(p check.Parameter) bool {
	return !w.Range(p.Word).Within(linear.Range{Low: linear.Of(math.MinInt32), High: linear.Of(math.MaxUint32)})
}

// isMarked reports whether a parameter is used as a length or a capacity.
func (w *views) isMarked(p check.Parameter) bool {
	return p.Value != 0 && p.Word.Var() != 0 && w.guards.of(w.problem, p.Func).flows.lengths[p.Value]
}

// exploreAppends shows that the capacity after each append is at least the new length. No goal would lead to that, as it is only about the length.
func (w *views) exploreAppends() {
	for j := range logic.JoinID(w.problem.Joins()) {
		if _, remote := w.JoinSpan(j); remote || w.Inputs(j) != 2 || !w.program.Managed {
			continue
		}
		for i := 0; i < w.problem.Parameters(j) && w.problem.Parameters(j) <= 3; i++ {
			if p := w.problem.Parameter(j, i); !p.IsPointer && w.program.Funcs[p.Func].Instrs[p.Value].Shape == mir.LengthHint {
				w.begin(context{}, 0)
				w.exploreAppend(j, p.Word.Var())
			}
		}
	}
}

func (w *views) exploreAppend(j logic.JoinID, capacity linear.Var) {
	for i := 0; i < 2 && w.Kind(capacity) == logic.Joined; i++ {
		at, _ := w.Input(j, i)
		grown := w.Argument(capacity, i).Var()
		if _, _, part := w.problem.Origin(grown); part != check.Length {
			continue
		}
		if facts := w.findAxioms(w.findAxioms(nil, grown, lower, at), grown, floor, at); len(facts) > 0 {
			w.holds(j, w.Replace(w.flat(w.Claim(facts[0]).Form), linear.Term{Var: grown, Coef: 1}, w.Term(capacity, 1)))
		}
	}
}
