// Package errorvalue represents Go's errors in Core.
//
// An error is a number: 0 for nil, and one for each call of errors.New in the
// source. Inside a function Go makes a new error each time the call runs, which
// only comparing two of them could show.
package errorvalue

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/typed"
	"github.com/residua/residua/core/op"
)

// firstForeignError is the least number of an error that came from Go and is none
// of the program's own. Its message and what it wraps are out of reach.
const firstForeignError = 1 << 31

// A Table numbers the errors of one compilation. The zero Table is empty.
type Table struct {
	MadeInFunction bool // some number may stand for several of Go's errors

	sentinels []core.Sentinel // from 1
	sites     map[ast.Expr]uint64
}

// Number returns the number of the error that a call of errors.New makes.
func (tb *Table) Number(site ast.Expr, name, message string) uint64 {
	if tb.sites == nil {
		tb.sites = map[ast.Expr]uint64{}
	}
	if tb.sites[site] == 0 {
		made := core.Sentinel{Name: name, Message: message}
		for n := 2; slices.Contains(tb.sentinels, made); n++ {
			made.Name = fmt.Sprintf("%s#%d", name, n)
		}
		tb.sentinels = append(tb.sentinels, made)
		tb.sites[site] = uint64(len(tb.sentinels))
	}
	return tb.sites[site]
}

// declareNamesakes declares the package-level errors that are not reached but have the
// message of one that is. Callers then know that the message does not identify it.
func (tb *Table) declareNamesakes(root *typed.Scope) {
	reached := map[string]bool{}
	for _, s := range tb.sentinels {
		reached[s.Message] = true
	}
	pkg := root.Fn.Src
	for _, name := range pkg.Types.Scope().Names() {
		if v, ok := pkg.Types.Scope().Lookup(name).(*types.Var); ok && len(reached) > 0 && pkg.Specs[v] != nil {
			declaration, value := root.Initializer(v)
			if message, ok := declaration.ErrorLiteral(value); ok && reached[message] {
				tb.Number(ast.Unparen(value), name, message)
			}
		}
	}
}

func isForeign(f *build.Func, err build.Value) build.Value {
	return f.Ge(err, f.Const(core.Error, firstForeignError))
}

const hintForeign = " it there, or bind it with jit.Error if it is the package's own"

// Is evaluates errors.Is, which for the program's own errors is ==.
func Is(f *build.Func, err, target build.Value) build.Value {
	f.If(f.And(isForeign(f, err), f.And(f.Ne(err, target), f.Truth(target))), func() {
		f.Panic("errors.Is cannot look into an error that came from Go; test" + hintForeign)
	})
	return f.Eq(err, target)
}

// RequireMessage traps unless the Error method of err can be called.
func RequireMessage(f *build.Func, err build.Value) {
	f.If(f.Eq(err, f.Zero(core.Error)), func() { f.Raise(op.NilRef, "") })
	f.If(isForeign(f, err), func() { f.Panic("the message of an error that came from Go cannot be read; read" + hintForeign) })
}

// Messages is the function of one program that gives the message of an error. It is declared on first use.
type Messages struct {
	Table   *Table
	Declare func(name string, results ...*core.Type) *build.Func

	f   *build.Func
	err build.Value
}

// Text returns an error's message, or "<nil>".
func (m *Messages) Text(caller *build.Func, at core.Position, err build.Value) build.Value {
	if m.f == nil {
		m.f = m.Declare("error.Error", core.String)
		m.f.At(at)
		m.err = m.f.Param("err", core.Error)
	}
	return caller.Call(m.f, err)[0]
}

// Finish gives a program its errors, and defines the function.
func (m *Messages) Finish(b *build.Builder, root *typed.Scope) {
	m.Table.declareNamesakes(root)
	clauses := []build.Clause{build.When(0, m.returning("<nil>"))}
	for _, s := range m.Table.sentinels {
		clauses = append(clauses, build.When(int64(b.Sentinel(s.Name, s.Message)), m.returning(s.Message)))
	}
	if f := m.f; f != nil { // A switch, unlike a table, still holds when linking renumbers the errors.
		f.Switch(m.err, clauses...)
		f.If(isForeign(f, m.err), m.returning("<an error from Go>"))
		f.Panic("a linked program cannot read the message of another one's error")
	}
}

func (m *Messages) returning(text string) func() { return func() { m.f.Return(m.f.String(text)) } }
