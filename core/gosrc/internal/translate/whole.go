package translate

import (
	"cmp"
	"errors"
	"go/ast"
	"go/types"
	"math"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc/internal/function"
	"github.com/residua/residua/core/gosrc/internal/golink"
	"github.com/residua/residua/core/gosrc/internal/refusal"
	"github.com/residua/residua/core/gosrc/internal/source"
	"github.com/residua/residua/core/gosrc/internal/typemap"
	"github.com/residua/residua/core/support/library"
)

// A Note says why a function is called in Go.
type Note struct {
	Func   string
	Pos    core.Position // of what could not be translated, or else of a call
	Reason string
}

// A Refusal is a statement of an entry that cannot be translated.
type Refusal struct {
	Stmt ast.Stmt // the innermost one, or nil if the fault is in the entry's signature
	Err  *core.CompileError
}

// Reason says why the statement is left to Go.
func (r Refusal) Reason() string { return refusal.Reason(r.Err) }

// A Linked is a whole program. Either Refused or all the rest is set.
type Linked struct {
	Program *core.Program
	Index   library.Index
	golink.Links
	Called  []Note
	Refused []Refusal
}

// Choices says which functions not to translate as they stand. Either may be nil.
type Choices struct {
	// Call picks functions that are to be called in Go, even if they can be translated.
	Call func(*types.Func) bool
	// Twin names the function of the root package that traces follow in place of one of those, or returns "". It takes any receiver first.
	Twin func(*types.Func) string
}

// A wholeProgram is translated in rounds. A builder cannot take code back, so a round in which some
// function turns out to be beyond translation is thrown away. In the next one that function is called
// in Go, which may put its callers beyond translation if generated code cannot name it.
//
// Such a function still gets a partial body, in which the statements at fault trap. Only traces follow
// it, and one that comes to a trap leaves its iteration to Go. So a defer on a rare path costs nothing on the others.
type wholeProgram struct {
	loader   source.Loader
	packages []*source.Package // those whose source may be translated
	Choices
	funcValues []*funcValue
	failed     map[ast.Node]*core.CompileError // by the function's syntax
	omitted    map[ast.Stmt]string             // from partial bodies
	bodiless   map[ast.Node]bool               // the functions that do not even have one of those

	// The rest is of the round at hand. Core functions are known by their names.
	entries map[*function.Func]bool
	again   bool
	values  map[library.FuncValue]string
	methods map[[2]string]string // by the names of a concrete type and a method
	bodies  map[int]string       // the partial bodies of hosts
}

// Whole translates entries of the loader's root package, with all that they reach in the given packages.
func Whole(loader source.Loader, packages []*source.Package, entries []string, choices Choices, qualifier types.Qualifier) (result *Linked, err *core.CompileError) {
	w := &wholeProgram{
		loader: loader, packages: packages, Choices: choices,
		failed: map[ast.Node]*core.CompileError{}, omitted: map[ast.Stmt]string{}, bodiless: map[ast.Node]bool{},
	}
	err = refusal.Run(core.Limits{}, func() {
		w.funcValues = findFuncValues(packages)
		for result == nil {
			result = w.round(entries, qualifier)
		}
	})
	return result, err
}

// whyCalled returns nil if fn is to be translated.
func (w *wholeProgram) whyCalled(fn *function.Func) *core.CompileError {
	switch {
	case w.entries[fn]:
		return nil
	case fn.Host || fn.Body == nil:
		return &core.CompileError{Msg: "its source is not given, or is not Go"}
	case fn.Obj != nil && w.Call != nil && w.Call(fn.Obj):
		return &core.CompileError{Msg: "it was asked to stay in Go"}
	}
	return w.failed[fn.Node]
}

// isTraced reports whether fn has a body that traces can follow, whole or partial.
func (w *wholeProgram) isTraced(fn *function.Func) bool {
	reason := w.whyCalled(fn)
	return reason == nil || reason == w.failed[fn.Node] && !w.bodiless[fn.Node]
}

// makePartial has a function called in Go from now on, and reports whether it can be.
func (w *wholeProgram) makePartial(fn *function.Func, reason *core.CompileError) bool {
	if w.entries[fn] || fn.Src.Library {
		return false
	}
	if w.failed[fn.Node] == nil {
		w.failed[fn.Node], w.again = reason, true
	}
	return true
}

// traced returns the function whose body traces follow for fn, or nil.
func (w *wholeProgram) traced(funcs *function.Table, fn *function.Func) *function.Func {
	if fn.Obj != nil && w.Twin != nil && w.Twin(fn.Obj) != "" {
		fn = findEntry(funcs, w.Twin(fn.Obj))
	}
	if !w.isTraced(fn) {
		return nil
	}
	return fn
}

