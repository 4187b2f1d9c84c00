package build

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// Concrete is a type that interface values may hold. Its name is its identity,
// and is what the embedder may bind a Go type to.
type Concrete struct {
	Name string
	Type *core.Type
}

type concreteKey struct{ name, in string }

// onConcrete adds an instruction that names c as a type in the given interface.
func (f *Func) onConcrete(o op.Op, c Concrete, iface *core.Type, x Value) Value {
	if !f.owns(x) || !f.haveTypes(c.Type, iface) {
		return Value{}
	}
	if iface.Kind() != op.Interface {
		return f.Errorf("%v needs an interface, not %v", o, iface)
	}
	declared, key := &f.b.prog.Concretes, concreteKey{c.Name, iface.Name()}
	index, known := f.b.concretes[key]
	if !known {
		index = len(*declared)
		f.b.concretes[key] = index
		*declared = append(*declared, core.Concrete{Name: c.Name, Type: c.Type, In: iface})
	}
	if other := (*declared)[index].Type; !other.Equal(c.Type) {
		return f.Errorf("the concrete type %s is both %v and %v", c.Name, other, c.Type)
	}
	return f.Emit(o, uint64(index), nil, x)
}

// Box returns the value of type iface that holds x, with the type c.
func (f *Func) Box(iface *core.Type, c Concrete, x Value) Value {
	return f.onConcrete(op.Box, c, iface, x)
}

// Is reports whether the interface value x holds the type c.
func (f *Func) Is(x Value, c Concrete) Value { return f.onConcrete(op.Is, c, x.Type(), x) }

// Unbox returns the value of type c that x holds. It traps if x holds another type.
func (f *Func) Unbox(x Value, c Concrete) Value { return f.onConcrete(op.Unbox, c, x.Type(), x) }

// Assert returns x as another type of interface, or nil if what it holds does not implement that.
// Everything implements an interface that no Go type is bound to.
func (f *Func) Assert(iface *core.Type, x Value) Value { return f.Emit(op.Assert, 0, iface, x) }

// EqualAny is Go's == on two values of one interface type.
func (f *Func) EqualAny(x, y Value) Value { return f.Op(op.EqualAny, x, y) }

// A Method is a method of an interface. A call of it tests the receiver for each type that
// the program implements it for, and leaves any other type to Go's method of the same name.
type Method struct {
	dispatch *Func
	args     []Value // the receiver, then the parameters
	inGo     Host
	arms     []methodArm
}

// A methodArm is one implementation of a method.
type methodArm struct {
	receiver Concrete
	fn       *Func
	spread   bool // whether the receiver is a tuple whose members are the first arguments
}

// Method declares a method. Its implementations may be added until the program is finished.
func (b *Builder) Method(iface *core.Type, name string, params []*core.Type, results ...*core.Type) *Method {
	m := &Method{inGo: b.GoMethod(iface, name, params, results...), dispatch: b.Func(b.spareName("method "+name), results...)}
	m.args = []Value{m.dispatch.Param("receiver", iface)}
	for _, t := range params {
		m.args = append(m.args, m.dispatch.Param("", t))
	}
	b.methods = append(b.methods, m)
	return m
}

// Implement makes fn the method of a concrete type. It takes a value of that type first.
func (m *Method) Implement(receiver Concrete, fn *Func) { m.add(methodArm{receiver: receiver, fn: fn}) }

func (m *Method) add(arm methodArm) {
	i := slices.IndexFunc(m.arms, func(a methodArm) bool { return a.receiver.Name == arm.receiver.Name })
	if i < 0 {
		m.arms = append(m.arms, arm)
	} else if m.arms[i].fn != arm.fn {
		m.dispatch.Errorf("%s has two implementations for %s", m.dispatch.fn.Name, arm.receiver.Name)
	}
}

// CallMethod calls a method and returns its results. It traps if the receiver is nil.
func (f *Func) CallMethod(m *Method, receiver Value, args ...Value) []Value {
	if m == nil {
		return []Value{f.Errorf("the method is nil")}
	}
	return f.Call(m.dispatch, append([]Value{receiver}, args...)...)
}

// Closure returns a function value: a value of m's interface on which m calls fn, with the
// captured values before its own arguments. To share a variable, capture a ref from New.
func (f *Func) Closure(m *Method, fn *Func, captured ...Value) Value {
	if m == nil || !f.canCall(fn) {
		return f.Errorf("the method is nil")
	}
	environment := f.Make(nil, captured...)
	receiver := Concrete{"closure " + fn.fn.Name, environment.Type()}
	m.add(methodArm{receiver, fn, true})
	return f.Box(m.args[0].Type(), receiver, environment)
}

// buildDispatch builds the function that calls of the method go to.
func (m *Method) buildDispatch() {
	f := m.dispatch
	for _, arm := range m.arms {
		f.If(f.Is(m.args[0], arm.receiver), func() {
			receiver := f.Unbox(m.args[0], arm.receiver)
			args := []Value{receiver}
			if arm.spread {
				args = nil
				for i := range receiver.Type().NumFields() {
					args = append(args, f.Extract(receiver, i))
				}
			}
			f.TailCall(arm.fn, append(args, m.args[1:]...)...)
		})
	}
	f.Return(f.CallHost(m.inGo, m.args...)...)
}
