package jit

import "context"

// common returns the typed form of a function with one of the usual signatures, or the zero TypedHost.
func common(function any) TypedHost {
	for _, over := range [...]func(any) TypedHost{
		taking[int], taking[int64], taking[uint64], taking[int32], taking[uint32], taking[byte],
		taking[float64], taking[string], taking[[]byte],
	} {
		if typed := over(function); typed.bind != nil {
			return typed
		}
	}
	return TypedHost{}
}

// A pair holds two arguments, under names that are no parameter's.
type pair[A any] struct{ _0, _1 A }

// taking knows the functions whose parameters are all of type A.
func taking[A any](function any) TypedHost {
	switch f := function.(type) {
	case func():
		return Typed(func(context.Context, struct{}) (_ struct{}, _ error) { f(); return })
	case func(A):
		return Typed(func(_ context.Context, a A) (_ struct{}, _ error) { f(a); return })
	case func(A) error:
		return Typed(func(_ context.Context, a A) (struct{}, error) { return struct{}{}, f(a) })
	case func(A, A):
		return Typed(func(_ context.Context, in pair[A]) (_ struct{}, _ error) { f(in._0, in._1); return })
	}
	for _, over := range [...]func(any) TypedHost{giving[A, A], giving[A, bool], giving[A, int], giving[A, int64], giving[A, float64], giving[A, string]} {
		if typed := over(function); typed.bind != nil {
			return typed
		}
	}
	return TypedHost{}
}

// giving knows the functions whose parameters are all of type A, and whose result is of type R.
func giving[A, R any](function any) TypedHost {
	switch f := function.(type) {
	case func() R:
		return Typed(func(context.Context, struct{}) (R, error) { return f(), nil })
	case func(A) R:
		return Typed(func(_ context.Context, a A) (R, error) { return f(a), nil })
	case func(A) (R, error):
		return Typed(func(_ context.Context, a A) (R, error) { return f(a) })
	case func(context.Context, A) (R, error):
		return Typed(f)
	case func(A, A) R:
		return Typed(func(_ context.Context, in pair[A]) (R, error) { return f(in._0, in._1), nil })
	}
	return TypedHost{}
}
