// Package tiny is a small dynamically typed language,
// with a bytecode compiler, an interpreter, sample programs and a program generator.
//
//	func main(n) {
//		sum := 0
//		for i := 1; i <= n; i++ {
//			sum += 1.0 / i
//		}
//		return sum
//	}
//
// The syntax is Go's without types. A program is functions, one of them main
// of one parameter. Statements are :=, assignments, if, for, break and return;
// a function that reaches its end returns 0. The operators are
// + - * / % == != < <= > >= ! && ||, and int, float and sqrt are built in.
//
// A value is a wrapping 64-bit integer or a float. An operation on both kinds
// converts to float, except %, which converts to integer. Conditions give 0 or
// 1, and any number but zero is true.
//
// The file of [Run] stands alone and is available as [Source]. The parameter to
// make static is funcs.
package tiny

import (
	_ "embed"
	"fmt"
	"strconv"
)

// Source is the Go file that defines [Run].
//
//go:embed interp.go
var Source string

// String prints a float with a point or an exponent, and every NaN alike. Two
// values are therefore the same result exactly if their strings are equal.
func (v Value) String() string {
	if v.Tag == TagInt {
		return fmt.Sprint(v.integer())
	}
	s := fmt.Sprint(v.float())
	if _, err := strconv.Atoi(s); err == nil {
		return s + ".0"
	}
	return s
}
