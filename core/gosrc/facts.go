package gosrc

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/residua/residua/core/gosrc/internal/syntax"
)

// usage is what a function does with one of its variables, after declaring it.
type usage uint8

const (
	assigned  usage = 1 << iota // it or a part of it
	addressed                   // by &, by slicing or by a method
	indexed                     // an array in it is indexed at run time
	captured                    // a function literal uses it
	boundLate                   // it is declared bare and then given one function literal, which may call it
)

// changes reports whether the variable may hold different values in its life.
func (u usage) changes() bool { return u&(assigned|addressed) != 0 }

// shared reports whether code other than its own function's may write the variable, or see it written.
func (u usage) shared() bool { return u&addressed != 0 || u&(captured|assigned) == captured|assigned }

// facts is what one walk finds in a function declaration or literal.
type facts struct {
	free      []*types.Var // the outer variables that a literal uses
	callees   []*types.Func
	returns   int
	allocates bool // by make, new or a literal
	lends     bool // it takes the address of a variable of its own, or makes a closure
	inline    struct{ known, needed bool }
}

// A surveyor gathers the facts of a declaration and of the literals in it.
type surveyor struct {
	*session
	info  *types.Info
	node  ast.Node
	facts *facts
	outer *surveyor
	late  map[*ast.Ident]bool // the targets of assignments that bind late
}

// factsOf surveys a function declaration, or a package-level variable's.
func (s *session) factsOf(src *source, decl ast.Node) *facts {
	if s.facts[decl] == nil {
		v := &surveyor{session: s, info: src.info, node: decl, facts: &facts{}, late: map[*ast.Ident]bool{}}
		v.survey(decl)
	}
	return s.facts[decl]
}

func (v *surveyor) survey(body ast.Node) {
	v.session.facts[v.node] = v.facts
	ast.Inspect(body, v.visit)
}

func (v *surveyor) visit(n ast.Node) bool {
	switch n := n.(type) {
	case *ast.FuncLit:
		v.facts.lends = true
		inner := &surveyor{session: v.session, info: v.info, node: n, facts: &facts{}, outer: v, late: v.late}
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
		v.facts.returns++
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
			v.mark(e.X, addressed)
		}
	case *ast.SliceExpr:
		if syntax.MayBeArray(v.info.TypeOf(e.X)) {
			v.mark(e.X, addressed)
		}
	case *ast.IndexExpr:
		if syntax.MayBeArray(v.info.TypeOf(e.X)) && v.info.Types[e.Index].Value == nil {
			v.mark(e.X, indexed)
		}
	case *ast.SelectorExpr:
		if sel := v.info.Selections[e]; sel != nil && syntax.TakesAddress(sel) {
			v.mark(e.X, addressed)
		}
	case *ast.CompositeLit:
		if t := v.info.TypeOf(e); t != nil && !is[*types.Struct](t) && !is[*types.Array](t) {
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
			v.facts.allocates = v.facts.allocates || is[*types.Slice](fun.Type)
		}
	}
}

func (v *surveyor) assign(target ast.Expr) {
	if id, ok := target.(*ast.Ident); target != nil && (!ok || v.info.Defs[id] == nil && !v.late[id]) {
		v.mark(target, assigned)
	}
}

func (v *surveyor) mark(e ast.Expr, u usage) {
	if root := syntax.Variable(v.info, syntax.Outermost(v.info, e)); root != nil && !syntax.IsGlobal(root) {
		v.usage[root] |= u
		v.facts.lends = v.facts.lends || u == addressed
	}
}

func (v *surveyor) capture(id *ast.Ident) {
	used, ok := v.info.Uses[id].(*types.Var)
	if !ok || used.IsField() || syntax.IsGlobal(used) {
		return
	}
	for ; v.outer != nil && (used.Pos() < v.node.Pos() || used.Pos() >= v.node.End()); v = v.outer {
		v.usage[used] |= captured
		if !slices.Contains(v.facts.free, used) {
			v.facts.free = append(v.facts.free, used)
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
					v.usage[target] |= boundLate
				}
			}
		}
	}
}

// mustInline reports whether a function may hand its caller memory of its own
// making, which can then live only in the caller's frame. It errs towards yes.
func (s *session) mustInline(f *facts, sig *types.Signature) bool {
	if f.inline.known {
		return f.inline.needed
	}
	f.inline.known = true
	returns := s.refs.In(sig.Results()) || slices.ContainsFunc(resultTypes(sig), is[*types.Signature])
	stores := slices.ContainsFunc(syntax.Params(sig), func(p *types.Var) bool {
		return (is[*types.Pointer](p.Type()) || is[*types.Slice](p.Type())) && s.refs.In(elemOf(p.Type()))
	})
	f.inline.needed = returns && f.lends || (returns || stores) && (f.allocates || slices.ContainsFunc(f.callees, func(callee *types.Func) bool {
		decl := s.user.funcs[callee]
		return decl != nil && s.mustInline(s.factsOf(s.user, decl), callee.Signature())
	}))
	return f.inline.needed
}
