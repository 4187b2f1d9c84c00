package mutation

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"sort"

	"github.com/residua/residua/core/gosrc/internal/syntax"
)

// A callGraph tells the code that only init functions can run: theirs, and that
// of unexported functions which only such code calls. A function literal may be
// kept and run later, so it never counts. The nil function stands for all that cannot count.
type callGraph struct {
	info     *types.Info
	decls    []*ast.FuncDecl // that may count, in source order
	literals []*ast.FuncLit  // the outermost, in source order
	calls    map[types.Object][]types.Object
	late     map[types.Object]bool
}

func newCallGraph(files []*ast.File, info *types.Info, exposed map[string]bool) *callGraph {
	g := &callGraph{info: info, calls: map[types.Object][]types.Object{}}
	var inits []types.Object
	for _, file := range files {
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.FuncDecl); ok && decl.Recv == nil && !decl.Name.IsExported() && !exposed[decl.Name.Name] {
				g.decls = append(g.decls, decl)
				if decl.Name.Name == "init" {
					inits = append(inits, info.Defs[decl.Name])
				}
			}
		}
		g.addCalls(file)
	}
	early, others := reach(g.calls, inits), []types.Object{nil}
	for _, decl := range g.decls {
		if !early[info.Defs[decl.Name]] {
			others = append(others, info.Defs[decl.Name])
		}
	}
	g.late = reach(g.calls, others)
	return g
}

func (g *callGraph) addCalls(file *ast.File) {
	called := map[*ast.Ident]bool{}
	ast.Inspect(file, func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.FuncLit:
			if _, inner := around(g.literals, n.Pos()); !inner {
				g.literals = append(g.literals, n)
			}
		case *ast.CallExpr:
			called[syntax.Name(syntax.Generic(g.info, ast.Unparen(n.Fun)))] = true
		case *ast.Ident:
			if fn, ok := g.info.Uses[n].(*types.Func); ok {
				var caller types.Object
				if called[n] {
					caller = g.owner(n.Pos())
				}
				g.calls[caller] = append(g.calls[caller], fn)
			}
		}
		return true
	})
}

func (g *callGraph) owner(pos token.Pos) types.Object {
	if _, inLiteral := around(g.literals, pos); !inLiteral {
		if decl, ok := around(g.decls, pos); ok {
			return g.info.Defs[decl.Name]
		}
	}
	return nil
}

// InInit reports whether only init functions run the code at a position.
func (a *Analysis) InInit(pos token.Pos) bool { return !a.graph.late[a.graph.owner(pos)] }

// WrittenBy returns, in source order, the variables that an init function may change and that only init functions change.
func (a *Analysis) WrittenBy(init *types.Func) (vars []*types.Var) {
	runs := reach(a.graph.calls, []types.Object{init})
	var marked []node
	for _, m := range a.marks {
		if runs[a.graph.owner(m.Pos)] {
			marked = append(marked, m.node)
		}
	}
	for n := range reach(a.from, marked) {
		v, _ := n.(*types.Var)
		if address, ok := n.(addressOf); ok {
			v = address.Var
		}
		if cause, _ := a.Changes(v); cause.InInit && v.Pkg() == a.pkg && syntax.IsGlobal(v) {
			vars = append(vars, v)
		}
	}
	slices.SortFunc(vars, func(v, w *types.Var) int { return int(v.Pos() - w.Pos()) })
	return slices.Compact(vars)
}

// around returns the node that holds a position, from a list of disjoint nodes in source order.
func around[N ast.Node](list []N, pos token.Pos) (n N, ok bool) {
	i := sort.Search(len(list), func(i int) bool { return list[i].End() > pos })
	if i < len(list) && list[i].Pos() <= pos {
		return list[i], true
	}
	return n, false
}

func reach[N comparable](edges map[N][]N, work []N) map[N]bool {
	reached := map[N]bool{}
	for i := 0; i < len(work); i++ {
		if !reached[work[i]] {
			reached[work[i]], work = true, append(work, edges[work[i]]...)
		}
	}
	return reached
}
