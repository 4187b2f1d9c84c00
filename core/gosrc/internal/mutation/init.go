package mutation

import (
	"go/ast"
	"go/token"
	"go/types"
	"sort"

	"github.com/residua/residua/core/gosrc/internal/syntax"
)

// initOnly returns a test of whether only init functions can run the code at a
// position: it is in one, or in an unexported function that only such code calls.
// A function literal may be kept and run later, so it never counts.
func initOnly(files []*ast.File, info *types.Info) func(token.Pos) bool {
	var decls []*ast.FuncDecl // that may qualify, in source order
	for _, file := range files {
		for _, decl := range file.Decls {
			if decl, ok := decl.(*ast.FuncDecl); ok && decl.Recv == nil && !decl.Name.IsExported() {
				decls = append(decls, decl)
			}
		}
	}
	var literals []*ast.FuncLit // the outermost, in source order
	owner := func(pos token.Pos) types.Object {
		if _, inLiteral := around(literals, pos); !inLiteral {
			if decl, ok := around(decls, pos); ok {
				return info.Defs[decl.Name]
			}
		}
		return nil
	}
	// What each function calls. Under nil is whatever is used in any other way.
	calls, called := map[types.Object][]types.Object{}, map[*ast.Ident]bool{}
	for _, file := range files {
		ast.Inspect(file, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.FuncLit:
				if _, inner := around(literals, n.Pos()); !inner {
					literals = append(literals, n)
				}
			case *ast.CallExpr:
				called[syntax.Name(syntax.Generic(info, ast.Unparen(n.Fun)))] = true
			case *ast.Ident:
				if fn, ok := info.Uses[n].(*types.Func); ok && called[n] {
					calls[owner(n.Pos())] = append(calls[owner(n.Pos())], fn)
				} else if ok {
					calls[nil] = append(calls[nil], fn)
				}
			}
			return true
		})
	}
	var inits, others []types.Object
	for _, decl := range decls {
		if decl.Name.Name == "init" {
			inits = append(inits, info.Defs[decl.Name])
		}
	}
	early := reach(calls, inits)
	for _, decl := range decls {
		if !early[info.Defs[decl.Name]] {
			others = append(others, info.Defs[decl.Name])
		}
	}
	late := reach(calls, append(others, nil))
	return func(pos token.Pos) bool { return !late[owner(pos)] }
}

// around returns the node that holds a position, from a list of disjoint nodes in source order.
func around[N ast.Node](list []N, pos token.Pos) (n N, ok bool) {
	i := sort.Search(len(list), func(i int) bool { return list[i].End() > pos })
	if i < len(list) && list[i].Pos() <= pos {
		return list[i], true
	}
	return n, false
}

func reach(calls map[types.Object][]types.Object, work []types.Object) map[types.Object]bool {
	reached := map[types.Object]bool{}
	for i := 0; i < len(work); i++ {
		if !reached[work[i]] {
			reached[work[i]], work = true, append(work, calls[work[i]]...)
		}
	}
	return reached
}
