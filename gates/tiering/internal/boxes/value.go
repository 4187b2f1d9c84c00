package boxes

import "fmt"

// A Value is what a guest computes with.
type Value interface {
	Add(Value) Value
	Number() int
}

// The types of value. An Int can change in place and has an identity; a Float has neither.
type (
	Int   struct{ N int }
	Float float64
	Text  string
	List  struct{ Items []Value }
	Table struct{ Fields map[string]Value }
	// A Pointer may point into the VM's stack or its globals.
	Pointer struct{ To *Value }
)

// Add gives a new Int, or a Float if y is one.
func (x *Int) Add(y Value) Value {
	if f, ok := y.(Float); ok {
		return Float(x.N) + f
	}
	return &Int{x.N + y.Number()}
}

// Add gives a Float.
func (x Float) Add(y Value) Value { return x/2 + Float(y.Number()) }

// Add joins two short texts.
func (x Text) Add(y Value) Value {
	if t, ok := y.(Text); ok && len(x)+len(t) < 12 {
		return x + t
	}
	return y
}

// Add appends to the list itself, which it keeps short.
func (x *List) Add(y Value) Value {
	if len(x.Items) > 20 {
		x.Items = x.Items[:1]
	}
	x.Items = append(x.Items, y)
	return x
}

// Add gives the table.
func (x *Table) Add(Value) Value { return x }

// Add calls Go in a way that cannot be traced.
func (x *Pointer) Add(y Value) Value { return Text(fmt.Sprint(y.Number() % 10)) }

// Number gives an integer for any value.
func (x *Int) Number() int   { return x.N }
func (x Float) Number() int  { return int(max(min(x, 1e9), -1e9)) }
func (x Text) Number() int   { return len(x) }
func (x *List) Number() int  { return len(x.Items) }
func (x *Table) Number() int { return len(x.Fields) }
func (*Pointer) Number() int { return 1 }
