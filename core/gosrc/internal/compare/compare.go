// Package compare translates Go's comparison operators, for operands of every type.
// A Log holds the comparisons of one program whose results rest on identity. Core cannot
// keep two kinds of identity as Go does, and each is harmless unless it is compared.
package compare

import (
	"go/token"
	"go/types"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/constdata"
	"github.com/residua/residua/core/gosrc/internal/errorvalue"
	"github.com/residua/residua/core/gosrc/internal/heapop"
	"github.com/residua/residua/core/gosrc/internal/operand"
	"github.com/residua/residua/core/gosrc/internal/refusal"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/typed"
	"github.com/residua/residua/core/gosrc/internal/typemap"
	"github.com/residua/residua/core/op"
)

type Log struct {
	errors   core.Position // where errors are compared, if they are
	pointers []pointerComparison
}

type pointerComparison struct {
	at   core.Position
	elem *core.Type
}

// RequireIdentities refuses a program that could tell the identity of an error or a pointer from Go's.
func (l *Log) RequireIdentities(errors *errorvalue.Table, data *constdata.Pool) {
	if errors.MadeInFunction && l.errors.Line > 0 {
		refusal.Fail(l.errors, refusal.Unsupported("comparing two errors where one may have been made inside a function",
			"compare with nil or a package-level error, or declare every error at package level"))
	}
	for _, comparison := range l.pointers {
		if !data.KeepsAddresses(comparison.elem) {
			refusal.Fail(comparison.at, refusal.Unsupported("comparing pointers that may point into a computed package-level variable",
				"compare indexes, or write the variable as a literal"))
		}
	}
}

// A Comparer emits the comparisons of one function.
type Comparer struct {
	scope *typed.Scope
	f     *build.Func
	emit  *operand.Emitter
	log   *Log
}

// New returns a comparer that notes in log what rests on identity.
func New(emit *operand.Emitter, log *Log) *Comparer {
	return &Comparer{emit.Scope, emit.Func, emit, log}
}

// NoteErrors records that the construct at hand compares errors of which neither is nil or package-level.
func (c *Comparer) NoteErrors() { c.log.errors = c.scope.Here() }

var operators = map[token.Token]op.Op{
	token.EQL: op.Eq, token.NEQ: op.Ne, token.LSS: op.Lt, token.LEQ: op.Le, token.GTR: op.Gt, token.GEQ: op.Ge,
}

// Compare applies a comparison operator to operands that have been read.
func (c *Comparer) Compare(operator token.Token, x, y operand.Operand) build.Value {
	if syntax.IsNil(x.Type) {
		x, y = y, x
	}
	switch {
	case !syntax.IsNil(y.Type) && !types.IsInterface(y.Type) && syntax.IsBasic(x.Type, types.IsInteger|types.IsFloat|types.IsBoolean):
		return c.f.Op(operators[operator], c.emit.Load(x), c.emit.Load(c.emit.Assignable(y, x.Type)))
	case operator == token.EQL:
		return c.equal(x, y)
	case operator == token.NEQ:
		return c.f.Not(c.equal(x, y))
	}
	return c.f.Op(operators[operator], c.f.Compare(c.emit.Load(x), c.emit.Load(y)), c.f.Int(0))
}

func (c *Comparer) equal(x, y operand.Operand) build.Value {
	if syntax.IsNil(y.Type) {
		return c.equalsNil(x)
	}
	if types.IsInterface(y.Type) && types.AssignableTo(x.Type, y.Type) {
		x, y = y, x
	}
	if c.scope.CoreType(x.Type).Kind() == op.Interface && !types.IsInterface(y.Type) {
		held := types.Default(y.Type)
		return c.f.AndThen(heapop.Holds(c.emit, x, held), func() build.Value { return c.equal(heapop.Held(c.emit, x, held), y) })
	}
	y = c.emit.Assignable(y, x.Type)
	t := c.scope.CoreType(x.Type)
	switch {
	case t.Kind().IsScalar():
		return c.f.Eq(c.emit.Load(x), c.emit.Load(y))
	case t.Kind() == op.String:
		return c.f.Equal(c.emit.Load(x), c.emit.Load(y))
	case t.Kind() == op.Interface:
		return c.emit.Runtime.Equal(c.emit, x, y)
	case t.Kind() == op.Opaque:
		return c.f.Same(c.emit.Load(x), c.emit.Load(y))
	case t.Kind() == op.Ref && t.Elem().Size() == 0:
		c.scope.Refuse(c.scope.Pos, "comparing pointers to values of size zero", "Go leaves the result open; give the type a field")
	case t.Kind() == op.Ref:
		c.log.pointers = append(c.log.pointers, pointerComparison{c.scope.Blame(c.scope.Pos), t.Elem()})
		return c.f.Same(c.emit.Load(x), c.emit.Load(y))
	case t.Kind() == op.Tuple:
		a, b := Parts(c.f, c.emit.Load(x))
		p, q := Parts(c.f, c.emit.Load(y))
		return c.f.And(c.f.Eq(a, p), c.f.Eq(b, q))
	case t.Kind() == op.Array && typemap.IsLarge(t):
		return c.equalArrays(t, x, y)
	}
	all := c.f.Bool(true)
	for i := range t.NumFields() {
		member := func() build.Value { return c.equalMembers(c.emit.Member(x, i), c.emit.Member(y, i)) }
		switch field := t.Field(i); {
		case field.Name == "_":
		case field.Type.HasPointers() && c.scope.Types.Mode != typemap.HeapFree: // Comparing interfaces may panic.
			all = c.f.AndThen(all, member)
		default:
			all = c.f.And(all, member())
		}
	}
	return all
}

// Parts returns the real and imaginary parts of a complex number, which is a tuple of the two.
func Parts(f *build.Func, z build.Value) (re, im build.Value) {
	return f.Extract(z, 0), f.Extract(z, 1)
}

func (c *Comparer) equalMembers(x, y operand.Operand) build.Value {
	if syntax.IsError(x.Type) {
		c.NoteErrors()
	}
	return c.equal(c.emit.Read(x), c.emit.Read(y))
}

func (c *Comparer) equalsNil(x operand.Operand) build.Value {
	switch t := c.scope.CoreType(x.Type); {
	case x.Mode == operand.KnownFunc:
		return c.f.Bool(false)
	case t.Kind() == op.Record: // A function, whose number comes first.
		return c.f.Eq(c.f.Extract(c.emit.Load(x), 0), c.f.Zero(core.U64))
	case t.Kind().IsNilable():
		return c.f.IsNil(c.emit.Load(x))
	default:
		return c.f.Eq(c.emit.Load(x), c.f.Zero(t))
	}
}

func (c *Comparer) equalArrays(t *core.Type, x, y operand.Operand) build.Value {
	x, y = operand.At(x.Type, c.emit.Address(x)), operand.At(y.Type, c.emit.Address(y))
	if t.Elem().Kind() == op.U8 {
		return c.f.Equal(c.f.View(core.String, x.Value), c.f.View(core.String, y.Value))
	}
	f := c.f
	next, end := f.Var("", f.Int(0)), f.Int(int64(t.NumFields()))
	header, body, step, done := f.NewBlock(), f.NewBlock(), f.NewBlock(), f.NewBlock()
	f.Start(header)
	i := f.Get(next)
	f.Branch(f.Lt(i, end), body, done)
	f.Start(body)
	f.Branch(c.equalMembers(c.emit.Element(x, i), c.emit.Element(y, i)), step, done)
	f.Start(step)
	f.Set(next, f.Add(i, f.Int(1)))
	f.Goto(header)
	f.Start(done)
	return f.Eq(i, end)
}
