package styles

import (
	"fmt"
	"math/rand/v2"
	"regexp/syntax"
)

// CompilePattern compiles a regular expression for [CountMatches]. It takes ASCII
// literals and classes, concatenation, alternation, and ?, * and + of what cannot be empty.
func CompilePattern(expression string) ([]MatchInstr, error) {
	re, err := syntax.Parse(expression, syntax.Perl)
	if err != nil {
		return nil, err
	}
	var c patternCompiler
	c.compile(re)
	return append(c.code, MatchInstr{Op: mAccept}), c.err
}

type patternCompiler struct {
	code []MatchInstr
	err  error
}

func (c *patternCompiler) emit(in MatchInstr) (at int) {
	c.code = append(c.code, in)
	return len(c.code) - 1
}

func (c *patternCompiler) land(jump int) { c.code[jump].Target = len(c.code) }

func (c *patternCompiler) either(n int, choice func(i int)) {
	for i := range n - 1 {
		split := c.emit(MatchInstr{Op: mSplit})
		choice(i)
		defer c.land(c.emit(MatchInstr{Op: mJump}))
		c.land(split)
	}
	choice(n - 1)
}

func (c *patternCompiler) compile(re *syntax.Regexp) {
	switch re.Op {
	case syntax.OpEmptyMatch:
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			c.emit(MatchInstr{Low: byte(r), High: byte(r)})
		}
	case syntax.OpCharClass:
		c.either(len(re.Rune)/2, func(i int) { c.emit(MatchInstr{Low: byte(re.Rune[2*i]), High: byte(min(re.Rune[2*i+1], 255))}) })
	case syntax.OpConcat, syntax.OpCapture:
		for _, sub := range re.Sub {
			c.compile(sub)
		}
	case syntax.OpAlternate:
		c.either(len(re.Sub), func(i int) { c.compile(re.Sub[i]) })
	case syntax.OpQuest, syntax.OpStar, syntax.OpPlus:
		if re.Op == syntax.OpPlus {
			c.compile(re.Sub[0])
		}
		split := c.emit(MatchInstr{Op: mSplit})
		c.compile(re.Sub[0])
		if re.Op != syntax.OpQuest {
			c.emit(MatchInstr{Op: mJump, Target: split})
		}
		c.land(split)
	default:
		c.err = fmt.Errorf("styles: the matcher has no %v", re.Op)
	}
}

// RandomPattern returns a regular expression on the letters a to c that [CompilePattern] takes.
func RandomPattern(r *rand.Rand) string {
	var pattern func(depth int) string
	pattern = func(depth int) string {
		letter := []string{"a", "b", "c", "[ab]", "[ac]"}[r.IntN(5)]
		switch kind := r.IntN(6); {
		case depth == 0:
			return letter
		case kind < 3:
			return letter + "(" + pattern(depth-1) + ")" + "?*+"[kind:kind+1]
		case kind < 4:
			return "(" + pattern(depth-1) + "|" + pattern(depth-1) + ")"
		}
		return pattern(depth-1) + pattern(depth-1)
	}
	return pattern(3)
}
