package build_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/op"
)

// A method that has the name of a scalar op, and takes only values, emits that op on its operands in order.
func TestMethodsEmitTheirOps(t *testing.T) {
	tested, letters := 0, strings.NewReplacer(".", "", "_", "")
	for method := range reflect.TypeFor[*build.Func]().Methods() {
		for code := op.Op(1); code.Valid(); code++ {
			if !code.IsScalar() || !strings.EqualFold(method.Name, letters.Replace(code.String())) ||
				method.Type.In(1) != reflect.TypeFor[build.Value]() {
				continue
			}
			for _, operand := range []*core.Type{core.I64, core.F64} {
				want := emitted(operand, method.Type.NumIn()-1, func(f *build.Func, args []build.Value) { f.Op(code, args...) })
				got := emitted(operand, method.Type.NumIn()-1, func(f *build.Func, args []build.Value) {
					in := []reflect.Value{reflect.ValueOf(f)}
					for _, arg := range args {
						in = append(in, reflect.ValueOf(arg))
					}
					method.Func.Call(in)
				})
				if got != want {
					t.Errorf("%s does not emit %v on %v", method.Name, code, operand)
				} else if got != "" {
					tested++
				}
			}
		}
	}
	if tested < 50 {
		t.Errorf("only %d methods and types were tried", tested)
	}
}

// emitted returns the hash of a function of n parameters, or "" if it is ill-typed.
func emitted(operand *core.Type, n int, body func(*build.Func, []build.Value)) string {
	b := build.New()
	f := b.Func("f")
	var args []build.Value
	for _, name := range []string{"x", "y", "z"}[:n] {
		args = append(args, f.Param(name, operand))
	}
	body(f, args)
	f.Return()
	p, err := b.Program()
	if err != nil {
		return ""
	}
	return p.Hash().String()
}
