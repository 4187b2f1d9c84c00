package syntax

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"testing"
)

func TestOutermostStopsAtPointersAndSlices(t *testing.T) {
	for place, want := range map[string]string{"(v.a)[1]": "v", "v.p.a[0]": "v.p.a", "v.s[0].a[1]": "v.s[0]", "(*v.p).a": "*v.p"} {
		fset := token.NewFileSet()
		file, err := parser.ParseFile(fset, "a.go", "package p; type T struct{ a [2]int; p *T; s []T }; var v T; var _ = "+place, 0)
		if err != nil {
			t.Fatal(err)
		}
		info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Selections: map[*ast.SelectorExpr]*types.Selection{}}
		if _, err := new(types.Config).Check("p", fset, []*ast.File{file}, info); err != nil {
			t.Fatal(err)
		}
		e := file.Decls[2].(*ast.GenDecl).Specs[0].(*ast.ValueSpec).Values[0]
		if got := types.ExprString(Outermost(info, e)); got != want {
			t.Errorf("%s is in %s, want %s", place, got, want)
		}
	}
}
