// Package importgraph, only for Residua's own command and gates, shows an auditor what imports what
// in a checkout, which packages must be trusted, and where the code steps outside safe Go.
//
// It reads source text and ignores build constraints, so the graph is the union
// over all platforms and needs no Go toolchain.
package importgraph

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/residua/residua/tools/internal/workspace"
)

// trusted lists the packages in which a bug could let wrong bytes execute: the
// Machine IR checker, the decoder and validator, and the runner.
func trusted() []Pattern { return []Pattern{"machineir", "x64image/...", "x64native/..."} }

// A Pattern is a name, or a name and everything below it when it ends in "/...".
type Pattern string

// Match reports whether the pattern covers name.
func (p Pattern) Match(name string) bool {
	base, tree := strings.CutSuffix(string(p), "/...")
	return name == base || tree && strings.HasPrefix(name, base+"/")
}

// MatchAny reports whether one of the patterns covers name.
func MatchAny(patterns []Pattern, name string) bool {
	return slices.ContainsFunc(patterns, func(p Pattern) bool { return p.Match(name) })
}

// A Graph holds the same imports at two levels of detail.
type Graph struct {
	Root     string // the directory of go.work
	Prefix   string // the import path of Root; names are relative to it
	Modules  []Node // each after those it requires
	Packages []Node // sorted by name
}

// A Node is a package, or a module with all its packages taken together.
type Node struct {
	Name     string   `json:"name"`
	Module   string   `json:"module"`
	Trusted  bool     `json:"trusted"`            // for a module: it holds a trusted package
	Requires []string `json:"requires,omitempty"` // for a module: the paths in its go.mod
	Code     Source   `json:"code"`
	Tests    Source   `json:"tests"`
}

// A Source is what a set of files depends on. The import lists are sorted.
type Source struct {
	Local      []string `json:"local,omitempty"` // names of other nodes
	ThirdParty []string `json:"thirdParty,omitempty"`
	Standard   []string `json:"standard,omitempty"`
	Uses       []Use    `json:"uses,omitempty"`
}

// Load reads the workspace that contains dir, with its nested modules.
func Load(dir string) (*Graph, error) {
	w, err := workspace.Load(dir)
	if err != nil {
		return nil, err
	}
	packages := map[string]*Node{}
	err = w.Walk(func(file string) error {
		found, err := scan(w, file)
		if found == nil {
			return err
		}
		name := path.Dir(file)
		if packages[name] == nil {
			packages[name] = &Node{Name: name, Module: moduleOf(w, name), Trusted: MatchAny(trusted(), name)}
		}
		source := &packages[name].Code
		if strings.HasSuffix(file, "_test.go") {
			source = &packages[name].Tests
		}
		source.merge(*found, name)
		return nil
	})
	if err != nil {
		return nil, err
	}
	g := &Graph{Root: w.Root, Prefix: w.Prefix}
	for _, name := range slices.Sorted(maps.Keys(packages)) {
		g.Packages = append(g.Packages, *packages[name])
	}
	for _, m := range w.Modules {
		g.Modules = append(g.Modules, summarize(w, m, g.Packages))
	}
	return g, nil
}

// moduleOf returns the innermost module that holds the named package.
func moduleOf(w *workspace.Workspace, name string) (owner string) {
	for _, m := range w.Modules {
		if Pattern(m.Name+"/...").Match(name) && len(m.Name) > len(owner) {
			owner = m.Name
		}
	}
	return owner
}

// summarize takes the packages of one module together.
func summarize(w *workspace.Workspace, m workspace.Module, packages []Node) Node {
	node := Node{Name: m.Name, Module: m.Name}
	for _, r := range m.File.Require {
		node.Requires = append(node.Requires, r.Mod.Path)
	}
	byModule := func(s Source) Source {
		s.Local = slices.Clone(s.Local)
		for i, name := range s.Local {
			s.Local[i] = moduleOf(w, name)
		}
		return s
	}
	for _, p := range packages {
		if p.Module == m.Name {
			node.Trusted = node.Trusted || p.Trusted
			node.Code.merge(byModule(p.Code), m.Name)
			node.Tests.merge(byModule(p.Tests), m.Name)
		}
	}
	return node
}

// merge adds other to s, but for imports of the node itself.
func (s *Source) merge(other Source, self string) {
	s.Local = slices.DeleteFunc(union(s.Local, other.Local), func(name string) bool { return name == self })
	s.ThirdParty = union(s.ThirdParty, other.ThirdParty)
	s.Standard = union(s.Standard, other.Standard)
	s.Uses = append(s.Uses, other.Uses...)
}

func union(a, b []string) []string {
	all := append(a, b...)
	slices.Sort(all)
	return slices.Compact(all)
}
