// Package mutation finds which package-level variables are constant in all but
// name: nothing in the package writes to them or to the memory that they refer
// to, and nothing hands that memory to code that cannot be seen.
//
// It builds one graph for the whole package, ignoring the order of statements.
// An edge says that references held by one node may come to be held by another.
// A node is a variable, the address of a package-level variable, one field of
// all structs of one shape, or every element and pointee. A node is marked where code
// writes through a reference that it holds, or lets one escape. A variable is
// constant if no mark can be reached from it or from its address.
//
// The package need not type-check: what has no type is assumed to do its worst.
package mutation

import (
	"go/ast"
	"go/token"
	"go/types"

	"github.com/residua/residua/core/gosrc/internal/syntax"
)

// Cause is a place that keeps a variable from being constant.
type Cause struct {
	Pos     token.Pos
	Escapes bool // rather than being written there
	InInit  bool // it, and every other cause, is in code that only init functions run
}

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
	causes  map[node]Cause
	marks   []mark // those that the walk found
}

// Analyze analyzes a package. visible reports whether a function's body in files is what runs.
func Analyze(pkg *types.Package, files []*ast.File, info *types.Info, visible func(*types.Func) bool) *Analysis {
	a := &Analysis{
		pkg: pkg, info: info, visible: visible, refs: syntax.Refs{},
		methods: map[string][]*types.Func{}, shapes: map[*types.Struct]string{}, from: map[node][]node{}, causes: map[node]Cause{},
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
	a.graph = newCallGraph(files, info)
	for _, early := range []bool{false, true} {
		for _, m := range a.marks {
			if m.InInit = a.InInit(m.Pos); m.InInit == early {
				a.spread(m.node, m.Cause)
			}
		}
	}
	return a
}

type mark struct {
	node
	Cause
}

// spread gives a cause to a node and to those that lead to it, unless they have one.
func (a *Analysis) spread(from node, cause Cause) {
	for work := []node{from}; len(work) > 0; {
		n := work[len(work)-1]
		work = work[:len(work)-1]
		if _, ok := a.causes[n]; !ok {
			a.causes[n], work = cause, append(work, a.from[n]...)
		}
	}
}

// Changes returns why a package-level variable is not constant, if it is not.
func (a *Analysis) Changes(v *types.Var) (Cause, bool) {
	cause, ok := a.causes[addressOf{v}]
	if other, found := a.causes[v]; found && (!ok || cause.InInit) {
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
