package translate

import (
	"go/types"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/errorvalue"
	"github.com/residua/residua/core/gosrc/internal/function"
	"github.com/residua/residua/core/gosrc/internal/operand"
	"github.com/residua/residua/core/gosrc/internal/typed"
)

// A heapFree program stands alone, and has numbers for its errors and function values.
type heapFree struct {
	p      *program
	values *funcValues
}

func (*heapFree) Interface(sc *typed.Scope, _ types.Type) *core.Type {
	sc.RequireHeap("an interface")
	return nil
}

func (h *heapFree) Concrete(sc *typed.Scope, t types.Type) build.Concrete {
	return build.Concrete{Type: h.Interface(sc, t)}
}

func (h *heapFree) Convert(em *operand.Emitter, _ operand.Operand, to types.Type) build.Value {
	return em.Func.Zero(h.Interface(em.Scope, to))
}

func (*heapFree) Equal(em *operand.Emitter, x, y operand.Operand) build.Value {
	return em.Func.Eq(em.Load(x), em.Load(y))
}

func (*heapFree) InGo(em *operand.Emitter, o operand.GoOp, _ ...operand.Operand) []operand.Operand {
	em.Scope.Refuse(em.Scope.Pos, o.What, o.Hint)
	return nil
}

func (*heapFree) FuncValue(em *operand.Emitter, x operand.Operand) build.Value {
	return em.Func.Const(core.U64, em.Scope.Number(x.Code))
}

func (*heapFree) MethodValue(em *operand.Emitter, x operand.Operand, _ *types.Func, _ types.Type) operand.Operand {
	em.Scope.RequireHeap("the Error method as a value")
	return x
}

func (*heapFree) variable(b *body, v *types.Var) operand.Operand { return b.constant(v) }

func (*heapFree) call(b *body, fn *function.Func, env []build.Value, args []operand.Operand) []operand.Operand {
	return b.callKnown(fn, env, args)
}

// callMethod calls the only method that there is, an error's.
func (h *heapFree) callMethod(b *body, x operand.Operand, _ *types.Func, _ []operand.Operand) []operand.Operand {
	err := b.emit.Load(x)
	errorvalue.RequireMessage(b.f, err)
	return []operand.Operand{operand.Of(types.Typ[types.String], h.p.tables.Errors.Text(b.f, b.scope.Position(b.scope.Pos), err))}
}

func (h *heapFree) callValue(b *body, sig *types.Signature, value build.Value, args []operand.Operand) []operand.Operand {
	return h.values.call(b, sig, value, args)
}

func (h *heapFree) extend() {
	for h.values.extend() {
	}
}

func (h *heapFree) finish() {
	h.values.finish()
	h.p.tables.Errors.Finish(h.p.b, h.p.root)
}
