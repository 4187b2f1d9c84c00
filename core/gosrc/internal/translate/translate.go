// Package translate turns the entries of a Go package, and all that they reach, into a Core program.
//
// It decides which Core functions there are and how each call is made: to a host, to an
// intrinsic, inlined, to an instance, or through a dispatcher. Package stmt fills in the bodies.
// A session is one compilation of a package. It holds what is common to the
// program asked for and to those that compute package-level variables.
package translate

import (
	"cmp"
	"errors"
	"go/ast"
	"go/types"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc/internal/constdata"
	"github.com/residua/residua/core/gosrc/internal/errorvalue"
	"github.com/residua/residua/core/gosrc/internal/function"
	"github.com/residua/residua/core/gosrc/internal/global"
	"github.com/residua/residua/core/gosrc/internal/refusal"
	"github.com/residua/residua/core/gosrc/internal/source"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/typed"
	"github.com/residua/residua/core/gosrc/internal/typemap"
)

type session struct {
	limits  core.Limits
	root    *typed.Scope
	errors  *errorvalue.Table
	data    *constdata.Pool
	globals *global.Variables
	probed  map[*function.Func]bool // whether each compiles
}

func newSession(limits core.Limits, loader source.Loader, mode typemap.Mode) *session {
	s := &session{limits: limits, root: typed.Root(loader, mode), errors: &errorvalue.Table{}, probed: map[*function.Func]bool{}}
	s.data = constdata.NewPool(limits, s.errors)
	s.globals = global.New(limits, loader.Root(), s.data, s)
	return s
}

// Compile translates entries of the loader's root package, or with none its exported functions.
// A program that can do without the heap does, as it is then cheaper to call.
func Compile(limits core.Limits, loader source.Loader, entries []string) (*core.Program, *core.CompileError) {
	prog, err := compile(limits, loader, entries, typemap.HeapFree)
	if err != nil && !isFinal(limits, err) {
		return compile(limits, loader, entries, typemap.Heap)
	}
	return prog, err
}

// isFinal reports whether a translation should not be tried again after a refusal, as it may have been costly.
func isFinal(limits core.Limits, err *core.CompileError) bool {
	_, overLimit := errors.AsType[*core.LimitError](err)
	return overLimit || limits.Err() != nil
}

func compile(limits core.Limits, loader source.Loader, entries []string, mode typemap.Mode) (prog *core.Program, err *core.CompileError) {
	pkg := loader.Root()
	if faults := pkg.Faults(); len(faults) > 0 {
		return nil, faults[0]
	}
	err = refusal.Run(limits, func() {
		if len(entries) == 0 {
			entries = pkg.ExportedFuncs()
		}
		if len(entries) == 0 {
			refusal.Failf(pkg.Position(pkg.Files[0].Name.Pos()), "package %s exports no function: name an entry", pkg.Types.Name())
		}
		s := newSession(limits, loader, mode)
		p := s.newProgram(nil)
		p.addEntries(entries)
		prog = p.finish()
		prog.Bodies = s.root.Funcs.Bodies()
	})
	return prog, err
}

// Check lists in source order what keeps entries from compiling, or with none any function that is not generic.
func Check(limits core.Limits, loader source.Loader, entries []string) []*core.CompileError {
	found := check(limits, loader, entries, typemap.HeapFree)
	if len(found) > 0 && !isFinal(limits, found[0]) {
		return check(limits, loader, entries, typemap.Heap)
	}
	return found
}

