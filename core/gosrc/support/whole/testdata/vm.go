package vm

import (
	"dep"
	"unsafe"
)

type Object interface{ Size() int }

type (
	Int  int
	List struct{ items []Object }
)

func (Int) Size() int     { return 1 }
func (l *List) Size() int { return len(l.items) }

type VM struct {
	//residua:const
	constants []Object
	globals   map[string]Object
	done      chan struct{}
}

//residua:const
var handlers = []func(*VM) int{
	count,
	func(vm *VM) int { return dep.Twice(len(vm.constants)) },
}

func count(vm *VM) int { return len(vm.globals) }

func guarded(f func() int) int {
	defer func() { recover() }()
	return f()
}

func (vm *VM) Step(op int) int {
	select {
	case <-vm.done:
		panic("done")
	default:
	}
	vm.globals[dep.Name(op)] = Int(handlers[op](vm))
	_ = unsafe.Pointer(vm)
	return vm.constants[op].Size() + int(vm.globals["a"].(Int)) + guarded(vm.constants[0].Size)
}

func (vm *VM) Run() int {
	for range vm.globals {
		go vm.Step(0)
	}
	return guarded(func() int { return vm.Step(1) })
}
