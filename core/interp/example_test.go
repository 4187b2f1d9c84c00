package interp_test

import (
	"fmt"
	"log"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/interp"
)

func Example() {
	p, err := core.Parse("mean.core", []byte(`func mean(sum int, n int) -> int {
	q = div sum, n
	return q
}`))
	if err != nil {
		log.Fatal(err)
	}
	checked, err := core.Check(p)
	if err != nil {
		log.Fatal(err)
	}
	program, results := interp.New(checked), make([]uint64, 1)
	var env interp.Env
	fmt.Println(program.Run(&env, 0, []uint64{42, 6}, results), results)
	fmt.Println(program.Run(&env, 0, []uint64{42, 0}, results))
	// Output:
	// <nil> [7]
	// mean.core:2:2: integer divide by zero
}