func check(limits core.Limits, loader source.Loader, entries []string, mode typemap.Mode) []*core.CompileError {
	list := &refusal.List{Found: loader.Root().Faults()}
	err := refusal.Run(limits, func() {
		s := newSession(limits, loader, mode)
		p := s.newProgram(list)
		p.addEntries(entries)
		if len(entries) == 0 {
			p.addEverything(true)
		}
		p.translate()
		if list.Any() {
			return
		}
		if len(entries) == 0 {
			p = s.newProgram(nil)
			p.addEverything(mode != typemap.HeapFree)
		}
		list.Found = p.checkEntries(p.finish(), entries)
	})
	if err != nil {
		list.Found = append(list.Found, err)
	}
	slices.SortStableFunc(list.Found, func(a, b *core.CompileError) int {
		return cmp.Or(cmp.Compare(a.Pos.File, b.Pos.File), a.Pos.Line-b.Pos.Line, a.Pos.Col-b.Pos.Col)
	})
	return slices.CompactFunc(list.Found, func(a, b *core.CompileError) bool { return a.Error() == b.Error() })
}

// checkEntries applies Core's rules for functions that Go calls.
func (p *program) checkEntries(prog *core.Program, entries []string) (found []*core.CompileError) {
	checked, _ := core.Check(prog) // The builder has checked it.
	for _, name := range entries {
		if err, ok := errors.AsType[*core.CompileError](checked.CheckEntry(prog.Func(name))); ok {
			found = append(found, p.blameCaller(err))
		}
	}
	return found
}

// addEntries declares the entries, each under exactly the name given.
func (p *program) addEntries(entries []string) {
	var wrapped []func()
	for _, name := range entries {
		p.names[name]++
		if p.names[name] > 1 {
			continue
		}
		p.tables.Refusals.Try(func() {
			fn := findEntry(p.root.Funcs, name)
			sc := p.root.Enter(fn, core.Position{})
			p.noteBoundary(fn.ParamTypes(), fn.ResultTypes())
			small, crosses := false, false
			p.tables.Refusals.Try(func() { small, crosses = sc.RequireBoundary("an entry"), true })
			if !crosses {
				p.add(fn) // Its body may have more to list.
			} else if small && len(p.instances[fn]) == 0 {
				p.declare(name, fn, make([]function.Closure, len(fn.Params)), sc.Position(fn.Node.Pos()))
			} else {
				wrapped = append(wrapped, func() { p.wrap(sc, name) })
			}
		})
	}
	for _, wrap := range wrapped {
		p.tables.Refusals.Try(wrap)
	}
}

// addEverything declares every function and method that is neither generic nor
// only part of initialization. Those that are always inlined may be valid only inside their callers.
func (p *program) addEverything(inlinedToo bool) {
	pkg, uses := p.root.Fn.Src, p.root.Usage
	for _, file := range pkg.Files {
		for _, decl := range file.Decls {
			decl, ok := decl.(*ast.FuncDecl)
			if !ok || pkg.IsHost(decl) || p.session.globals.OnlyInitRuns(decl.Pos()) {
				continue
			}
			obj, ok := pkg.Info.Defs[decl.Name].(*types.Func)
			if ok && !syntax.IsGeneric(obj) && (inlinedToo || !uses.MustInline(uses.Survey(pkg, decl), obj.Signature())) {
				p.tables.Refusals.Try(func() { p.add(p.root.Funcs.Declared(obj, nil)) })
			}
		}
	}
}

func findEntry(funcs *function.Table, name string) *function.Func {
	pkg := funcs.Root
	at := core.Position{File: pkg.Position(pkg.Files[0].Pos()).File}
	obj, args := pkg.LookUp(name)
	switch {
	case obj == nil:
		refusal.Failf(at, "there is no function %s; package %s has %s", name, pkg.Types.Name(), pkg.FuncNames())
	case syntax.IsGeneric(obj.Origin()) && len(args) == 0:
		refusal.Failf(pkg.Position(obj.Pos()), "%s is generic: give the entry its type arguments, as in Sum[int] or Stack[int].Push", name)
	case pkg.IsHost(pkg.Funcs[obj.Origin()]):
		refusal.Failf(pkg.Position(obj.Pos()), "%s is a host function, so it cannot be an entry", name)
	}
	return funcs.Declared(obj, args)
}
