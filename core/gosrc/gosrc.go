// Package gosrc compiles the heap-free part of Go to Core, with no Go
// installation at hand.
//
// A compiled function gives the results that go build gives on amd64, a panic
// becoming a trap. Whatever cannot be made to do so is refused with its file,
// line and a hint. Only what the entries reach is compiled: the rest of the
// package may import and do anything. docs/go-subset.md lists what is accepted.
package gosrc

import (
	"cmp"
	"errors"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc/internal/load"
	"github.com/residua/residua/core/gosrc/internal/source"
)

// The limits on source. Going past one gives a *core.CompileError that wraps a *core.LimitError.
const (
	MaxSourceSize = load.MaxSourceSize // bytes in all the files of a package
	MaxNesting    = load.MaxNesting    // levels of statements and expressions
	MaxExpansions = 20000              // generic instances, closures and inlined calls in one compilation
	MaxInitSteps  = 1 << 28            // operations that one variable's initializer, or all the init functions, may run
)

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

func loadFiles(files []File) source.Loader {
	given := make([]load.File, len(files))
	for i, file := range files {
		given[i] = load.File(file)
	}
	loader, err := load.Files(core.Limits{}, given)
	if err != nil {
		panic(bailout{err})
	}
	return loader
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
func CompileFiles(files []File, entries ...string) (prog *core.Program, err error) {
	if refusal := attempt(func() {
		s := newSession(loadFiles(files))
		if faults := s.user.Faults(); len(faults) > 0 {
			panic(bailout{faults[0]})
		}
		if len(entries) == 0 {
			entries = s.defaultEntries()
		}
		p := s.newProgram()
		p.addEntries(entries)
		prog = p.finish()
		prog.Bodies = s.bodies()
	}); refusal != nil {
		return nil, refusal
	}
	return prog, nil
}

// Check lists, in source order, every construct outside the subset that the
// entries reach, at most one for each simple statement. No entries means every
// function and method that is not generic. An empty list means that they compile.
func Check(files []File, entries ...string) []*core.CompileError {
	var found []*core.CompileError
	refusal := attempt(func() {
		s := newSession(loadFiles(files))
		found = s.user.Faults()
		p := s.newProgram()
		p.refusals = &found
		p.addEntries(entries)
		if len(entries) == 0 {
			p.addEverything(true)
		}
		p.translate()
		if len(found) > 0 {
			return
		}
		if len(entries) == 0 {
			p = s.newProgram()
			p.addEverything(false)
		}
		found = p.checkEntries(p.finish(), entries)
	})
	if refusal != nil {
		found = append(found, refusal)
	}
	slices.SortStableFunc(found, func(a, b *core.CompileError) int {
		return cmp.Or(cmp.Compare(a.Pos.File, b.Pos.File), a.Pos.Line-b.Pos.Line, a.Pos.Col-b.Pos.Col)
	})
	return slices.CompactFunc(found, func(a, b *core.CompileError) bool { return a.Error() == b.Error() })
}

// checkEntries applies Core's rules for functions that Go calls.
func (p *program) checkEntries(prog *core.Program, entries []string) (found []*core.CompileError) {
	checked, _ := core.Check(prog) // The builder has checked it.
	for _, name := range entries {
		if refusal, ok := errors.AsType[*core.CompileError](checked.CheckEntry(prog.Func(name))); ok {
			found = append(found, p.blameCaller(refusal))
		}
	}
	return found
}
