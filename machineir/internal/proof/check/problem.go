package check

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/support/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/proof/layout"
	"github.com/residua/residua/machineir/internal/proof/linear"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// A Problem is what a prover may see of the checker. None of its methods makes a false fact.
type Problem struct{ c *Checker }

// Rules returns the rules, with all the variables and facts so far.
func (p Problem) Rules() *logic.Rules { return &p.c.theory.Rules }

// Program returns the program.
func (p Problem) Program() *mir.Program { return p.c.p }

// Order returns the blocks of a function that can be reached.
func (p Problem) Order(fn int) []mir.BlockID { return p.c.funcs[fn].flow.Order() }

// Claims returns what a measure must show at an input of a loop's header.
func (p Problem) Claims(m Measure, header logic.JoinID, input int, repeats bool) []form {
	return (&polls{&p.c.judge}).claimsOf(m, header, input, repeats)
}

// Flow returns the control-flow graph of a function.
func (p Problem) Flow(fn int) *graph.Graph[mir.BlockID] { return p.c.funcs[fn].flow }

// Joins returns a number above every join.
func (p Problem) Joins() int { return len(p.c.merges) }

// Pointer returns a pointer of a function, if the walk has reached it.
func (p Problem) Pointer(fn int, v mir.Value) (x Pointer, reached bool) {
	known := &p.c.funcs[fn].values[v]
	return Pointer{known.region, known.word, v}, known.region != nil
}

// Goals returns the goals that the walk has listed.
func (p Problem) Goals() iter.Seq[Goal] { return slices.Values(p.c.goals) }

// Layouts returns the table of layouts.
func (p Problem) Layouts() *layout.Table { return p.c.types }

// Axioms returns what has been stated so far.
func (p Problem) Axioms() []logic.Fact { return p.c.axioms }

// Signed returns an integer of a function as a number. The walk must have reached it.
// For a value of any other type the form has overflowed.
func (p Problem) Signed(fn int, v mir.Value) form { return p.integer(fn, v, p.c.signed) }

// Word is Signed for a number that need only be congruent.
func (p Problem) Word(fn int, v mir.Value) form { return p.integer(fn, v, p.c.word) }

// integer keeps the rules for integers away from pointers and vectors, whose words mean something else.
func (p Problem) integer(fn int, v mir.Value, read func(mir.Value) form) form {
	if !p.c.funcs[fn].f.Type(v).IsInt() {
		return linear.Number(linear.Overflow())
	}
	defer p.c.visit(p.c.funcs[fn])()
	return read(v)
}

func (p Problem) origin(v linear.Var) *origin {
	if int(v) < len(p.c.origins) {
		return &p.c.origins[v]
	}
	return &p.c.origins[0]
}

// Origin returns the value that a variable goes with, and how. The function is -1 if there is none.
func (p Problem) Origin(v linear.Var) (fn int, value mir.Value, part Part) {
	from := p.origin(v)
	if from.fn == nil {
		return -1, from.value, from.part
	}
	return from.fn.index, from.value, from.part
}

// Lemmas returns what the instruction behind a variable makes true of it.
func (p Problem) Lemmas(v linear.Var) []Lemma {
	if from := p.origin(v); from.fn == nil && from.region == nil {
		return nil
	}
	if !p.c.origins[v].hasLemmas {
		lemmas := p.c.lemmas.of(v)
		p.c.origins[v].lemmas, p.c.origins[v].hasLemmas = lemmas, true
	}
	return p.c.origins[v].lemmas
}

// Apply returns the conclusion of a variable's lemma, given a proof of each of its premises.
func (p Problem) Apply(v linear.Var, lemma int, proofs ...logic.Fact) logic.Fact {
	l := p.Lemmas(v)[lemma]
	return p.c.theory.Conclude(logic.Claim{Form: l.Then}, p.c.theory.Info(v).Span, l.If, proofs)
}

// Unboxed returns what a pointer would be if its interface held a concrete type. It shows nothing.
func (p Problem) Unboxed(data Pointer, concrete int) Pointer { return p.c.unboxed(data, concrete) }

