package expr

import (
	"go/ast"
	"go/types"
	"strings"

	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/operand"
	"github.com/residua/residua/core/gosrc/internal/panicmsg"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/typed"
)

// A formatter makes the string of a call of fmt.Sprintf or Errorf whose format is constant, by one concatenation.
type formatter struct {
	exprs   *Translator
	scope   *typed.Scope
	emit    *operand.Emitter
	parts   []build.Value
	wrapped []operand.Operand // the errors that %w is given
}

const hintFormat = "outside a panic, use %v, %s, %d, %x, %c, %t or %w without flags, on integers, bools, strings and errors"

// format runs both passes over a call of fmt.Sprintf or, with makesError set, fmt.Errorf.
func (tr *Translator) format(e *ast.CallExpr, name string, makesError bool) operand.Operand {
	tr.scope.Pos = e.Pos()
	tr.scope.RequireHeap(name)
	rest, ok := tr.scope.ConstantString(e.Args[0])
	if !ok || e.Ellipsis.IsValid() {
		tr.scope.Refuse(e.Pos(), name+" with a format that is not constant, or a slice of arguments", "write them out in the call")
	}
	tr.order.HoistAll(e.Args[1:])
	args := tr.order.Operands(e.Args[1:])
	tr.emit.At(e.Lparen)
	fm := &formatter{exprs: tr, scope: tr.scope, emit: tr.emit, parts: []build.Value{tr.f.String("")}}
	for rest != "" {
		var before, verb string
		before, verb, rest = panicmsg.CutVerb(rest)
		fm.parts = append(fm.parts, tr.f.String(before))
		switch {
		case verb == "" && !strings.Contains(before, "%"):
		case verb == "%%":
			fm.parts = append(fm.parts, tr.f.String("%"))
		case len(verb) != 2 || len(args) == 0 || verb == "%w" && (!makesError || fm.wrapped != nil):
			tr.scope.Refuse(e.Args[0].Pos(), "this format", hintFormat+", each with an argument")
		default:
			fm.parts, args = append(fm.parts, fm.text(args[0], verb[1])), args[1:]
		}
	}
	if len(args) > 0 {
		tr.scope.Refuse(e.Pos(), "an argument without a verb", "give each verb one argument of its own")
	}
	text := operand.Of(types.Typ[types.String], tr.f.Concat(fm.parts...))
	switch {
	case !makesError:
		return text
	case fm.wrapped != nil:
		return tr.CallLibrary("fmt", "wrap", text, fm.wrapped[0])[0]
	}
	return tr.CallLibrary("errors", "heapNew", text)[0]
}

func (fm *formatter) callMethod(x operand.Operand, method types.Object) build.Value {
	x = fm.emit.Read(x)
	fm.requireKnownOnNil(x.Type, method.Name())
	return orNil(fm.emit, x, method.Name(), func() build.Value { return fm.emit.Load(fm.exprs.CallMethod(x, method, nil)[0]) })
}

func (fm *formatter) requireKnownOnNil(t types.Type, method string) {
	if _, known := PanicsOnNil(fm.scope, t, method); !known {
		fm.scope.Refuse(fm.scope.Pos, "formatting a "+fm.scope.Funcs.TypeName(t)+" whose "+method+" method may or may not panic for nil",
			"call the method yourself, or start it by returning if the receiver is nil")
	}
}

// PanicsOnNil reports whether t is a pointer whose named method panics for nil before it has any effect. The answer may be unknown.
func PanicsOnNil(sc *typed.Scope, t types.Type, name string) (panics, known bool) {
	if !syntax.IsPointer(t) {
		return false, true
	}
	method, path, _ := types.LookupFieldOrMethod(t, false, nil, name)
	if len(path) > 1 { // The way to a promoted method always dereferences the pointer.
		return true, true
	}
	return onNil(sc.Funcs.Method(method.(*types.Func), t))
}

// orNil returns the result of call, which calls the named method of x, or <nil> if that would panic as x is a nil pointer.
func orNil(em *operand.Emitter, x operand.Operand, name string, call func() build.Value) build.Value {
	if panics, _ := PanicsOnNil(em.Scope, x.Type, name); !panics {
		return call()
	}
	return em.Func.Choose(em.Func.IsNil(em.Load(x)), func() build.Value { return em.Func.String("<nil>") }, call)
}

// text returns x as a verb formats it.
func (fm *formatter) text(x operand.Operand, verb byte) build.Value {
	em, f, is := fm.emit, fm.emit.Func, func(verbs string) bool { return strings.IndexByte(verbs, verb) >= 0 }
	call := func(path, name string, args ...operand.Operand) build.Value {
		return em.Load(fm.exprs.CallLibrary(path, name, args...)[0])
	}
	isError := types.Implements(x.Type, syntax.ErrorType.Underlying().(*types.Interface))
	switch stringer, _, _ := types.LookupFieldOrMethod(x.Type, false, nil, "String"); {
	case isError && is("vs") && syntax.IsPointer(x.Type):
		method, _, _ := types.LookupFieldOrMethod(x.Type, false, nil, "Error")
		return fm.callMethod(x, method)
	case isError && is("vsw"):
		err := em.Read(em.Assignable(em.Read(x), syntax.ErrorType))
		if verb == 'w' {
			fm.wrapped = append(fm.wrapped, err)
		}
		return fm.exprs.linker.FormatError(err, verb)
	case types.IsInterface(x.Type) || (isError || stringer != nil) && is("x"):
	case stringer != nil && is("vs"):
		if method := fm.scope.StringMethod(x.Type); method != nil {
			return fm.callMethod(x, method)
		}
	case syntax.IsBasic(x.Type, types.IsString) && is("vs"), syntax.IsBytes(x.Type) && is("s"):
		return em.Load(x)
	case syntax.IsBasic(x.Type, types.IsBoolean) && is("vt"):
		return call("strconv", "FormatBool", x)
	case syntax.IsBasic(x.Type, types.IsInteger) && is("c"):
		return em.Load(fm.exprs.convertText(x, types.Typ[types.String]))
	case syntax.IsBasic(x.Type, types.IsInteger) && is("vdx"):
		base, name, wide := uint64(10), "FormatInt", types.Typ[types.Int64]
		if verb == 'x' {
			base = 16
		}
		if syntax.IsBasic(x.Type, types.IsUnsigned) {
			name, wide = "FormatUint", types.Typ[types.Uint64]
		}
		return call("strconv", name, operand.Of(wide, f.Convert(fm.scope.CoreType(wide), em.Load(x))), em.Scalar(types.Typ[types.Int], base))
	}
	fm.scope.Refuse(fm.scope.Pos, "formatting "+fm.scope.Funcs.TypeName(x.Type)+" with %"+string(verb), hintFormat)
	return build.Value{}
}
