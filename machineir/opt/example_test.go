package opt_test

import (
	"fmt"
	"log"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/machineir/lower"
	"github.com/residua/residua/machineir/opt"
)

func Example() {
	src, err := gosrc.Compile("gather.go", []byte(`package p

func Gather(out, table []int, at []uint8) {
	for i := range out {
		out[i] = table[at[i]]
	}
}`), "Gather")
	if err != nil {
		log.Fatal(err)
	}
	p := lower.Program(src, []int{src.Func("Gather")}, lower.Options{})
	report, err := opt.Run(p, opt.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(report.Format(p.Positions))
	// Output:
	// gather.go:4:2: loop: versioned: 1 of its checks hoisted; unrolled: 4 iterations at a time; polls once a strip
	// gather.go:5:20: bounds check at loop depth 1, only in the remainder or fallback loop
	// gather.go:5:17: bounds check at loop depth 1
}
