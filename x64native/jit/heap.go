package jit

// This file binds the names in a program that uses the Go heap.

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/heap"
	"github.com/residua/residua/x64native/internal/marshal"
)

// Type binds a Go type to the name that a program gives an interface, an opaque type, or a type that it puts
// in interfaces. Predeclared types need no binding, nor do names such as *T and []T once T has one.
func Type(name string, t reflect.Type) Option {
	return option(func(c *config) { c.types = with(c.types, name, t) })
}

// Extern binds a value to the extern that a program declares under the name. For a variable, give its address.
func Extern(name string, value any) Option {
	return option(func(c *config) { c.externs = with(c.externs, name, value) })
}

// HeapLimit limits what each call may allocate, in bytes, whether or not it is still in use. A call that goes past it traps
// with op.BadSize. Without the option only a single allocation is limited, to [heap.MaxAllocation].
func HeapLimit(bytes int64) Option {
	return option(func(c *config) { c.heapBudget = heap.Limit(bytes) })
}

// with sets an element of a map that may be nil.
func with[V any](m map[string]V, key string, value V) map[string]V {
	if m == nil {
		m = map[string]V{}
	}
	m[key] = value
	return m
}

// bindNames gives a Go type or value to each name that the code uses, once the grants have shown theirs.
func (l *linkage) bindNames(n *names) (heap.Bindings, []uint64, error) {
	p, b := l.residual.checked.Program, heap.Bindings{Types: map[string]reflect.Type{}, Externs: map[string]reflect.Value{}}
	for i, e := range p.Externs {
		value, err := l.extern(e)
		if !n.externs[i] {
			value = reflect.New(b.GoType(e.Type)).Elem()
		} else if err != nil {
			return b, nil, &ArgumentError{l.entries[0], "extern " + e.Name, err}
		}
		b.Externs[e.Name] = value
	}
	l.realm.Types.Freeze()
	for _, t := range n.types {
		if err := l.bindType(b, t.Name(), t, n.crosses(t)); err != nil {
			return b, nil, err
		}
	}
	used := core.Program{Data: p.Data, Externs: p.Externs, Concretes: slices.Clone(p.Concretes)}
	for i, c := range p.Concretes {
		// Go must know the type if it may see the value, or if the interface is its own and has methods.
		iface := b.GoType(c.In)
		if !n.concretes[i] {
			used.Concretes[i].In = core.Any
		} else if err := l.bindType(b, c.Name, c.Type, n.crosses(c.In) || iface.NumMethod() > 0); err != nil {
			return b, nil, err
		}
	}
	for _, i := range n.methods {
		h := &p.Hosts[i]
		if iface := b.Types[h.Params[0].Name()]; iface != nil {
			if err := l.realm.CheckMethod(h, iface); err != nil {
				return b, nil, &ArgumentError{l.entries[0], "type " + h.Params[0].Name(), err}
			}
		}
	}
	segment := used.Segment()
	data := segment.Load()
	if err := b.Fill(&used, segment, data); err != nil {
		return b, nil, &ArgumentError{Func: l.entries[0], Err: err}
	}
	return b, data, nil
}

// bindType adds the Go type of a name to the bindings, if it has one.
func (l *linkage) bindType(b heap.Bindings, name string, t *core.Type, needed bool) (err error) {
	if g := l.realm.Types.Lookup(name); g != nil {
		b.Types[name], err = g, l.realm.CheckLayout(t, g)
	} else if needed {
		err = fmt.Errorf("the program knows it only by name, and exchanges it with Go: bind it with jit.Type(%q, ...)", name)
	}
	if err != nil {
		return &ArgumentError{l.entries[0], "type " + name, err}
	}
	return nil
}

// extern returns a variable that holds the value of an extern. One that is an error may also be bound as a declared error is.
func (l *linkage) extern(e core.Extern) (reflect.Value, error) {
	value, bound := l.externs[e.Name]
	if err := cmp.Or(l.errors[e.Name], marshal.StandardError(e.Name)); !bound && err != nil {
		value, bound = err, true
	}
	if !bound && e.Name == heap.FormatErrorName {
		value, bound = heap.FormatError, true
	}
	declared := slices.IndexFunc(l.realm.Errors, func(err error) bool {
		sentinel, ok := err.(*Sentinel)
		return ok && sentinel.Name == e.Name
	})
	if !bound && declared >= 0 {
		value, bound = l.realm.Errors[declared], true
	}
	switch {
	case !bound && e.Type.Equal(core.GoError):
		return reflect.Value{}, fmt.Errorf("bind it with jit.Error(%q, ...) or jit.Extern", e.Name)
	case !bound:
		return reflect.Value{}, errors.New("bind it with jit.Extern")
	case e.Type.Kind() == op.Interface:
		return l.realm.InInterface(e.Type, value)
	case value == nil:
		return reflect.Value{}, fmt.Errorf("cannot use nil as %v", e.Type)
	}
	cell := reflect.New(reflect.TypeOf(value)).Elem()
	cell.Set(reflect.ValueOf(value))
	return cell, l.realm.CheckLayout(e.Type, cell.Type())
}
