package mutation

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"testing"
)

func TestChanges(t *testing.T) {
	const common = "package p; import `fmt`; type box struct{ s []int }; var g = []int{1}; func read(s []int) int { return s[0] }\n"
	const setters = "type row []int; func (r row) set() { r[0] = 2 }; type outer struct{ row }\n"
	for code, want := range map[string]string{
		"func F(own []int) { own[0] = read(g) + read(own) }":        "constant",
		"func F() { b := box{g}; b = box{}; _ = b }":                "constant",
		"func F() { b := &box{g}; b.s[0] = 1 }":                     "written",
		"func F(rows [][]int) { rows[0] = g; rows[1][0]++ }":        "written",
		"func F() { missing(g) }":                                   "escapes",
		"func F() any { return &box{g} }":                           "escapes",
		"func init() { set(g) }; func set(s []int) { s[0] = 1 }":    "filled",
		"func init() { set() }; var f = set; func set() { g[0]++ }": "written",

		// A method's receiver may be loaded from an embedded field, or through a pointer.
		setters + "func call[T interface{ set() }](x T) { x.set() }; func F() { call(outer{g}) }":           "written",
		setters + "func call[T interface{ set() }](x T) { x.set() }; func F() { r := row(g); call(&r) }":    "written",
		setters + "func call[T interface{ set() }](x T) { x.set() }; func F() { _ = box{g}; call(row{1}) }": "constant",
		setters + "func F() { outer.set(outer{g}) }":                                                        "written",
		setters + "func F() { f := outer.set; f(outer{g}) }":                                                "written",
		setters + "func F() { r := row(g); (*row).set(&r) }":                                                "written",
		setters + "func F() { r := row(g); struct{ *row }{&r}.set() }":                                      "written",
		setters + "func (r row) String() string { r.set(); return `` }; func F() { fmt.Print([]row{g}) }":   "written",

		// An iterator hands what it yields to its caller.
		"func all(yield func([]int) bool) { yield(g) }; func F() { missing(all) }":                                                  "escapes",
		"func all(yield func([]int) bool) { yield(g) }; func F[S ~func(func([]int) bool)](seq S) { for s := range seq { s[0]++ } }": "written",
	} {
		fset := token.NewFileSet()
		file, err := parser.ParseFile(fset, "a.go", common+code, 0)
		if err != nil {
			t.Fatal(err)
		}
		info := &types.Info{
			Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{},
			Uses: map[*ast.Ident]types.Object{}, Selections: map[*ast.SelectorExpr]*types.Selection{},
		}
		pkg, _ := (&types.Config{Error: func(error) {}}).Check("p", fset, []*ast.File{file}, info)
		hasBody := func(fn *types.Func) bool { return !isAbstract(fn) }
		analysis, got := Analyze(pkg, []*ast.File{file}, info, hasBody), "written"
		switch cause, changes := analysis.Changes(pkg.Scope().Lookup("g").(*types.Var)); {
		case !changes:
			got = "constant"
		case cause.InInit:
			got = "filled"
		case cause.Escapes:
			got = "escapes"
		}
		if got != want {
			t.Errorf("%s: g is %s, want %s", code, got, want)
		}
	}
}