// translate builds the body of a function that is no entry, and notes the statements that a partial one must omit.
func (w *wholeProgram) translate(p *program, in *instance) {
	list := &refusal.List{}
	p.tables.Refusals = list
	w.try(p, in.fn, func() {
		p.translateBody(in)
		for i, err := range list.Found {
			s := list.Stmts[i]
			if s == nil || in.fn.Src.Library {
				refusal.Raise(err)
			}
			w.omitted[s] = omittedMessage(err)
			w.failed[in.fn.Node], w.again = cmp.Or(w.failed[in.fn.Node], err), true
		}
	})
	p.tables.Refusals = nil
}

func omittedMessage(err *core.CompileError) string {
	if unsupported, ok := errors.AsType[*refusal.UnsupportedError](err); ok {
		return library.Omitted + " (" + unsupported.Construct + ")"
	}
	return library.Omitted
}

// try runs work, and if that fails, asks for another round in which fn is called.
func (w *wholeProgram) try(p *program, fn *function.Func, work func()) {
	if p.b.Err() != nil {
		return
	}
	err := refusal.Attempt(work)
	if broken, ok := errors.AsType[*core.CompileError](p.b.Err()); ok && err == nil {
		err = broken
	}
	if err != nil {
		w.fail(fn, err)
	}
}

func (w *wholeProgram) fail(fn *function.Func, err *core.CompileError) {
	if w.entries[fn] || fn.Src.Library || w.bodiless[fn.Node] && !w.again {
		refusal.Raise(err)
	}
	w.failed[fn.Node], w.bodiless[fn.Node], w.again = cmp.Or(w.failed[fn.Node], err), true, true
}

// round returns nil if another is needed.
func (w *wholeProgram) round(entries []string, qualifier types.Qualifier) *Linked {
	w.entries, w.again = map[*function.Func]bool{}, false
	w.values, w.methods, w.bodies = map[library.FuncValue]string{}, map[[2]string]string{}, map[int]string{}
	p := newSession(core.Limits{Size: math.MaxInt32}, w.loader, typemap.Linked).newProgram(nil)
	l := &linked{p: p, links: golink.New(p.b, w.loader.Root().Types), whole: w, targets: newTargets(p.root.Types.Name), reported: map[*function.Func]bool{}}
	l.targets.values = w.funcValues
	for _, pkg := range w.packages {
		l.targets.addPackage(pkg.Types)
	}
	p.link = l
	p.b.LetScratchEscape()
	list := &refusal.List{}
	for _, name := range entries {
		w.entries[findEntry(p.root.Funcs, name)] = true
	}
	p.tables.Refusals, p.tables.Omitted = list, w.omitted
	p.addEntries(entries)
	p.translateEach(func(in *instance) {
		if !w.entries[in.fn] {
			w.translate(p, in)
			return
		}
		p.tables.Refusals = list
		w.try(p, in.fn, func() { p.translateBody(in) })
	})
	switch {
	case w.again:
		return nil
	case list.Any():
		result := &Linked{}
		for i, err := range list.Found {
			result.Refused = append(result.Refused, Refusal{list.Stmts[i], err})
		}
		return result
	}
	prog, err := p.b.Program()
	if err, ok := errors.AsType[*core.CompileError](err); ok {
		for _, in := range p.all {
			if in.fn.Name == err.Pos.Func {
				w.fail(in.fn, err)
				return nil
			}
		}
		refusal.Raise(err)
	}
	return &Linked{Program: prog, Index: w.index(prog, l, entries), Links: l.links.Links(qualifier), Called: l.called}
}

func (w *wholeProgram) index(prog *core.Program, l *linked, entries []string) library.Index {
	numbers := map[string]int{}
	for i, f := range prog.Funcs {
		numbers[f.Name] = i
	}
	index := library.Index{Methods: map[string]map[string]int{}, Bodies: map[int]int{}, Roles: l.links.Roles, ConstExterns: l.links.ConstExterns}
	index.Entries = map[string]int{}
	for _, name := range entries {
		index.Entries[name] = numbers[name]
	}
	for host, name := range w.bodies {
		index.Bodies[host] = numbers[name]
	}
	for key, name := range w.methods {
		if index.Methods[key[0]] == nil {
			index.Methods[key[0]] = map[string]int{}
		}
		index.Methods[key[0]][key[1]] = numbers[name]
	}
	for value, name := range w.values {
		value.Func = numbers[name]
		index.Values = append(index.Values, value)
	}
	slices.SortFunc(index.Values, func(a, b library.FuncValue) int {
		return cmp.Or(a.Func-b.Func, cmp.Compare(a.Symbol, b.Symbol), cmp.Compare(a.Instance, b.Instance))
	})
	consts := map[types.Object]bool{}
	for _, pkg := range w.packages {
		for name := range pkg.Directives.Consts {
			consts[pkg.Info.Defs[name]] = true
		}
	}
	index.ConstFields = l.p.root.Types.ConstFields(func(field *types.Var) bool { return consts[field.Origin()] })
	return index
}
