// Package mutation finds which package-level variables are constant in all but
// name: nothing in the package writes to them or to the memory that they refer
// to, and nothing hands that memory to code that cannot be seen.
//
// It builds one graph for the whole package, ignoring the order of statements.
// An edge says that references held by one node may come to be held by another.
// A node is a variable, the address of a package-level variable, every struct
// field of one name, or every element and pointee. A node is marked where code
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
}

// A node is a *types.Var, or of one of the three types below.
type node any

type (
	addressOf struct{ *types.Var }
	field     string
	pool      int
)

const (
	elements       pool = iota // of all arrays, slices and maps, and the targets of all pointers
	everyField                 // what any field holds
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
	from    map[node][]node // the edges, reversed
	causes  map[node]Cause
	marked  []node
}

// Analyze analyzes a package. visible reports whether a function's body in files is what runs.
func Analyze(pkg *types.Package, files []*ast.File, info *types.Info, visible func(*types.Func) bool) *Analysis {
	a := &Analysis{
		pkg: pkg, info: info, visible: visible, refs: syntax.Refs{},
		methods: map[string][]*types.Func{}, from: map[node][]node{}, causes: map[node]Cause{},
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
	for i := 0; i < len(a.marked); i++ {
		for _, n := range a.from[a.marked[i]] {
			a.mark([]node{n}, a.causes[a.marked[i]])
		}
	}
	return a
}

// Changes returns why a package-level variable is not constant, if it is not.
func (a *Analysis) Changes(v *types.Var) (Cause, bool) {
	cause, ok := a.causes[addressOf{v}]
	if !ok {
		cause, ok = a.causes[v]
	}
	return cause, ok
}

func (a *Analysis) mark(nodes []node, cause Cause) {
	for _, n := range nodes {
		if _, ok := a.causes[n]; !ok {
			a.causes[n], a.marked = cause, append(a.marked, n)
		}
	}
}

func (a *Analysis) flow(from []node, to ...node) {
	for _, n := range to {
		if _, ok := n.(field); ok && len(from) > 0 && a.from[n] == nil {
			a.from[everyField] = append(a.from[everyField], n)
		}
		a.from[n] = append(a.from[n], from...)
	}
}

// A value is the nodes whose references an expression may hold, and its type, which may be nil.
type value struct {
	nodes []node
	typ   types.Type
	pos   token.Pos
}

func (a *Analysis) value(e ast.Expr) value { return value{a.holders(e), a.info.TypeOf(e), e.Pos()} }

// holders returns the nodes whose references e may hold.
func (a *Analysis) holders(e ast.Expr) []node {
	if e == nil || !a.refs.In(a.info.TypeOf(e)) {
		return nil
	}
	if v := syntax.Variable(a.info, e); v != nil {
		return []node{v.Origin()}
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.SelectorExpr:
		return append(a.along(e), field(e.Sel.Name))
	case *ast.IndexExpr:
		return append(a.holders(e.X), elements)
	case *ast.StarExpr:
		return append(a.holders(e.X), elements)
	case *ast.SliceExpr:
		if syntax.MayBeArray(a.info.TypeOf(e.X)) {
			return append(a.holders(e.X), a.memory(e.X)...)
		}
		return a.holders(e.X)
	case *ast.UnaryExpr:
		return a.memory(e.X)
	case *ast.CallExpr:
		return a.results(e)
	}
	return nil
}

// along returns the holders of a selector's operand, and of the embedded fields on its way.
func (a *Analysis) along(e *ast.SelectorExpr) []node {
	nodes := a.holders(e.X)
	if sel := a.info.Selections[e]; sel != nil {
		t := sel.Recv()
		for _, i := range sel.Index()[:len(sel.Index())-1] {
			if p, ok := t.Underlying().(*types.Pointer); ok {
				t = p.Elem()
			}
			if s, ok := t.Underlying().(*types.Struct); ok {
				t, nodes = s.Field(i).Type(), append(nodes, field(s.Field(i).Name()))
			}
		}
	}
	return nodes
}

// memory returns the nodes that may refer to the memory that a place is in.
func (a *Analysis) memory(place ast.Expr) []node {
	var nodes []node
	for ; place != nil; place = syntax.Container(a.info, place) {
		place = ast.Unparen(place)
		if v := syntax.Variable(a.info, place); v != nil && syntax.IsGlobal(v) {
			return append(nodes, addressOf{v})
		}
		switch e := place.(type) {
		case *ast.SelectorExpr:
			if syntax.Container(a.info, e) == nil {
				nodes = append(nodes, a.along(e)...)
			}
		case *ast.IndexExpr:
			if !isA[*types.Array](a.info.TypeOf(e.X)) {
				nodes = append(nodes, a.holders(e.X)...)
			}
		case *ast.StarExpr:
			nodes = append(nodes, a.holders(e.X)...)
		}
	}
	return nodes
}

func isA[T types.Type](t types.Type) bool {
	if t == nil {
		return false
	}
	_, ok := t.Underlying().(T)
	return ok
}

func isUnknown(t types.Type) bool { return t == nil || t.Underlying() == types.Typ[types.Invalid] }

func isTypeParam(t types.Type) bool {
	_, ok := types.Unalias(t).(*types.TypeParam)
	return ok
}

// give passes a value to a node of type t. What goes into an interface is out of sight.
func (a *Analysis) give(v value, t types.Type, to node) {
	if isUnknown(t) || isA[*types.Interface](t) && !isTypeParam(t) || t.Underlying() == types.Typ[types.UnsafePointer] {
		a.escape(v)
	} else if to != nil && a.refs.In(t) {
		a.flow(v.nodes, to)
	} else if sig, ok := t.Underlying().(*types.Signature); ok && v.pos.IsValid() && isUnknown(v.typ) {
		a.callsOut(v.pos, sig)
	}
}

// escape marks a value, and whatever may be stored in the memory that it refers to.
func (a *Analysis) escape(v value) {
	cause, seen := Cause{v.pos, true}, map[types.Type]bool{}
	var within func(types.Type)
	within = func(t types.Type) {
		if t == nil || seen[t] || !a.refs.In(t) {
			return
		}
		if seen[t] = true; isTypeParam(t) {
			a.mark([]node{elements, everyField}, cause)
		}
		switch t := t.Underlying().(type) {
		case *types.Struct:
			for f := range t.Fields() {
				if a.refs.In(f.Type()) {
					a.mark([]node{field(f.Name())}, cause)
					within(f.Type())
				}
			}
		case interface{ Elem() types.Type }:
			if a.refs.In(t.Elem()) && !isA[*types.Struct](t.Elem()) {
				a.mark([]node{elements}, cause)
			}
			within(t.Elem())
		}
	}
	a.mark(v.nodes, cause)
	within(v.typ)
	if isA[*types.Signature](v.typ) {
		a.mark([]node{dynamicResults}, cause)
	}
}

// putInMemory records that a value may be read back through any pointer or index.
func (a *Analysis) putInMemory(v value, t types.Type) {
	if t != nil && isA[*types.Struct](t) {
		for f := range t.Underlying().(*types.Struct).Fields() {
			if a.refs.In(f.Type()) {
				a.flow(v.nodes, field(f.Name()))
			}
		}
		return
	}
	a.give(v, t, elements)
	if isTypeParam(t) {
		a.mark(v.nodes, Cause{v.pos, true}) // It may be a struct of fields that are not known here.
	}
}