// Boxed returns the type of the data word of a concrete type.
func (p Problem) Boxed(concrete int) *core.Type {
	cell, _ := p.c.boxed(concrete)
	return cell
}

// A Parameter is the numbers that go with one parameter of a join. An integer has only its Word.
type Parameter struct {
	Func      int
	Value     mir.Value // NoValue at the end of a function
	IsPointer bool
	Word      form

	Type                   Type
	Position, Size, NonNil form
}

// Parameters returns how many integers and pointers a join has so far.
func (p Problem) Parameters(j logic.JoinID) int { return len(p.c.merges[j].params) }

// ParameterOf returns which of them a Joined variable goes with.
func (p Problem) ParameterOf(v linear.Var) int { return p.c.origins[v].param.index }

// IsPointer reports whether one of them is a pointer.
func (p Problem) IsPointer(j logic.JoinID, i int) bool { return p.c.merges[j].params[i].typ == mir.Ptr }

// Parameter returns one of them.
func (p Problem) Parameter(j logic.JoinID, i int) Parameter {
	x := p.c.merges[j].params[i]
	out := Parameter{Func: x.merge.fn.index, Value: x.value, IsPointer: x.typ == mir.Ptr, Word: x.word, Type: x.as}
	if out.IsPointer {
		out.Size, out.NonNil = x.pointer.Size, x.pointer.nonNil
		out.Position, _ = p.c.theory.Split(x.pointer.Offset.Plus(-x.as.Phase), max(x.as.Layout.Size, 1))
	} else if x.value != mir.NoValue {
		out.Word = p.Word(out.Func, x.value)
	}
	return out
}

// ExtentOf returns the extent of a pointer that is a parameter.
func (p Problem) ExtentOf(j logic.JoinID, i int) form {
	return p.c.extentOf(p.c.merges[j].params[i].pointer.Region)
}

var partNames = [...]string{Position: "position", Size: "size", NonNil: "nonnil", Extent: "extent", Length: "len", Capacity: "cap", TypeWord: "type"}

// Name returns a variable as text.
func (p Problem) Name(v linear.Var) string {
	info, from := p.c.theory.Info(v), p.origin(v)
	name := fmt.Sprintf("v%d", from.value)
	switch {
	case info.Kind == logic.Reading && info.Signed:
		return fmt.Sprintf("i%d(%s)", info.Width, p.Text(info.Def))
	case info.Kind == logic.Reading:
		return fmt.Sprintf("u%d(%s)", info.Width, p.Text(info.Def))
	case info.Kind == logic.Product:
		return p.Text(info.Def) + "*" + p.Text(info.Else)
	case from.part == Lane:
		return "lane"
	case from.part == TypeWord:
		name = p.c.p.Source.Concretes[from.value].Name
	case from.value == mir.NoValue || from.fn.f.Type(from.value) == mir.Void:
		name = fmt.Sprintf("#%d", v)
	}
	if from.part == Itself {
		return name
	}
	return partNames[from.part] + "(" + name + ")"
}

// Text returns a form as text.
func (p Problem) Text(f form) string {
	var parts []string
	for i := range f.Len() {
		t := f.At(i)
		factor := map[int64]string{1: "", -1: "-"}[t.Coef]
		if t.Coef != 1 && t.Coef != -1 {
			factor = fmt.Sprint(t.Coef, "*")
		}
		parts = append(parts, factor+p.Name(t.Var))
	}
	if len(parts) == 0 || f.Constant() != linear.Of(0) {
		parts = append(parts, f.Constant().String())
	}
	return strings.ReplaceAll(strings.Join(parts, " + "), "+ -", "- ")
}

// Describe returns a goal as text.
func (p Problem) Describe(g *Goal) string {
	switch k, known := g.Form.Int64(); {
	case g.Within:
		return fmt.Sprintf("0 <= %s <= %s", p.Text(g.Form), p.Text(g.Limit))
	case g.NonZero:
		return p.Text(g.Form) + " != 0"
	case known && k == -1:
		return "that this is never reached"
	}
	return p.Text(g.Form) + " >= 0"
}
