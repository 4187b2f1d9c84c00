package definitional_test

import (
	"fmt"
	"log"

	"github.com/residua/residua/corpus/corevm0"
	"github.com/residua/residua/corpus/corevm0/definitional"
)

func ExampleCompile() {
	s, err := definitional.Compile(corevm0.Bounds())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(s.Residual.Program)
	// Output:
	// core 1
	//
	// func run(arg0 span[const f64]) -> f64 effects(bounds) {
	// 	tailcall execute.1(arg0)
	// }
	//
	// func execute.1(args_0 span[const f64]) -> f64 effects(bounds) {
	// 	%1: i64 = const 0
	// 	%2: i64 = const 1
	// 	%3 = load args_0, %1
	// 	%4 = load args_0, %2
	// 	return %4
	// }
}
