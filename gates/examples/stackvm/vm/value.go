package vm

import "fmt"

// A Value is an *Int or a *List.
type Value interface{ fmt.Stringer }

// An Int is a boxed integer, which never changes.
type Int struct{ N int }

// A List is a sequence that grows.
type List struct{ Items []Value }

func (x *Int) String() string  { return fmt.Sprint(x.N) }
func (x *List) String() string { return fmt.Sprint(x.Items) }

func truth(b bool) *Int {
	if b {
		return &Int{1}
	}
	return &Int{0}
}

// arithmetic applies a binary operation to two integers.
func arithmetic(op Op, left, right Value) (Value, error) {
	x, okX := left.(*Int)
	y, okY := right.(*Int)
	if !okX || !okY {
		return nil, fmt.Errorf("%v and %v are not both integers", left, right)
	}
	switch op {
	case Add:
		return &Int{x.N + y.N}, nil
	case Mul:
		return &Int{x.N * y.N}, nil
	case Less:
		return truth(x.N < y.N), nil
	}
	if y.N == 0 {
		return nil, fmt.Errorf("%v is divided by zero", left)
	}
	if op == Div {
		return &Int{x.N / y.N}, nil
	}
	return &Int{x.N % y.N}, nil
}
