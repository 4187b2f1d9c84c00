// Package usage finds what each function does with its variables, which decides
// whether they can be SSA values, and whether it hands out memory of its own frame.
package usage

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/residua/residua/core/gosrc/internal/source"
	"github.com/residua/residua/core/gosrc/internal/syntax"
)

// Use is what a function does with one of its variables, after declaring it.
type Use uint8

// The uses.
const (
	Assigned  Use = 1 << iota // it or a part of it
	Addressed                 // by &, by slicing or by a method
	Indexed                   // an array in it is indexed at run time
	Captured                  // a function literal uses it
	BoundLate                 // it is declared bare and then given one function literal, which may call it
	Swapped                   // a function literal that has captured it assigns it
	Reused                    // a range clause declares it once for all iterations
)

// Changes reports whether the variable may hold different values in its life.
func (u Use) Changes() bool { return u&(Assigned|Addressed) != 0 }

// Shared reports whether code other than its own function's may write the variable, or see it written.
func (u Use) Shared() bool { return u&Addressed != 0 || u&(Captured|Assigned) == Captured|Assigned }

// Func is what one walk finds in a function declaration or literal.
type Func struct {
	Free      []*types.Var // the outer variables that a literal uses
	callees   []*types.Func
	Returns   int
	allocates bool // by make, new or a literal
	lends     bool // it takes the address of a variable of its own, or makes a closure
	inline    struct{ known, needed bool }
}

// Analysis holds what has been found in the declarations surveyed so far.
type Analysis struct {
	root  *source.Package
	refs  syntax.Refs
	funcs map[ast.Node]*Func
	vars  map[*types.Var]Use
}

// New returns an analysis that follows calls within the root package.
func New(root *source.Package) *Analysis {
	return &Analysis{root: root, refs: syntax.Refs{}, funcs: map[ast.Node]*Func{}, vars: map[*types.Var]Use{}}
}

// Survey walks a function declaration, or a package-level variable's, unless that has been done.
func (a *Analysis) Survey(src *source.Package, decl ast.Node) *Func {
	if a.funcs[decl] == nil {
		v := &surveyor{Analysis: a, info: src.Info, node: decl, facts: &Func{}, late: map[*ast.Ident]bool{}}
		v.survey(decl)
	}
	return a.funcs[decl]
}

// Func returns the facts of a declaration that has been surveyed, or of a literal in one.
func (a *Analysis) Func(node ast.Node) *Func { return a.funcs[node] }

// Of returns the uses of a variable in a declaration that has been surveyed.
func (a *Analysis) Of(v *types.Var) Use { return a.vars[v] }

// Add records a use that the syntax does not show.
func (a *Analysis) Add(v *types.Var, u Use) { a.vars[v] |= u }

// Lends reports whether a statement may let a pointer to v outlive it.
func Lends(src *source.Package, s ast.Stmt, v *types.Var) bool {
	within := New(src)
	within.Survey(src, s)
	return within.Of(v)&(Addressed|Captured) != 0
}

// A surveyor gathers the facts of a declaration and of the literals in it.
type surveyor struct {
	*Analysis
	info  *types.Info
	node  ast.Node
	facts *Func
	outer *surveyor
	late  map[*ast.Ident]bool // the targets of assignments that bind late
}

func (v *surveyor) survey(body ast.Node) {
	v.funcs[v.node] = v.facts
	ast.Inspect(body, v.visit)
}

func (v *surveyor) visit(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.FuncLit:
		v.facts.lends = true
		inner := &surveyor{Analysis: v.Analysis, info: v.info, node: n, facts: &Func{}, outer: v, late: v.late}
		inner.survey(n.Body)
		return false
	case *ast.Ident:
		if v.outer != nil {
			v.capture(n)
		}
	case *ast.BlockStmt:
		v.findLateBindings(n.List)
	case *ast.AssignStmt:
		for _, target := range n.Lhs {
			v.assign(target)
		}
	case *ast.IncDecStmt:
		v.assign(n.X)
	case *ast.RangeStmt:
		if n.Tok == token.ASSIGN {
			v.assign(n.Key)
			v.assign(n.Value)
		}
	case *ast.ReturnStmt:
		v.facts.Returns++
	case ast.Expr:
		v.visitExpr(n)
	}
	return true
}

