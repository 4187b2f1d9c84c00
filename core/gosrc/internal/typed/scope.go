// Package typed reads type-checked syntax on behalf of one instance of a function: it
// gives concrete types, constants and callees, or refuses where there are none. It emits no code.
// A Scope is one reading of a function.
package typed

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"iter"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc/internal/function"
	"github.com/residua/residua/core/gosrc/internal/refusal"
	"github.com/residua/residua/core/gosrc/internal/source"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/typemap"
	"github.com/residua/residua/core/gosrc/internal/usage"
)

type Scope struct {
	Fn       *function.Func
	Info     *types.Info
	Pos      token.Pos     // of the construct at hand
	CalledAt core.Position // the user's call that led to the function

	// These are common to all the scopes of a compilation.
	Funcs *function.Table
	Types *typemap.Map
	Usage *usage.Analysis

	locals   map[*types.Var]bool // those whose declarations were accepted
	literals int                 // how many function literals it has had
}

// Root returns the scope of a loader's root package, from which those of functions are entered.
func Root(loader source.Loader, mode typemap.Mode) *Scope {
	root := loader.Root()
	shared := &Scope{Funcs: function.NewTable(loader), Types: typemap.New(mode, root.Types), Usage: usage.New(root)}
	return shared.Enter(&function.Func{Src: root, Node: root.Files[0]}, core.Position{})
}

// Enter returns a new scope for a function.
func (sc *Scope) Enter(fn *function.Func, calledAt core.Position) *Scope {
	return &Scope{
		Fn: fn, Info: fn.Src.Info, Pos: fn.Node.Pos(), CalledAt: calledAt,
		Funcs: sc.Funcs, Types: sc.Types, Usage: sc.Usage, locals: map[*types.Var]bool{},
	}
}

// Initializer returns a scope for a package-level variable's declaration, and the expression that gives it its value, if any.
func (sc *Scope) Initializer(v *types.Var) (*Scope, ast.Expr) {
	src := sc.Funcs.SourceOf(v)
	spec := src.Specs[v].(*ast.ValueSpec)
	declaration := sc.Enter(&function.Func{Src: src, Name: v.Name(), Decl: spec, Node: spec}, sc.Here())
	if len(spec.Values) == 0 {
		return declaration, nil
	}
	return declaration, spec.Values[min(slices.Index(spec.Names, src.Name(v)), len(spec.Values)-1)]
}

// Accept records that a local variable's declaration has been translated.
func (sc *Scope) Accept(v *types.Var) { sc.locals[v] = true }

// Position returns a position within the function.
func (sc *Scope) Position(pos token.Pos) core.Position {
	at := sc.Fn.Src.Position(pos)
	at.Func = sc.Fn.Name
	return at
}

// Blame returns the place to report for pos: inside the library, the user's call.
func (sc *Scope) Blame(pos token.Pos) core.Position {
	if sc.Fn.Src.Library {
		return sc.CalledAt
	}
	return sc.Position(pos)
}

// Here returns the place to report for the construct at hand.
func (sc *Scope) Here() core.Position { return sc.Blame(sc.Pos) }

// TypeOf returns the concrete type of an expression.
func (sc *Scope) TypeOf(e ast.Expr) types.Type {
	t := sc.Info.TypeOf(e)
	if t == nil || t.Underlying() == types.Typ[types.Invalid] {
		sc.RefuseUntyped(e)
	}
	if syntax.IsBasic(t, types.IsUntyped) && syntax.IsBasic(t, types.IsNumeric) && t != types.Typ[types.UntypedRune] {
		return sc.countType(e)
	}
	return sc.Fn.Env.Subst(t)
}

// countType returns the type of a number that the type checker leaves untyped, as it does
// in a shift count such as 1<<k>>k. gc makes each constant in it a uint, or an int if it is negative.
func (sc *Scope) countType(e ast.Expr) types.Type {
	v := sc.Info.Types[e].Value
	if v != nil && constant.Sign(v) < 0 {
		return types.Typ[types.Int]
	}
	if v == nil {
		switch e := e.(type) {
		case *ast.ParenExpr:
			return sc.countType(e.X)
		case *ast.UnaryExpr:
			return sc.countType(e.X)
		case *ast.BinaryExpr:
			return sc.countType(e.X)
		}
	}
	return types.Typ[types.Uint]
}

// CoreType refuses a type that has no Core type, at the construct at hand.
func (sc *Scope) CoreType(t types.Type) *core.Type {
	result, err := sc.Types.Of(t)
	if err != nil {
		refusal.Fail(sc.Blame(sc.Pos), err)
	}
	return result
}

// CoreTypes is CoreType for a list.
func (sc *Scope) CoreTypes(list []types.Type) []*core.Type {
	mapped := make([]*core.Type, len(list))
	for i, t := range list {
		mapped[i] = sc.CoreType(t)
	}
	return mapped
}

