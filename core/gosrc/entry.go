package gosrc

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/syntax"
)

// addEntries declares the entries, each under exactly the name given.
func (p *program) addEntries(entries []string) {
	var wrapped []func()
	for _, name := range entries {
		p.names[name]++
		if p.names[name] > 1 {
			continue
		}
		p.try(func() {
			fn := p.findEntry(name)
			c := p.newFrame(fn, nil, core.Position{})
			if c.requireBoundary("an entry") && len(p.instances[fn]) == 0 {
				p.declare(name, fn, make([]closure, len(fn.params)), c.position(fn.node.Pos()))
			} else {
				wrapped = append(wrapped, func() { c.wrapEntry(name) })
			}
		})
	}
	for _, wrap := range wrapped {
		p.try(wrap)
	}
}

// defaultEntries returns the entries to compile when the caller names none.
func (s *session) defaultEntries() []string {
	names := s.user.ExportedFuncs()
	if len(names) == 0 {
		failf(s.user.Position(s.user.Files[0].Name.Pos()), "package %s exports no function: name an entry", s.user.Types.Name())
	}
	return names
}

// addEverything declares every function and method that is neither generic nor
// only part of initialization. Those that are always inlined may be valid only inside their callers.
func (p *program) addEverything(inlinedToo bool) {
	for _, file := range p.user.Files {
		for _, decl := range file.Decls {
			decl, ok := decl.(*ast.FuncDecl)
			if !ok || p.user.IsHost(decl) || p.analysis().InInit(decl.Pos()) {
				continue
			}
			obj, ok := p.user.Info.Defs[decl.Name].(*types.Func)
			if ok && !syntax.IsGeneric(obj) && (inlinedToo || !p.usage.MustInline(p.usage.Survey(p.user, decl), obj.Signature())) {
				fn := p.declared(obj, nil)
				p.try(func() { p.instanceOf(fn, make([]closure, len(fn.params)), p.user.Position(decl.Pos())) })
			}
		}
	}
}

func (s *session) findEntry(name string) *function {
	at := core.Position{File: s.user.Position(s.user.Files[0].Pos()).File}
	obj, args := s.user.LookUp(name)
	switch {
	case obj == nil:
		failf(at, "there is no function %s; package %s has %s", name, s.user.Types.Name(), s.user.FuncNames())
	case syntax.IsGeneric(obj.Origin()) && len(args) == 0:
		failf(s.user.Position(obj.Pos()), "%s is generic: give the entry its type arguments, as in Sum[int] or Stack[int].Push", name)
	case s.user.IsHost(s.user.Funcs[obj.Origin()]):
		failf(s.user.Position(obj.Pos()), "%s is a host function, so it cannot be an entry", name)
	}
	return s.declared(obj, args)
}

// requireBoundary refuses a function that Go calls, or that calls Go, if a value
// that crosses would lose its meaning. It reports whether all of them are small.
func (c *frame) requireBoundary(what string) (small bool) {
	c.requireSignature()
	small = true
	for _, v := range slices.AppendSeq(slices.Clone(c.fn.params), c.fn.sig.Results().Variables()) {
		t := c.fn.env.subst(v.Type())
		if inner := findLocalType(t, map[types.Type]bool{}); inner != nil && !isError(t) {
			hint := "return errors as results of their own"
			if !isError(inner) {
				hint = "mark the function to call with //residua:host, or pass a number to switch on"
			}
			c.refuse(v.Pos(), "a "+c.typeName(inner)+" in a parameter or result of "+what, hint)
		}
		if c.coreType(t).NumLanes() > core.MaxLanes {
			c.refuse(v.Pos(), "passing a value as large as "+c.typeName(t)+" to or from "+what, "pass a pointer to it")
		}
		small = small && !isLarge(c.coreType(t))
	}
	return small
}

// findLocalType returns a type within t whose values mean something only inside
// the program, as they are numbers there: a function or an error.
func findLocalType(t types.Type, seen map[types.Type]bool) types.Type {
	if seen[t] {
		return nil
	}
	seen[t] = true
	switch u := t.Underlying().(type) {
	case *types.Pointer, *types.Slice, *types.Array:
		return findLocalType(elemOf(u), seen)
	case *types.Struct:
		for f := range u.Fields() {
			if inner := findLocalType(f.Type(), seen); inner != nil {
				return inner
			}
		}
	}
	if isError(t) || is[*types.Signature](t) {
		return t
	}
	return nil
}

// wrapEntry defines an entry that takes and returns everything by value, and calls the function.
func (c *frame) wrapEntry(name string) {
	fn := c.fn
	results := make([]*core.Type, fn.sig.Results().Len())
	for i := range results {
		results[i] = c.coreType(fn.resultType(i))
	}
	c.f = c.b.Func(name, results...)
	c.f.NameResults(fn.resultNames()...)
	c.at(fn.node.Pos())
	args := make([]operand, len(fn.params))
	for i, v := range fn.params {
		args[i] = value(fn.paramType(i), c.f.Param(v.Name(), c.coreType(fn.paramType(i))))
	}
	var values []build.Value
	for _, result := range c.callInstance(closure{fn: fn}, nil, args) {
		values = append(values, c.load(result))
	}
	c.f.Return(values...)
}

// bodies returns the names of the package's functions whose bodies the compilation has used.
func (s *session) bodies() (names []string) {
	for _, decl := range s.user.Funcs {
		for _, fn := range s.functions[decl] {
			if !fn.host {
				generic, _, _ := strings.Cut(fn.name, "[")
				names = append(names, fn.name)
				if decl.Recv == nil {
					names = append(names, generic)
				}
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
