package gosrc

import (
	"cmp"
	"embed"
	"go/types"
	"strings"
	"sync"
)

// The library stands in for the heap-free parts of Go's standard packages. Each
// is one file of Go in the subset, in which a function without a body is an
// intrinsic, and string(bytes) shares the bytes.
//
//go:embed _library/*.go
var libraryFiles embed.FS

// loadedLibrary memoizes librarySource: import path to *source.
var loadedLibrary sync.Map

// librarySource returns the library's package with the given import path, or nil.
func librarySource(path string) *source {
	if s, ok := loadedLibrary.Load(path); ok {
		return s.(*source)
	}
	text, err := libraryFiles.ReadFile("_library/" + strings.ReplaceAll(path, "/", ".") + ".go")
	if err != nil || strings.Contains(path, ".") {
		return nil
	}
	s, _ := loadedLibrary.LoadOrStore(path, load(path, []File{{"<" + path + ">", text}}))
	return s.(*source)
}

type libraryImporter struct{}

func (libraryImporter) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	if s := librarySource(path); s != nil {
		return s.pkg, nil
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

// sourceOf returns the package that declares obj.
func (s *session) sourceOf(obj types.Object) *source {
	if obj.Pkg() == s.user.pkg {
		return s.user
	}
	return librarySource(obj.Pkg().Path())
}

// libraryFunc returns a function of the library that the translation itself calls.
func (s *session) libraryFunc(path, name string) *function {
	return s.declared(librarySource(path).pkg.Scope().Lookup(name).(*types.Func), nil)
}
