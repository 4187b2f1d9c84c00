// Package gosrc, for users who compile Go source, compiles a subset of Go to Core, with no Go installation at
// hand.
//
// A compiled function gives the results that go build gives on amd64, a panic
// becoming a trap. Whatever cannot be made to do so is refused with its file,
// line and a hint. Only what the entries reach is compiled: the rest of the
// package may import and do anything. docs/go-subset.md lists what is accepted.
package gosrc

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc/internal/load"
	"github.com/residua/residua/core/gosrc/internal/refusal"
	"github.com/residua/residua/core/gosrc/internal/source"
	"github.com/residua/residua/core/gosrc/internal/translate"
)

// The limits on source. Going past one gives a *core.CompileError that wraps a *core.LimitError.
const (
	MaxSourceSize = load.MaxSourceSize // bytes in all the files of a package
	MaxNesting    = load.MaxNesting    // levels of statements and expressions
)

// UnsupportedError is the cause of a *core.CompileError for valid Go that is outside the subset.
// Its field Construct names what was refused, such as "a map", and Hint says what to write instead.
type UnsupportedError = refusal.UnsupportedError

// ErrInternal is the cause of a *core.CompileError that is a fault of this package, not of the source.
var ErrInternal = refusal.ErrInternal

// File is one source file of a package. Its name appears in errors and traps.
type File struct {
	Name   string
	Source []byte
}

// ReadPackage reads the files that go build would compile of the package in a directory.
// Given a file, it reads that one first, and then those of its package that bear on it.
func ReadPackage(path string) ([]File, error) {
	read, err := load.Read(path)
	if err != nil {
		return nil, err
	}
	files := make([]File, len(read))
	for i, file := range read {
		files[i] = File(file)
	}
	return files, nil
}

func loadFiles(limits core.Limits, files []File) (loader source.Loader, err *core.CompileError) {
	given := make([]load.File, len(files))
	for i, file := range files {
		given[i] = load.File(file)
	}
	if crash := refusal.Attempt(func() { loader, err = load.Files(limits, given) }); crash != nil {
		return nil, crash
	}
	return loader, err
}

// Compile compiles the named functions of one file, with all that they reach.
// See CompileFiles.
func Compile(filename string, src []byte, entries ...string) (*core.Program, error) {
	return CompileFiles([]File{{filename, src}}, entries...)
}

// CompileFiles compiles the named functions of a package, with all that they reach.
// Of several files it takes those that go build would on linux/amd64.
//
// An entry is a function ("Run"), a method ("VM.Run") or an instance of a generic
// one ("Sum[float64]"), and has that same name in the program. No entries means
// every exported function that is not generic. Any error is a *core.CompileError.
func CompileFiles(files []File, entries ...string) (*core.Program, error) {
	return CompileWithin(core.Limits{}, files, entries...)
}

// CompileWithin is CompileFiles under limits.
func CompileWithin(limits core.Limits, files []File, entries ...string) (*core.Program, error) {
	loader, err := loadFiles(limits, files)
	if err != nil {
		return nil, err
	}
	prog, err := translate.Compile(limits, loader, entries)
	if err != nil {
		return nil, err
	}
	return prog, nil
}

// Check lists, in source order, every construct outside the subset that the
// entries reach, at most one for each simple statement. No entries means every
// function and method that is not generic. An empty list means that they compile.
func Check(files []File, entries ...string) []*core.CompileError {
	return CheckWithin(core.Limits{}, files, entries...)
}

// CheckWithin is Check under limits.
func CheckWithin(limits core.Limits, files []File, entries ...string) []*core.CompileError {
	loader, err := loadFiles(limits, files)
	if err != nil {
		return []*core.CompileError{err}
	}
	return translate.Check(limits, loader, entries)
}
