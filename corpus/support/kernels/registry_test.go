package kernels

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"reflect"
	"testing"
)

// sqrtOnly imports every path as a package that has nothing but Sqrt.
type sqrtOnly struct{}

func (sqrtOnly) Import(path string) (*types.Package, error) {
	return checkAlone(path, "package math; func Sqrt(float64) float64")
}

func checkAlone(name, source string) (*types.Package, error) {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, name, source, 0)
	if err != nil {
		return nil, err
	}
	config := types.Config{Importer: sqrtOnly{}}
	return config.Check(name, fset, []*ast.File{file}, nil)
}

func TestSourcesStandAlone(t *testing.T) {
	for _, k := range All() {
		pkg, err := checkAlone(k.File, string(k.Source))
		if err != nil {
			t.Fatal(err)
		}
		params := pkg.Scope().Lookup(k.Entry).(*types.Func).Signature().Params()
		for _, p := range k.Static {
			if name := params.At(p.Index).Name(); name != p.Name {
				t.Errorf("%s: parameter %d is %s, not %s", k.Name, p.Index, name, p.Name)
			}
		}
	}
}

func TestCalls(t *testing.T) {
	for _, k := range All() {
		once, twice := k.Args(Small), k.Args(Small)
		first := k.Call(once)
		k.Bind(twice)()
		if !reflect.DeepEqual(once, twice) {
			t.Errorf("%s: Call and Bind leave different buffers", k.Name)
		}
		second := k.Call(twice)
		if !k.InPlace && !(reflect.DeepEqual(first, second) && reflect.DeepEqual(once, twice)) {
			t.Errorf("%s: a second call differs, but InPlace is not set", k.Name)
		}
	}
}

func TestLookup(t *testing.T) {
	if k, ok := Lookup("formula4m"); !ok || k.Entry != "Formula" {
		t.Errorf("formula4m: got entry %q, %v", k.Entry, ok)
	}
	if _, ok := Lookup("absent"); ok {
		t.Error("found a kernel that does not exist")
	}
}
