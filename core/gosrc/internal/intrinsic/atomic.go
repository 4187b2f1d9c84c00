package intrinsic

import (
	"slices"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc/internal/function"
	"github.com/residua/residua/core/gosrc/internal/operand"
	"github.com/residua/residua/core/gosrc/internal/syntax"
	"github.com/residua/residua/core/op"
)

var atomicOps = map[string]op.Op{
	"Load": op.AtomicLoad, "Store": op.AtomicStore, "Add": op.AtomicAdd, "Swap": op.AtomicSwap, "CompareAndSwap": op.AtomicCas,
}

// Atomic translates a call of a function or method of package sync/atomic, if Core has its operation.
func Atomic(em *operand.Emitter, fn *function.Func, operands []operand.Operand) (results []build.Value, ok bool) {
	if fn.Obj == nil || fn.Obj.Pkg().Path() != "sync/atomic" {
		return nil, false
	}
	f, name, cell := em.Func, fn.Obj.Name(), ""
	if recv := fn.Sig.Recv(); recv != nil {
		cell = syntax.Named(recv.Type()).Obj().Name()
	} else if i := strings.LastIndexAny(name, "IUP"); i > 0 {
		name, cell = name[:i], name[i:]
	}
	o, known := atomicOps[name]
	loadsPointer := fn.Obj.Name() == "LoadPointer"
	if !known || !loadsPointer && !slices.Contains([]string{"Bool", "Int32", "Int64", "Uint32", "Uint64", "Uintptr"}, cell) {
		return nil, false
	}
	em.Scope.RequireHeap("package sync/atomic")
	args := em.LoadAll(operands)
	if fn.Sig.Recv() != nil { // The integer is the last field.
		args[0] = f.Field(args[0], args[0].Type().Elem().NumFields()-1)
	}
	for i := 1; i < len(args) && cell == "Bool"; i++ {
		args[i] = f.Convert(core.U32, args[i])
	}
	result := f.Op(o, args...)
	if o == op.AtomicStore {
		return nil, true
	}
	if cell == "Bool" && o != op.AtomicCas {
		result = f.Truth(result)
	}
	return []build.Value{result}, true
}

// AtomicPointer loads the untyped pointer in an atomic.Pointer, if fn is its method Load.
func AtomicPointer(em *operand.Emitter, fn *function.Func, args []build.Value) (pointer build.Value, ok bool) {
	if fn.Obj.Origin().FullName() != "(*sync/atomic.Pointer[T]).Load" {
		return pointer, false
	}
	return em.Func.Op(op.AtomicLoad, em.Func.Field(args[0], args[0].Type().Elem().NumFields()-1)), true
}
