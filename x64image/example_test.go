package x64image_test

import (
	"errors"
	"fmt"
	"log"

	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64image"
	"github.com/residua/residua/x64image/compose"
	"github.com/residua/residua/x64image/reject"
	"github.com/residua/residua/x64target/codegen"
)

func ExampleVerify() {
	final, err := machineir.Parse([]byte(`
func "difference"
b0(v1: i64, v2: i64):
	v3: i64 = sub v1, v2
	ctxstore v3 #0
	return`))
	if err != nil {
		log.Fatal(err)
	}
	set, err := codegen.Compile(final, codegen.Options{})
	if err != nil {
		log.Fatal(err)
	}
	image, err := compose.Executable(set)
	if err != nil {
		log.Fatal(err)
	}
	verified, err := x64image.Verify(final, set, image)
	fmt.Println(verified.ArgWords(), verified.Stack().Bounded, err)

	// The same bytes do not compute a sum.
	final.Funcs[0].Instrs[3].Op = machineir.Add
	_, err = x64image.Verify(final, set, image)
	if rejection, ok := errors.AsType[*reject.Error](err); ok {
		fmt.Printf("%s: v%d: %v\n", rejection.Func, rejection.Value, rejection.Reason)
	}
	// Output:
	// 2 true <nil>
	// difference: v3: value differs
}
