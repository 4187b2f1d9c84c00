package translate

import (
	"go/types"
	"slices"

	"github.com/residua/residua/core/gosrc/internal/operand"
	"github.com/residua/residua/core/gosrc/internal/stmt"
	"github.com/residua/residua/core/gosrc/internal/typed"
)

// listPastSignature keeps a signature that is refused from hiding the refusals in its function, while
// those are being listed. It translates the body once, into a function that nothing calls. A
// parameter that has no Core type stays undefined there, so the statements that use it are passed over.
func (p *program) listPastSignature(sc *typed.Scope) {
	fn, list := sc.Fn, p.tables.Refusals
	isRefused := func(v *types.Var) bool {
		_, err := sc.Types.Of(fn.Env.Subst(v.Type()))
		return err != nil
	}
	if list == nil || fn.Body == nil || fn.Host || len(fn.Captures) > 0 || p.listed[fn] || !slices.ContainsFunc(fn.Variables(), isRefused) {
		return
	}
	p.listed[fn] = true
	for _, v := range fn.Variables() {
		list.Try(func() { sc.RequireVariable(v) })
	}
	f := p.b.Func(p.uniqueName(fn.Name + "?"))
	b := p.newBody(p.root.Enter(fn, sc.Here()), f)
	args := make([]operand.Operand, len(fn.Params))
	for i, v := range fn.Params {
		if t := fn.ParamType(i); !isRefused(v) {
			args[i] = b.emit.Passed(t, f.Param(v.Name(), sc.PassedType(t)))
		}
	}
	list.Try(func() { stmt.Body(b.emit, resultless{b}, p.tables, nil, args) })
}

// resultless is a body that drops its results.
type resultless struct{ *body }

func (r resultless) Return([]operand.Operand) { r.emit.Func.Return() }
