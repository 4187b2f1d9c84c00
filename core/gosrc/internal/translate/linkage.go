package translate

import (
	"go/types"

	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/function"
	"github.com/residua/residua/core/gosrc/internal/operand"
)

// A linkage is how a program reaches what is not known at compile time, or is not translated.
// There is one for each typemap.Mode.
type linkage interface {
	operand.Runtime
	// call makes a call of a known function.
	call(b *body, fn *function.Func, env []build.Value, args []operand.Operand) []operand.Operand
	// callValue calls a function value.
	callValue(b *body, sig *types.Signature, value build.Value, args []operand.Operand) []operand.Operand
	// callMethod calls a method of the interface value x.
	callMethod(b *body, x operand.Operand, method *types.Func, args []operand.Operand) []operand.Operand
	// variable returns a package-level variable.
	variable(b *body, v *types.Var) operand.Operand
	// extend declares the functions that the calls of values and methods so far may reach.
	extend()
	// finish completes the program, once every function has been translated.
	finish()
}
