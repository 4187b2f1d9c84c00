// Stackvm runs a guest on a small VM that has a JIT, and prints its result and its time.
// Run it again with RESIDUA=off to see the time without the JIT. docs/tutorial.md walks through it.
package main

import (
	_ "embed"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/residua/residua/gates/examples/stackvm/vm"
	"github.com/residua/residua/x64native/generated"
)

//go:embed collatz.txt
var guest string

func main() {
	reports := flag.String("reports", "", "save what the JIT did in `file`, for residua explain -run")
	flag.Parse()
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
	if *reports != "" {
		if err := saveReports(*reports); err != nil {
			log.Fatal(err)
		}
	}
}

func saveReports(name string) error {
	data, err := json.Marshal(generated.Reports())
	if err != nil {
		return err
	}
	return os.WriteFile(name, data, 0o666)
}
