package heap

import (
	"reflect"
	"unsafe"
)

// Interface is the two words of an interface value. The first is the value's type if
// the interface has no methods, and otherwise a table of the type and its methods.
type Interface struct {
	Type, Data unsafe.Pointer
}

// TypeWord returns the first word of the values of type iface that hold a concrete type, which implements it.
func TypeWord(concrete, iface reflect.Type) unsafe.Pointer {
	cell := reflect.New(iface)
	cell.Elem().Set(reflect.Zero(concrete))
	return (*Interface)(cell.UnsafePointer()).Type
}

// Any returns x, whose static type is iface, as an any.
func (x Interface) Any(iface reflect.Type) any {
	return reflect.NewAt(iface, unsafe.Pointer(&x)).Elem().Interface()
}

// Assert returns x, of the interface type from, as a value of the interface type to.
// That is nil if x is, or if what it holds does not implement to.
func (x Interface) Assert(from, to reflect.Type) Interface {
	concrete := reflect.TypeOf(x.Any(from))
	if concrete == nil || !concrete.Implements(to) {
		return Interface{}
	}
	return Interface{TypeWord(concrete, to), x.Data}
}

// Equal is Go's == on two values of the type iface. If that would panic, it reports that they are not comparable.
func (x Interface) Equal(y Interface, iface reflect.Type) (equal, comparable bool) {
	if x.Type != y.Type || x.Type == nil {
		return x.Type == y.Type, true
	}
	defer func() { comparable = recover() == nil }()
	return x.Any(iface) == y.Any(iface), true
}
