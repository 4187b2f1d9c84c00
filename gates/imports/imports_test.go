package imports

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/residua/residua/tools/support/importgraph"
)

func load(t *testing.T) *importgraph.Graph {
	t.Helper()
	g, err := importgraph.Load(".")
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestRules(t *testing.T) {
	g := load(t)
	for _, violation := range violations(g, bans) {
		t.Error(violation)
	}
	for _, b := range bans {
		if !slices.ContainsFunc(g.Packages, b.binds) {
			t.Errorf("the ban %q binds no package", b.why)
		}
	}
}

func TestRulesCatchViolations(t *testing.T) {
	type source = importgraph.Source
	g := &importgraph.Graph{
		Prefix: "p",
		Modules: []importgraph.Node{
			{Name: "extra"},
			{Name: "core", Requires: []string{"p/tools", "example.org/peer"}},
			{Name: "machineir", Code: source{ThirdParty: []string{"pgregory.net/rapid"}}, Tests: source{Local: []string{"corpus"}}},
		},
		Packages: []importgraph.Node{
			{Name: "a", Code: source{Local: []string{"b"}}},
			{Name: "b", Code: source{Standard: []string{"net"}}, Tests: source{Uses: []importgraph.Use{{Kind: importgraph.Cgo, File: "b/b.go", Line: 3}}}},
		},
	}
	got := violations(g, []ban{
		{why: "direct", from: patterns{"a", "b"}, imports: patterns{"net"}},
		{why: "indirect", from: patterns{"a", "b"}, except: patterns{"b"}, imports: patterns{"net"}, indirect: true},
	})
	want := []string{
		"module extra has no rule",
		"module core may not require tools",
		"module core may not require example.org/peer",
		"module machineir may not import corpus",
		"module machineir may not import pgregory.net/rapid",
		"a -> b -> net: indirect",
		"b/b.go:3: cgo is not allowed here",
		"b -> net: direct",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func violations(g *importgraph.Graph, bans []ban) (found []string) {
	for _, m := range g.Modules {
		if !peerModules[m.Name] {
			found = append(found, moduleViolations(g.Prefix, m)...)
		}
	}
	for _, p := range g.Packages {
		for _, use := range slices.Concat(p.Code.Uses, p.Tests.Uses) {
			if allowed, confined := confinedUses[use.Kind]; confined && !importgraph.MatchAny(allowed, p.Name) {
				found = append(found, fmt.Sprintf("%s:%d: %s is not allowed here", use.File, use.Line, use.Kind))
			}
		}
		for _, b := range bans {
			if !b.binds(p) {
				continue
			}
			if chain := b.chain(g, p, map[string]bool{}); chain != "" {
				found = append(found, chain+": "+b.why)
			}
		}
	}
	return found
}

func moduleViolations(prefix string, m importgraph.Node) (found []string) {
	rule, ok := moduleRules[m.Name]
	if !ok {
		return []string{fmt.Sprintf("module %s has no rule", m.Name)}
	}
	check := func(verb string, allowed patterns, names ...string) {
		for _, name := range names {
			if !importgraph.MatchAny(allowed, name) {
				found = append(found, fmt.Sprintf("module %s may not %s %s", m.Name, verb, name))
			}
		}
	}
	for _, required := range m.Requires {
		if sibling, ok := strings.CutPrefix(required, prefix+"/"); ok {
			check("require", rule.siblings, sibling)
		} else if m.Name != "gates" { // which holds the linter and all that it needs
			check("require", append(patterns{arch, sys}, slices.Concat(rule.thirdParty, testLibraries)...), required)
		}
	}
	check("import", rule.siblings, slices.Concat(m.Code.Local, m.Tests.Local)...)
	check("import", rule.thirdParty, m.Code.ThirdParty...)
	check("import", slices.Concat(rule.thirdParty, testLibraries), m.Tests.ThirdParty...)
	return found
}

func (b ban) binds(p importgraph.Node) bool {
	return importgraph.MatchAny(b.from, p.Name) && !importgraph.MatchAny(b.except, p.Name)
}

// chain returns a path of imports from p to a banned package, if there is one.
func (b ban) chain(g *importgraph.Graph, p importgraph.Node, seen map[string]bool) string {
	seen[p.Name] = true
	for _, imported := range slices.Concat(p.Code.Local, p.Code.ThirdParty, p.Code.Standard) {
		if importgraph.MatchAny(b.imports, imported) {
			return p.Name + " -> " + imported
		}
	}
	for _, next := range g.Packages {
		if b.indirect && !seen[next.Name] && slices.Contains(p.Code.Local, next.Name) {
			if rest := b.chain(g, next, seen); rest != "" {
				return p.Name + " -> " + rest
			}
		}
	}
	return ""
}