func (v *surveyor) visitExpr(e ast.Expr) {
	switch e := e.(type) {
	case *ast.UnaryExpr:
		if _, literal := ast.Unparen(e.X).(*ast.CompositeLit); e.Op == token.AND && literal {
			v.facts.allocates = true
		} else if e.Op == token.AND {
			v.mark(e.X, Addressed)
		}
	case *ast.SliceExpr:
		if syntax.MayBeArray(v.info.TypeOf(e.X)) {
			v.mark(e.X, Addressed)
		}
	case *ast.IndexExpr:
		if syntax.MayBeArray(v.info.TypeOf(e.X)) && v.info.Types[e.Index].Value == nil {
			v.mark(e.X, Indexed)
		}
	case *ast.SelectorExpr:
		if sel := v.info.Selections[e]; sel != nil && syntax.TakesAddress(sel) {
			v.mark(e.X, Addressed)
		}
	case *ast.CompositeLit:
		if t := v.info.TypeOf(e); t != nil && !syntax.Is[*types.Struct](t) && !syntax.Is[*types.Array](t) {
			v.facts.allocates = true
		}
	case *ast.CallExpr:
		v.visitCall(e)
	}
}

func (v *surveyor) visitCall(call *ast.CallExpr) {
	switch callee := syntax.Callee(v.info, call).(type) {
	case *types.Builtin:
		v.facts.allocates = v.facts.allocates || callee.Name() == "make" || callee.Name() == "new"
	case *types.Func:
		v.facts.callees = append(v.facts.callees, callee.Origin())
		v.facts.lends = v.facts.lends || callee.Signature().Variadic()
	default:
		if fun := v.info.Types[call.Fun]; fun.IsType() && len(call.Args) == 1 && v.info.Types[call.Args[0]].Value != nil {
			v.facts.allocates = v.facts.allocates || syntax.Is[*types.Slice](fun.Type)
		}
	}
}

func (v *surveyor) assign(target ast.Expr) {
	if id, ok := target.(*ast.Ident); target != nil && (!ok || v.info.Defs[id] == nil && !v.late[id]) {
		v.mark(target, Assigned)
		if outer := syntax.Variable(v.info, ast.Unparen(target)); outer != nil && v.outer != nil && v.isFree(outer) {
			v.mark(target, Swapped)
		}
	}
}

// isFree reports whether a variable is declared outside the function.
func (v *surveyor) isFree(used *types.Var) bool {
	return used.Pos() < v.node.Pos() || used.Pos() >= v.node.End()
}

func (v *surveyor) mark(e ast.Expr, u Use) {
	if root := syntax.Variable(v.info, syntax.Outermost(v.info, e)); root != nil && !syntax.IsGlobal(root) {
		v.vars[root] |= u
		v.facts.lends = v.facts.lends || u == Addressed
	}
}

func (v *surveyor) capture(id *ast.Ident) {
	used, ok := v.info.Uses[id].(*types.Var)
	if !ok || used.IsField() || syntax.IsGlobal(used) {
		return
	}
	for ; v.outer != nil && v.isFree(used); v = v.outer {
		v.vars[used] |= Captured
		if !slices.Contains(v.facts.Free, used) {
			v.facts.Free = append(v.facts.Free, used)
		}
	}
}

// findLateBindings finds Go's idiom for a recursive closure: var f func(); f = func() { f() }.
func (v *surveyor) findLateBindings(list []ast.Stmt) {
	for i := 1; i < len(list); i++ {
		decl, declares := list[i-1].(*ast.DeclStmt)
		assign, assigns := list[i].(*ast.AssignStmt)
		if !declares || !assigns || assign.Tok != token.ASSIGN || len(assign.Lhs) != 1 {
			continue
		}
		_, literal := assign.Rhs[0].(*ast.FuncLit)
		id, _ := assign.Lhs[0].(*ast.Ident)
		for _, spec := range decl.Decl.(*ast.GenDecl).Specs {
			if spec, ok := spec.(*ast.ValueSpec); ok && literal && id != nil && spec.Values == nil && len(spec.Names) == 1 {
				if target, ok := v.info.Uses[id].(*types.Var); ok && v.info.Defs[spec.Names[0]] == target {
					v.late[id] = true
					v.vars[target] |= BoundLate
				}
			}
		}
	}
}

// MustInline reports whether a function may hand its caller memory of its own
// making, which can then live only in the caller's frame. It errs towards yes.
func (a *Analysis) MustInline(f *Func, sig *types.Signature) bool {
	if f.inline.known {
		return f.inline.needed
	}
	f.inline.known = true
	returns := a.refs.In(sig.Results()) || slices.ContainsFunc(slices.Collect(sig.Results().Variables()), isFunc)
	stores := slices.ContainsFunc(syntax.Params(sig), func(p *types.Var) bool {
		switch t := p.Type().Underlying().(type) {
		case *types.Pointer:
			return a.refs.In(t.Elem())
		case *types.Slice:
			return a.refs.In(t.Elem())
		}
		return false
	})
	f.inline.needed = returns && f.lends || (returns || stores) && (f.allocates || slices.ContainsFunc(f.callees, func(callee *types.Func) bool {
		decl := a.root.Funcs[callee]
		return decl != nil && a.MustInline(a.Survey(a.root, decl), callee.Signature())
	}))
	return f.inline.needed
}

func isFunc(v *types.Var) bool { return syntax.Is[*types.Signature](v.Type()) }
