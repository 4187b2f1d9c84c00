package translate

import (
	"go/types"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/expr"
	"github.com/residua/residua/core/gosrc/internal/heapop"
	"github.com/residua/residua/core/gosrc/internal/operand"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/support/heap"
)

// formatError returns an error as a verb formats it. Package fmt recovers from a panic in the Error method, and then shows a nil
// pointer as <nil>. Core cannot recover, so fmt itself gets the errors whose outcome cannot be foreseen: those
// from Go, and a nil pointer whose method may or may not panic.
func (h *withHeap) formatError(b *body, err operand.Operand, verb byte) build.Value {
	method := syntax.ErrorType.Underlying().(*types.Interface).Method(0)
	ifNil, format := "%!"+string(verb)+"(<nil>)", "%v"
	switch verb {
	case 'v':
		ifNil = "<nil>"
	case 's':
		format = "%s"
	}
	function := h.switchOn(b.scope, "error as %"+string(verb), syntax.ErrorType, signature(types.Typ[types.String]), typeSwitch{
		arm: func(s *typeSwitch, t types.Type) {
			f, held := s.body.f, heapop.Held(s.body.emit, s.x, t)
			switch panics, known := expr.PanicsOnNil(s.body.scope, t, method.Name()); {
			case !known:
				f.If(f.IsNil(s.body.emit.Load(held)), func() { f.Return(h.formatInGo(f, format, s.subject)) })
			case panics:
				f.If(f.IsNil(s.body.emit.Load(held)), func() { f.Return(f.String("<nil>")) })
			}
			exprs, _ := s.body.expressions()
			s.body.Return(exprs.CallMethod(held, method, nil))
		},
		fallback: func(s *typeSwitch) {
			f := s.body.f
			f.If(f.IsNil(s.subject), func() { f.Return(f.String(ifNil)) })
			if h.p.takesInterfaces {
				f.Return(h.formatInGo(f, format, s.subject))
			} else { // It is a declared error.
				f.Return(f.CallHost(h.p.b.GoMethod(core.GoError, method.Name(), nil, core.String), s.subject)...)
			}
		},
	})
	return b.f.Call(function, b.emit.Load(err))[0]
}

// A goFormatter is the way to package fmt.
type goFormatter struct {
	function build.Extern
	apply    build.Host
}

func (h *withHeap) formatInGo(f *build.Func, format string, err build.Value) build.Value {
	if h.formatter == nil {
		t := core.OpaqueNamed("func(string, error) string")
		h.formatter = &goFormatter{h.p.b.Extern(heap.FormatErrorName, t), h.p.b.Apply(t, []*core.Type{core.String, core.GoError}, core.String)}
	}
	return f.CallHost(h.formatter.apply, f.Extern(h.formatter.function), f.String(format), err)[0]
}
