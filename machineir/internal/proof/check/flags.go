package check

// Several tests may have been joined into one flag, as (i < n) & (n <= len) != 0. What holds of the flag says what holds of each.

import (
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/internal/proof/logic"
)

// A learner states what follows from a test, in a span. With a literal, that is given the literal.
type learner struct {
	*integers
	span  logic.Span
	given logic.Literal
	facts []logic.Fact // those that need the literal
	steps int
}

// maxFlagSteps bounds how many instructions are looked at for one flag.
const maxFlagSteps = 16

// learn states what follows, in a span, from a relation that holds there or does not.
func (c *integers) learn(cond mir.Cond, args []mir.Value, outcome bool, span logic.Span) {
	(&learner{integers: c, span: span}).test(cond, args, outcome)
}

// state states that a claim is true, or that it is not.
func (l *learner) state(claim logic.Claim, holds bool) {
	for _, claim := range l.theory.Meaning(claim, holds) {
		if l.given == 0 {
			l.assert(claim, l.span)
		} else if claim.NonZero || !l.theory.Least(claim.Form).NonNegative() {
			l.facts = append(l.facts, l.theory.State(claim, l.span, l.given))
		}
	}
}

func (l *learner) test(cond mir.Cond, args []mir.Value, outcome bool) {
	if claim, holds, known := l.relation(cond, args); known {
		l.state(claim, holds == outcome)
	}
	if (cond == mir.Eq || cond == mir.Ne) && l.isZero(args[1]) {
		l.flag(args[0], outcome == (cond == mir.Ne))
	}
}

func (l *learner) isZero(v mir.Value) bool {
	k, known := l.f.Const(v)
	return known && k == 0 && l.f.Type(v).IsInt()
}

// flag states what follows if an integer is not zero or, unless set is true, if it is.
func (l *learner) flag(v mir.Value, set bool) {
	l.steps++
	switch in := &l.f.Instrs[v]; {
	case l.steps > maxFlagSteps:
	case in.Op == mir.Cmp:
		l.test(in.Cond, in.Args, set)
	case in.Op == mir.And && set, in.Op == mir.Or && !set:
		l.flag(in.Args[0], set)
		l.flag(in.Args[1], set)
	case set && (in.Op.IsExtension() || in.Op == mir.Narrow):
		l.flag(in.Args[0], set)
	case set && in.Op == mir.Select && l.isZero(in.Args[2]) != l.isZero(in.Args[3]):
		l.test(in.Cond, in.Args, l.isZero(in.Args[3]))
	}
}
