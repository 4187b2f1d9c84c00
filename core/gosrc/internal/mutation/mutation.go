// Package mutation finds which package-level variables are constant in all but
// name: nothing in the package writes to them or to the memory that they refer
// to, and nothing hands that memory to code that cannot be seen, such as other packages.
//
// It builds one graph for the whole package, ignoring the order of statements.
// An edge says that references held by one node may come to be held by another.
// A node is a variable, the address of a package-level variable, one field of
// all structs of one shape, or every element and pointee. A node is marked where code
// writes through a reference that it holds, or lets one escape. A variable is
// constant if no mark can be reached from it or from its address. In
//
//	var a, b = []int{1}, []int{2}
//	func f() { s := a; s[0] = b[0] }
//
// an edge leads from a to s, and the store marks s, so a is not constant. Only an integer is read
// from b, which makes no edge, so b is.
//
// The package need not type-check: what has no type is assumed to do its worst.
package mutation

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/residua/residua/core/gosrc/internal/source"
	"github.com/residua/residua/core/gosrc/internal/syntax"
)

// Cause is a place that keeps a variable from being constant.
type Cause struct {
	Pos    token.Pos
	Kind   Kind
	InInit bool // it, and every other cause, is in code that only init functions run
}

// Kind is what happens to a variable at a place.
type Kind int

// The kinds of cause.
const (
	Written  Kind = iota
	Escaped       // it is handed to code that cannot be seen
	Exported      // the declaration there lets other packages reach it
)

// A node is a *types.Var, or of one of the three types below.
type node any

type (
	addressOf struct{ *types.Var }
	field     struct {
		names    string // of all the struct's fields, which conversions keep
		index    int
		embedded bool
	}
	pool int
)

const (
	elements       pool = iota // of all arrays, slices and maps, and the targets of all pointers
	everyField                 // what any field holds
	everyEmbedded              // what any embedded field holds
	dynamicArgs                // of calls through function values
	dynamicResults             // of functions that are used as values
)

// Analysis is the result for one package.
type Analysis struct {
	pkg     *types.Package
	info    *types.Info
	visible func(*types.Func) bool
	refs    syntax.Refs
	methods map[string][]*types.Func
	graph   *callGraph
	shapes  map[*types.Struct]string
	from    map[node][]node // the edges, reversed
	marks   []mark          // those that the walk found
	stores  []node          // those through which a reference is stored
	sighted map[sighting]bool

	promised map[*types.Var]bool // by //residua:const
	causes   map[node]Cause
	writes   map[node]Cause // the causes that count against a promise
}

// Analyze analyzes a package.
func Analyze(src *source.Package) *Analysis {
	files, info := src.Files, src.Info
	a := &Analysis{
		pkg: src.Types, info: info, refs: syntax.Refs{},
		visible: func(fn *types.Func) bool { return src.Funcs[fn] != nil && !src.IsHost(src.Funcs[fn]) },
		methods: map[string][]*types.Func{}, shapes: map[*types.Struct]string{}, from: map[node][]node{},
		promised: map[*types.Var]bool{}, sighted: map[sighting]bool{},
	}
	for name := range src.Directives.Consts {
		a.promised[syntax.Variable(info, name)] = true
	}
	for _, file := range files {
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.FuncDecl); ok && decl.Recv != nil {
				if fn, ok := info.Defs[decl.Name].(*types.Func); ok {
					a.methods[fn.Name()] = append(a.methods[fn.Name()], fn)
				}
			}
		}
	}
	for _, file := range files {
		ast.Walk(&walker{Analysis: a, called: map[ast.Expr]bool{}}, file)
	}
	a.markExported(src)
	a.graph = newCallGraph(files, info, src.Directives.Exposed)
	for i, m := range a.marks {
		a.marks[i].InInit = m.Kind != Exported && a.InInit(m.Pos)
	}
	a.causes = a.spread(func(Cause) bool { return true })
	a.writes = a.spread(func(c Cause) bool { return c.Kind == Written || c.InInit })
	return a
}

type mark struct {
	node
	Cause
}

// spread gives each node the cause of a mark that it leads to, among those that
// count. A mark in code that only init functions run comes after all others.
func (a *Analysis) spread(counts func(Cause) bool) map[node]Cause {
	causes := map[node]Cause{}
	for _, early := range []bool{false, true} {
		for _, m := range a.marks {
			if m.InInit != early || !counts(m.Cause) {
				continue
			}
			for work := []node{m.node}; len(work) > 0; {
				n := work[len(work)-1]
				work = work[:len(work)-1]
				if _, ok := causes[n]; !ok {
					causes[n], work = m.Cause, append(work, a.from[n]...)
				}
			}
		}
	}
	return causes
}

// Changes returns why a package-level variable is not constant, if it is not.
// //residua:const answers for the code that cannot be seen, but not for a write that can.
func (a *Analysis) Changes(v *types.Var) (Cause, bool) {
	causes := a.causes
	if a.promised[v] {
		causes = a.writes
	}
	cause, ok := causes[addressOf{v}]
	if other, found := causes[v]; found && (!ok || cause.InInit) {
		return other, true
	}
	return cause, ok
}

func (a *Analysis) mark(nodes []node, cause Cause) {
	for _, n := range nodes {
		a.marks = append(a.marks, mark{n, cause})
	}
}

func (a *Analysis) flow(from []node, to ...node) {
	for _, n := range to {
		if f, ok := n.(field); ok && len(from) > 0 && a.from[n] == nil {
			a.from[everyField] = append(a.from[everyField], n)
			if f.embedded {
				a.from[everyEmbedded] = append(a.from[everyEmbedded], n)
			}
		}
		a.from[n] = append(a.from[n], from...)
	}
}
