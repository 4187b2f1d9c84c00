// Stackvm runs a guest on a small VM that has a JIT, and prints its result and its time.
// Run it again with RESIDUA=off to see the time without the JIT. docs/tutorial.md walks through it.
package main

import (
	_ "embed"
	"fmt"
	"log"
	"time"

	"github.com/residua/residua/gates/examples/stackvm/vm"
)

//go:embed collatz.txt
var guest string

func main() {
	program, err := vm.Assemble(guest)
	if err != nil {
		log.Fatal(err)
	}
	start := time.Now()
	result, err := vm.Run(program)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v\n%v\n", result, time.Since(start).Round(time.Millisecond))
}
