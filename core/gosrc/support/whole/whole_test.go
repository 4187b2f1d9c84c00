package whole_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/residua/residua/core/gosrc/support/whole"
	"github.com/residua/residua/core/support/library"
)

type importer map[string]*types.Package

func (im importer) Import(path string) (*types.Package, error) { return im[path], nil }

// check type-checks a file of testdata, with more source for the same package.
func (im importer) check(t *testing.T, fset *token.FileSet, name, more string) *whole.Package {
	t.Helper()
	pkg := &whole.Package{Fset: fset, Info: &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{}, Instances: map[*ast.Ident]types.Instance{}, Implicits: map[ast.Node]types.Object{},
	}}
	for _, source := range []any{nil, "package " + name + "\n" + more} {
		file, err := parser.ParseFile(fset, "testdata/"+name+".go", source, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		pkg.Files = append(pkg.Files, file)
	}
	var err error
	pkg.Types, err = (&types.Config{Importer: im}).Check(name, fset, pkg.Files, pkg.Info)
	if err != nil {
		t.Fatalf("%v in\n%s", err, more)
	}
	im[name] = pkg.Types
	return pkg
}

func translate(t *testing.T, entry string) (*whole.Result, importer, *token.FileSet) {
	im, fset := importer{"unsafe": types.Unsafe}, token.NewFileSet()
	dep := im.check(t, fset, "dep", "")
	r, err := whole.Translate(whole.Request{
		Root: im.check(t, fset, "vm", ""), Imports: []*whole.Package{dep}, Entries: []string{entry},
		Qualifier: func(p *types.Package) string { return "_" + p.Name() },
	})
	if err != nil {
		t.Fatal(err)
	}
	return r, im, fset
}

func TestLinksAreGoAndTheIndexIsComplete(t *testing.T) {
	r, im, fset := translate(t, "VM.Step")
	prog := r.Program
	if len(r.Hosts) != len(prog.Hosts) || len(r.Externs) != len(prog.Externs) {
		t.Fatalf("there is source for %d hosts and %d externs, of %d and %d", len(r.Hosts), len(r.Externs), len(prog.Hosts), len(prog.Externs))
	}
	links := "import (_dep \"dep\"; _unsafe \"unsafe\")\n"
	for _, e := range slices.DeleteFunc(slices.Concat(r.Hosts, r.Externs, r.Methods), func(e string) bool { return e == "" }) {
		links += "var _ = " + e + "\n"
	}
	for _, typ := range r.Types {
		links += "var _ " + typ.Source + "\n"
	}
	im.check(t, fset, "vm", links)

	var got []string
	for _, note := range r.Called {
		if strings.Contains(note.Reason, "not supported") {
			t.Errorf("%s needs no rewriting, but its reason is %q", note.Func, note.Reason)
		}
		got = append(got, fmt.Sprint("called ", note.Func, " ", note.Pos.Line))
	}
	for _, name := range slices.Sorted(maps.Keys(r.Index.Methods)) {
		got = append(got, name+" has "+prog.Funcs[r.Index.Methods[name]["Size"]].Name)
	}
	for _, value := range r.Index.Values {
		got = append(got, fmt.Sprint(prog.Funcs[value.Func].Name, " is ", value.Symbol, value.File, value.Line))
	}
	for _, role := range slices.Sorted(maps.Values(r.Index.Roles)) {
		got = append(got, string(role))
	}
	got = append(got, fmt.Sprint(r.Index.ConstFields, " ", prog.Externs[r.Index.ConstExterns[0]].Name))
	want := []string{
		"called dep.Name 7", "called guarded 34",
		"*vm.Int has (*Int).Size", "*vm.List has List.Size", "vm.Int has Int.Size",
		"count is vm.count0", "init.func1 is vm.go28", "Run.func1 is vm.go53",
		string(library.MapLen), string(library.MapLookup), string(library.MapStore), string(library.Pure),
		"map[VM:[0]] vm.handlers",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
	if prog.Func("dep.Twice") < 0 {
		t.Error("a function of an imported package was not translated")
	}
}

func TestStatementsOfAnEntryAreListed(t *testing.T) {
	r, _, _ := translate(t, "VM.Run")
	var got []string
	for _, refusal := range r.Refused {
		got = append(got, fmt.Sprintf("%T %d", refusal.Stmt, refusal.Err.Pos.Line))
	}
	if want := []string{"*ast.RangeStmt 50", "*ast.GoStmt 51", "*ast.ReturnStmt 53"}; r.Program != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
