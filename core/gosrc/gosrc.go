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
)

// The limits on source. Going past one gives a *core.CompileError that wraps a *core.LimitError.
const (
	MaxSourceSize = 16 << 20 // bytes in all the files of a package
	MaxNesting    = 2000     // levels of statements and expressions
	MaxExpansions = 20000    // generic instances, closures and inlined calls in one compilation
	MaxInitSteps  = 1 << 28  // operations that one variable's initializer, or all the init functions, may run
)

// File is one source file of a package. Its name appears in errors and traps.
type File struct {
	Name   string
	Source []byte
}

// Compile compiles the named functions of one file, with all that they reach.
// See CompileFiles.
func Compile(filename string, src []byte, entries ...string) (*core.Program, error) {
	return CompileFiles([]File{{filename, src}}, entries...)
}

// CompileFiles compiles the named functions of a package, with all that they reach.
//
// An entry is a function ("Run"), a method ("VM.Run") or an instance of a generic
// one ("Sum[float64]"), and has that same name in the program. No entries means
// every exported function that is not generic. Any error is a *core.CompileError.
func CompileFiles(files []File, entries ...string) (prog *core.Program, err error) {
	if refusal := attempt(func() {
		s := newSession(files)
		if len(entries) == 0 {
			entries = s.user.exportedFuncs()
		}
		p := s.newProgram()
		p.addEntries(entries)
		prog = p.finish()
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
		s := newSession(files)
		p := s.newProgram()
		p.refusals = &found
		p.addEntries(entries)
		if len(entries) == 0 {
			p.addEverything(true)
		}
		if p.translate(); len(found) > 0 {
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
