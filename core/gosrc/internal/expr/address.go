package expr

import (
	"go/ast"
	"go/types"

	"github.com/residua/residua/core/gosrc/internal/heapop"
	"github.com/residua/residua/core/gosrc/internal/operand"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/gosrc/internal/typemap"
)

// Some VMs keep a small number in an unsafe.Pointer, as an address outside Go's heap. Those conversions are
// translated. The others rely on Go's compiler to keep an object alive while only a uintptr points to it.

// convertAddress evaluates a conversion between unsafe.Pointer and uintptr.
func (tr *Translator) convertAddress(e *ast.CallExpr, x operand.Operand, to types.Type) operand.Operand {
	if tr.scope.Types.Mode != typemap.Linked || tr.reliesOnAddress(e) {
		tr.scope.Refuse(e.Pos(), "converting between unsafe.Pointer and uintptr", "the collector would lose sight of the pointer")
	}
	return heapop.ConvertAddress(tr.emit, x, to)
}

// reliesOnAddress reports whether a conversion takes an address for a call, as in Syscall(n, uintptr(p)),
// or makes a pointer in a declaration that takes addresses too, or of what a call gives.
func (tr *Translator) reliesOnAddress(e *ast.CallExpr) bool {
	info := tr.scope.Info
	isConversion := func(call *ast.CallExpr) bool { return info.Types[call.Fun].IsType() }
	takesAddress := func(call *ast.CallExpr) bool {
		return isConversion(call) && syntax.IsUnsafePointer(info.TypeOf(call.Args[0])) && syntax.IsBasic(info.TypeOf(call), types.IsInteger)
	}
	isWithin := func(inner, outer ast.Node) bool { return outer.Pos() <= inner.Pos() && inner.End() <= outer.End() }
	for n := range ast.Preorder(tr.scope.Fn.Decl) {
		call, ok := n.(*ast.CallExpr)
		switch {
		case !ok || info.Types[call].Value != nil:
		case takesAddress(e):
			if !isConversion(call) && isWithin(e, call) {
				return true
			}
		case takesAddress(call), !isConversion(call) && isWithin(call, e):
			return true
		}
	}
	return false
}
