package runner

// This file says how native code calls Go at each exit.

import (
	"reflect"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/heap"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64native/internal/machine"
)

// directCalls returns the call of each exit, or nil where the handler serves it.
func (l *Linked) directCalls(code *Code) []*machine.Call {
	calls := make([]*machine.Call, len(code.exits))
	for i, exit := range code.exits {
		switch exit.Kind {
		case machineir.HostExit:
			calls[i] = l.hostCall(exit.Index)
		case machineir.MathExit:
			calls[i] = mathCall(op.Math(exit.Index))
		case machineir.HeapExit:
			calls[i] = machine.Service(l.service(exit, code.types))
		}
	}
	return calls
}

func (l *Linked) hostCall(index int) *machine.Call {
	host := &l.program.checked.Program.Hosts[index]
	signature := machine.Signature{Params: host.Params, Results: host.Results}
	switch host.Kind {
	case core.Method:
		return machine.Method(l.Bindings.GoType(host.Params[0]), host.Name, signature)
	case core.Apply:
		return machine.Value(reflected{Host: host, bindings: &l.Bindings}.functionType(), signature)
	}
	if index >= len(l.Funcs) || l.Funcs[index] == nil {
		return nil
	}
	if _, words := l.Funcs[index].(WordFunc); words {
		return nil
	}
	call := machine.Function(l.Funcs[index], signature)
	if call != nil && l.Cancels {
		call.Cancel()
	}
	return call
}

func mathCall(m op.Math) *machine.Call {
	return machine.Function(m.Func(), machine.Signature{Params: slices.Repeat([]*core.Type{core.F64}, m.Arity()), Results: []*core.Type{core.F64}})
}

// service returns the function behind a heap exit. Its error is an op.Fault, or that of the context.
func (l *Linked) service(exit machineir.ExitCall, types []*core.Type) any {
	t := types[exit.Index]
	switch exit.Service {
	case machineir.MakeService, machineir.GrowService, machineir.CopyService, machineir.ClearService:
		return elementService(exit.Service, heap.NewAllocator(t))
	case machineir.AssertService:
		return assertService(l.Bindings.GoType(t), l.Bindings.GoType(types[exit.Other]))
	case machineir.EqualService:
		iface := l.Bindings.GoType(t)
		return func(x, y heap.Interface) (bool, error) {
			equal, comparable := x.Equal(y, iface)
			if !comparable && l.GoEquality {
				equal = x.Any(iface) == y.Any(iface)
			} else if !comparable {
				return false, op.WrongType
			}
			return equal, nil
		}
	case machineir.HoldService:
		return func(s *State, p unsafe.Pointer) { s.Scope.Roots().Hold(p, 0) }
	}
	operation := exit.Service - machineir.StoreService
	if t.Size() == 4 {
		return [...]any{atomic.StoreUint32, atomic.AddUint32, atomic.SwapUint32, atomic.CompareAndSwapUint32}[operation]
	}
	return [...]any{atomic.StoreUint64, atomic.AddUint64, atomic.SwapUint64, atomic.CompareAndSwapUint64}[operation]
}

// afford reports whether a run may allocate n elements, and charges for them if so.
func afford(s *State, a *heap.Allocator, n int) bool {
	bytes, ok := a.Bytes(int64(n))
	return ok && s.Budget.Spend(bytes)
}

func elementService(service machineir.Service, a *heap.Allocator) any {
	switch service {
	case machineir.MakeService:
		return func(s *State, n int) (unsafe.Pointer, error) {
			if !afford(s, a, n) {
				return nil, op.BadSize
			}
			return a.Make(n, n).Data, nil
		}
	case machineir.GrowService:
		return func(s *State, slice heap.Slice, n int) (unsafe.Pointer, int, error) {
			if n < 0 || !afford(s, a, slice.Len+n) {
				return nil, 0, op.BadSize
			}
			slice = a.Grow(slice, n)
			return slice.Data, slice.Cap, nil
		}
	case machineir.CopyService:
		return func(s *State, to, from unsafe.Pointer, n int) error { return a.Copy(s.Context, to, from, n) }
	}
	return func(s *State, at unsafe.Pointer, n int) error { return a.Clear(s.Context, at, n) }
}

// assertService remembers the last type that it was asked about, since an assertion mostly sees one.
func assertService(from, to reflect.Type) any {
	type conversion struct{ from, to unsafe.Pointer }
	var last atomic.Pointer[conversion]
	last.Store(new(conversion))
	return func(x heap.Interface) heap.Interface {
		known := last.Load()
		if known.from != x.Type {
			known = &conversion{x.Type, x.Assert(from, to).Type}
			last.Store(known)
		}
		if known.to == nil {
			return heap.Interface{}
		}
		return heap.Interface{Type: known.to, Data: x.Data}
	}
}
