package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/residua/residua/gates/examples/stackvm/vm"
)

func run(source string) string {
	program, err := vm.Assemble(source)
	if err != nil {
		return err.Error()
	}
	result, err := vm.Run(program)
	if err != nil {
		return err.Error()
	}
	return result.String()
}

func TestErrors(t *testing.T) {
	for source, want := range map[string]string{
		">out": `there is no label "out"`, "1 0 /": "1 is divided by zero", "list 1 +": "[] and 1 are not both integers",
		"1 2 append": "1 is not a list", "1": "the program ends without a return",
	} {
		if got := run(source); got != want {
			t.Errorf("%s gives %q, not %q", source, got, want)
		}
	}
}

func TestGuest(t *testing.T) {
	const limit = 1000
	var records []int
	for start, most := 1, 0; start < limit; start++ {
		steps := 0
		for n := start; n > 1; steps++ {
			n = [...]int{n / 2, 3*n + 1}[n%2]
		}
		if steps > most {
			most, records = steps, append(records, start)
		}
	}
	if got := run(strings.Replace(guest, "100000", fmt.Sprint(limit), 1)); got != fmt.Sprint(records) {
		t.Errorf("the guest gives %s, not %v", got, records)
	}
}
