package load

import (
	"cmp"
	"embed"
	"go/ast"
	"go/token"
	"go/types"
	"strings"
	"sync"

	"github.com/residua/residua/core/gosrc/internal/source"
)

// The library stands in for parts of Go's standard packages. Each
// is one file of Go in the subset, in which a function without a body is an
// intrinsic, and string(bytes) shares the bytes.
//
//go:embed _library/*.go
var libraryFiles embed.FS

// loadedLibrary memoizes library: import path to *source.Package.
var loadedLibrary sync.Map

// library returns the library's package with the given import path, or nil.
func library(path string) *source.Package {
	if s, ok := loadedLibrary.Load(path); ok {
		return s.(*source.Package)
	}
	text, err := libraryFiles.ReadFile("_library/" + strings.ReplaceAll(path, "/", ".") + ".go")
	if err != nil || strings.Contains(path, ".") {
		return nil
	}
	fset := token.NewFileSet()
	file, _ := parse(fset, File{"<" + path + ">", text}) // A test parses and checks the whole library.
	checked := source.Checked{Fset: fset, Files: []*ast.File{file}, Library: true}
	s, _ := loadedLibrary.LoadOrStore(path, check(path, checked, "", sizes()))
	return s.(*source.Package)
}

// Builtin returns the built-in package with the given import path, or nil.
func Builtin(path string) *source.Package { return library(path) }

// A libraryImporter gives the type checker the library's packages.
type libraryImporter struct{}

func (libraryImporter) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	if s := library(path); s != nil {
		return s.Types, nil
	}
	// Any other package is empty, and has the name that its path suggests.
	elems := strings.Split(path, "/")
	name := elems[len(elems)-1]
	if len(elems) > 1 && strings.TrimRight(name, "0123456789") == "v" {
		name = elems[len(elems)-2]
	}
	name, _, _ = strings.Cut(strings.TrimPrefix(name, "go-"), ".")
	pkg := types.NewPackage(path, cmp.Or(name, "_"))
	pkg.MarkComplete()
	return pkg, nil
}
