package gosrc

import (
	"go/ast"
	"go/types"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/op"
)

// An error is a number: 0 for nil, and one for each call of errors.New in the
// source. Inside a function Go makes a new error each time the call runs, which
// only comparing two of them could show; see session.

// firstForeignError is the least number of an error that came from Go and is none
// of the program's own. Its message and what it wraps are out of reach.
const firstForeignError = 1 << 31

func (c *frame) isForeignError(number build.Value) build.Value {
	return c.f.Ge(number, c.f.Const(core.Error, firstForeignError))
}

// errorsIs evaluates errors.Is, which for the program's own errors is ==.
func (c *frame) errorsIs(err, target operand) build.Value {
	f, x, y := c.f, c.load(c.assignable(err, errorType)), c.load(c.assignable(target, errorType))
	f.If(f.And(c.isForeignError(x), f.And(f.Ne(x, y), f.Truth(y))), func() {
		f.Panic("errors.Is cannot look into an error that came from Go; test it there, or bind it with jit.Error if it is the package's own")
	})
	return f.Eq(x, y)
}

// libraryName returns a name such as "errors.New" if e calls a library function.
func (c *frame) libraryName(e ast.Expr) (*ast.CallExpr, string) {
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok {
		if fn, ok := syntax.Callee(c.info, call).(*types.Func); ok && fn.Pkg() != nil && fn.Pkg() != c.user.Types {
			return call, fn.Pkg().Name() + "." + fn.Name()
		}
	}
	return nil, ""
}

// errorLiteral returns the message of an error that e makes from a constant.
func (c *frame) errorLiteral(e ast.Expr) (message string, ok bool) {
	call, name := c.libraryName(e)
	if name != "errors.New" && name != "fmt.Errorf" || len(call.Args) != 1 {
		return "", false
	}
	message, ok = c.constantString(call.Args[0])
	return message, ok && (name == "errors.New" || !strings.Contains(message, "%"))
}

// isErrorLiteral reports whether a package-level variable is an error of its own.
func (c *frame) isErrorLiteral(v *types.Var) bool {
	declaration, value := c.initializer(v)
	_, ok := declaration.errorLiteral(value)
	_, changes := c.changes(v)
	return ok && !changes
}

// errorMessage evaluates err.Error().
func (c *frame) errorMessage(err operand) operand {
	number := c.load(err)
	c.trapIf(c.f.Eq(number, c.f.Zero(core.Error)), op.NilRef)
	c.f.If(c.isForeignError(number), func() {
		c.f.Panic("the message of an error that came from Go cannot be read; read it there, or bind it with jit.Error if it is the package's own")
	})
	return value(types.Typ[types.String], c.errorString(number))
}

// errorString returns an error's message, or "<nil>".
func (c *frame) errorString(number build.Value) build.Value {
	if c.errorText == nil {
		c.errorText = c.b.Func(c.uniqueName("error.Error"), core.String)
		c.errorText.At(c.position(c.pos))
		c.errorNumber = c.errorText.Param("err", core.Error)
	}
	return c.f.Call(c.errorText, number)[0]
}

// declareNamesakes declares the package-level errors that are not reached but have the
// message of one that is. Callers then know that the message does not identify it.
func (p *program) declareNamesakes() {
	reached := map[string]bool{}
	for _, s := range p.sentinels {
		reached[s.Message] = true
	}
	scope, file := p.user.Types.Scope(), p.newFrame(&function{src: p.user, node: p.user.Files[0]}, nil, core.Position{})
	for _, name := range scope.Names() {
		if v, ok := scope.Lookup(name).(*types.Var); ok && len(reached) > 0 && p.user.Specs[v] != nil {
			declaration, value := file.initializer(v)
			if message, ok := declaration.errorLiteral(value); ok && reached[message] {
				p.sentinel(ast.Unparen(value), name, message)
			}
		}
	}
}

// finishErrors numbers the error values, and defines the function that gives their messages.
func (p *program) finishErrors() {
	p.declareNamesakes()
	messages := []string{"<nil>"}
	for _, s := range p.sentinels {
		p.b.Sentinel(s.Name, s.Message)
		messages = append(messages, s.Message)
	}
	if f := p.errorText; f != nil {
		foreign := f.IntOf(core.Error, int64(len(messages)))
		f.Return(f.LoadAt(f.Strings(append(messages, "<an error from Go>")), f.Min(p.errorNumber, foreign)))
	}
}
