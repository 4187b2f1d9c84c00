package generate

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"strings"
)

// withConstants returns code inside the declarations of the local constants that are in scope at the region.
func (r *region) withConstants(fn *ast.FuncDecl, code string) string {
	start, opening, closing := r.nodes[0].Pos(), "", ""
	for n := range ast.Preorder(fn.Body) {
		decl, ok := n.(*ast.GenDecl)
		if !ok || decl.Tok != token.CONST || decl.End() > start || len(decl.Specs) == 0 {
			continue
		}
		if r.pkg.Types.Scope().Innermost(decl.Pos()).Contains(start) {
			opening, closing = opening+"{\n"+r.constants(decl)+"\n", closing+"}\n"
		}
	}
	return opening + code + closing
}

// constants returns a declaration for another function. One that names a local variable or
// type, as const n = len(buffer) does, would mean something else there, so it gives its values.
func (r *region) constants(decl *ast.GenDecl) string {
	var names, values []string
	movable := true
	for n := range ast.Preorder(decl) {
		id, _ := n.(*ast.Ident)
		if c, ok := r.pkg.Info.Defs[id].(*types.Const); ok {
			names, values = append(names, c.Name()), append(values, r.literal(c))
		}
		used := r.pkg.Info.Uses[id]
		_, isConstant := used.(*types.Const)
		movable = movable && (isConstant || !isLocal(used))
	}
	if movable {
		return r.copy(nil, decl)
	}
	return "const " + strings.Join(names, ", ") + " = " + strings.Join(values, ", ")
}

// literal returns an expression with the exact value and the type of a constant.
func (w *printer) literal(c *types.Const) string {
	basic, text := c.Type().Underlying().(*types.Basic), c.Val().ExactString()
	switch {
	case basic.Info()&types.IsFloat != 0:
		text = "1.0 * " + text // It may be a fraction.
	case basic.Info()&types.IsComplex != 0:
		text = fmt.Sprintf("1.0 * %s + 1i * %s", constant.Real(c.Val()).ExactString(), constant.Imag(c.Val()).ExactString())
	case basic.Kind() == types.UntypedRune:
		text = `'\x00' + ` + text
	}
	if basic.Info()&types.IsUntyped != 0 {
		return text
	}
	return w.typ(c.Type()) + "(" + text + ")"
}