// PassedType returns the type of the Core parameter that passes a t.
func (sc *Scope) PassedType(t types.Type) *core.Type {
	if result := sc.CoreType(t); !typemap.IsLarge(result) {
		return result
	}
	return core.RefTo(sc.CoreType(t))
}

// EnvTypes returns the types of the values that travel with a closure.
func (sc *Scope) EnvTypes(code function.Closure) (list []*core.Type) {
	if code.Bound != nil {
		return []*core.Type{sc.PassedType(code.Bound)}
	}
	for _, captured := range code.Fn.Captures {
		list = append(list, captured.Types...)
	}
	return list
}

// MemberType returns the type of a field or element, refusing one that is opaque.
func (sc *Scope) MemberType(outer types.Type, i int) types.Type {
	t := syntax.Member(outer, i)
	if sc.Types.IsOpaque(sc.CoreType(outer).Field(i).Type) {
		sc.CoreType(t)
		sc.Refuse(sc.Pos, "a field of type "+sc.Funcs.TypeName(t), "it holds an array of the struct that it is in; use a slice")
	}
	return t
}

// ConstantType refuses a constant that is not valid.
func (sc *Scope) ConstantType(e ast.Expr, t types.Type, v constant.Value) *core.Type {
	if v.Kind() == constant.Unknown || t.Underlying() == types.Typ[types.Invalid] {
		sc.RefuseUntyped(e)
	}
	return sc.CoreType(t)
}

// ConstantInt returns the value of an integer constant, if e is one.
func (sc *Scope) ConstantInt(e ast.Expr) (int64, bool) {
	if v := sc.Info.Types[e].Value; v != nil && constant.ToInt(v).Kind() == constant.Int {
		return constant.Int64Val(constant.ToInt(v))
	}
	return 0, false
}

// ConstantString returns the value of a string constant, if e is one.
func (sc *Scope) ConstantString(e ast.Expr) (string, bool) {
	if v := sc.Info.Types[e].Value; v != nil && v.Kind() == constant.String {
		return constant.StringVal(v), true
	}
	return "", false
}

// Elements yields a composite literal's elements with the member that each sets.
func (sc *Scope) Elements(e *ast.CompositeLit, t types.Type) iter.Seq2[int, ast.Expr] {
	return func(yield func(int, ast.Expr) bool) {
		fields, isStruct := t.Underlying().(*types.Struct)
		i := 0
		for _, element := range e.Elts {
			if pair, ok := element.(*ast.KeyValueExpr); ok {
				element = pair.Value
				if isStruct {
					i = sc.fieldIndex(fields, pair.Key)
				} else if n, ok := sc.ConstantInt(pair.Key); ok {
					i = int(n)
				} else {
					sc.RefuseUntyped(pair.Key)
				}
			}
			if isStruct && i >= fields.NumFields() {
				sc.Refuse(element.Pos(), "a literal with more values than fields", "remove those that are left over")
			}
			if !yield(i, element) {
				return
			}
			i++
		}
	}
}

// fieldIndex returns the field that a key names. The type checker does not report a
// wrong key if the struct has a field of an unseen type.
func (sc *Scope) fieldIndex(fields *types.Struct, key ast.Expr) int {
	name := types.ExprString(key)
	for i := range fields.NumFields() {
		if fields.Field(i).Name() == name {
			return i
		}
	}
	refusal.Failf(sc.Blame(key.Pos()), "unknown field %s in struct literal", name)
	return 0
}

// BackingArray returns the type of the array behind a slice literal.
func (sc *Scope) BackingArray(e *ast.CompositeLit, t types.Type) types.Type {
	length := 0
	for i := range sc.Elements(e, t) {
		length = max(length, i+1)
	}
	return types.NewArray(syntax.Elem(t), int64(length))
}

// WithoutBytesConversion returns s for []byte(s), which ranging, len and copy may use in its place.
func (sc *Scope) WithoutBytesConversion(e ast.Expr) (ast.Expr, bool) {
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok && sc.Info.Types[call.Fun].IsType() {
		if syntax.IsBytes(sc.TypeOf(call)) && syntax.IsBasic(sc.TypeOf(call.Args[0]), types.IsString) {
			return call.Args[0], true
		}
	}
	return e, false
}

// Terms returns the strings that e concatenates at run time, or e alone.
func (sc *Scope) Terms(e ast.Expr) []ast.Expr {
	sum, ok := ast.Unparen(e).(*ast.BinaryExpr)
	if !ok || sum.Op != token.ADD || sc.Info.Types[sum].Value != nil || !syntax.IsBasic(sc.TypeOf(e), types.IsString) {
		return []ast.Expr{ast.Unparen(e)}
	}
	return append(sc.Terms(sum.X), sc.Terms(sum.Y)...)
}
