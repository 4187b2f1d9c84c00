package kernels

// A function is a kernel's entry with a way to call it without reflection.
// There is one constructor for each shape: fnN takes a function of N parameters
// and a result, procN one with no result.
type function struct {
	value any
	bind  func(args []any) func()
}

func fn1[A, R any](f func(A) R) function {
	return function{f, func(args []any) func() {
		a := args[0].(A)
		return func() { f(a) }
	}}
}

func fn2[A, B, R any](f func(A, B) R) function {
	return function{f, func(args []any) func() {
		a, b := args[0].(A), args[1].(B)
		return func() { f(a, b) }
	}}
}

func fn3[A, B, C, R any](f func(A, B, C) R) function {
	return function{f, func(args []any) func() {
		a, b, c := args[0].(A), args[1].(B), args[2].(C)
		return func() { f(a, b, c) }
	}}
}

func fn4[A, B, C, D, R any](f func(A, B, C, D) R) function {
	return function{f, func(args []any) func() {
		a, b, c, d := args[0].(A), args[1].(B), args[2].(C), args[3].(D)
		return func() { f(a, b, c, d) }
	}}
}

func proc1[A any](f func(A)) function {
	return function{f, func(args []any) func() {
		a := args[0].(A)
		return func() { f(a) }
	}}
}

func proc2[A, B any](f func(A, B)) function {
	return function{f, func(args []any) func() {
		a, b := args[0].(A), args[1].(B)
		return func() { f(a, b) }
	}}
}

func proc3[A, B, C any](f func(A, B, C)) function {
	return function{f, func(args []any) func() {
		a, b, c := args[0].(A), args[1].(B), args[2].(C)
		return func() { f(a, b, c) }
	}}
}

func proc4[A, B, C, D any](f func(A, B, C, D)) function {
	return function{f, func(args []any) func() {
		a, b, c, d := args[0].(A), args[1].(B), args[2].(C), args[3].(D)
		return func() { f(a, b, c, d) }
	}}
}
