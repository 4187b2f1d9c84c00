// Package grammar writes random text from a grammar like this one:
//
//	== sum
//	| @{0,9}
//	| (@sum + @sum)
//	== program
//	| repeat @work times:
//	      print @sum
//
// A line that starts with "== " names a rule, and one that starts with "| " begins one of its alternatives, which
// goes on over the lines indented by two spaces below. Other lines are comments. In an alternative, @name stands for a
// rule or a parameter, and @{a,b} for a number from a to b. An expansion of several lines keeps the indentation of its place.
//
// A rule that is nested in itself too deeply takes its first alternative, which must therefore not lead back to it.
package grammar

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
)

// maxNesting is how many expansions of a rule may enclose one that still has a free choice.
const maxNesting = 1

var reference = regexp.MustCompile(`@(?:([a-z]+)|\{(\d+),(\d+)\})`)

// A Grammar holds the alternatives of each rule.
type Grammar map[string][]string

// Parse reads a grammar.
func Parse(text string) (Grammar, error) {
	g := Grammar{}
	var rule string
	for i, line := range strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n") {
		switch alternatives := g[rule]; {
		case strings.HasPrefix(line, "== "):
			rule = line[3:]
		case strings.HasPrefix(line, "| "):
			g[rule] = append(alternatives, line[2:])
		case strings.HasPrefix(line, "  ") && len(alternatives) == 0:
			return nil, fmt.Errorf("line %d continues no alternative", i+1)
		case strings.HasPrefix(line, "  "):
			alternatives[len(alternatives)-1] += "\n" + line[2:]
		}
	}
	return g, nil
}

// Expand returns a random expansion of a rule, which is the same for the same arguments.
func (g Grammar) Expand(rule string, seed uint64, parameters map[string]int) (string, error) {
	e := expander{Grammar: g, parameters: parameters, random: rand.New(rand.NewPCG(seed, 0)), nesting: map[string]int{}}
	text := e.rule(rule)
	return text + "\n", e.err
}

type expander struct {
	Grammar
	parameters map[string]int
	random     *rand.Rand
	nesting    map[string]int
	err        error
}

func (e *expander) rule(name string) string {
	if value, ok := e.parameters[name]; ok {
		return strconv.Itoa(value)
	}
	alternatives := e.Grammar[name]
	if len(alternatives) == 0 {
		e.err = fmt.Errorf("no rule or parameter is named %s", name)
		return ""
	}
	if e.nesting[name] > maxNesting {
		alternatives = alternatives[:1]
	}
	e.nesting[name]++
	defer func() { e.nesting[name]-- }()
	lines := strings.Split(alternatives[e.random.IntN(len(alternatives))], "\n")
	for i, line := range lines {
		indent := line[:len(line)-len(strings.TrimLeft(line, " "))]
		lines[i] = strings.ReplaceAll(reference.ReplaceAllStringFunc(line, e.reference), "\n", "\n"+indent)
	}
	return strings.Join(lines, "\n")
}

func (e *expander) reference(text string) string {
	var low, high int
	if _, err := fmt.Sscanf(text, "@{%d,%d}", &low, &high); err != nil {
		return e.rule(text[1:])
	}
	return strconv.Itoa(low + e.random.IntN(high-low+1))
}
