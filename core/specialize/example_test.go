package specialize_test

import (
	"fmt"
	"log"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/specialize"
)

const calculator = `core 1
func run(code string, x int) -> int {
	jump step(0, x)
step(pc int, acc int):
	size = len code
	more = lt pc, size
	branch more, decode, done
decode:
	op = load code, pc
	next = add pc, 1
	switch op, 100: double, 115: square, default: step(next, acc)
double:
	twice = add acc, acc
	jump step(next, twice)
square:
	squared = mul acc, acc
	jump step(next, squared)
done:
	return acc
}`

// An interpreter and its guest program become the guest program alone.
func Example() {
	p, err := core.Parse("calculator.core", []byte(calculator))
	if err != nil {
		log.Fatal(err)
	}
	checked, err := core.Check(p)
	if err != nil {
		log.Fatal(err)
	}
	request, err := specialize.Validate(checked, specialize.Request{
		Entries: []string{"run"},
		Static:  []specialize.Static{{Path: "code", Value: specialize.Elements(core.String, []byte("dsd"))}},
	})
	if err != nil {
		log.Fatal(err)
	}
	result, err := request.Run()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v%v", result.Residual.Program, result.Report)
	// Output:
	// core 1
	//
	// func run(x int) -> int {
	// 	%1 = add x, x
	// 	%2 = mul %1, %1
	// 	%3 = add %2, %2
	// 	return %3
	// }
	// residual functions: 1, blocks: 1 (default policy)
	// calculator.core:3:2: loop with inferred keys pc; versions: 4
}
