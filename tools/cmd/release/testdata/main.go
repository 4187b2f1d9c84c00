// This program is a user's first: it specializes a small interpreter to a guest
// program and calls the result.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/x64native/jit"
)

type input struct {
	Mem []int64
	Acc int64
}

func main() {
	src, err := os.ReadFile(os.Args[1])
	check(err)
	prog, err := gosrc.Compile("vm.go", src, "Run")
	check(err)
	unit, err := jit.Compile(prog, "Run", jit.Static("code", []int64{0, 1, 2}))
	check(err)
	defer unit.Close()

	ctx, mem := context.Background(), []int64{4, 6}
	results, err := unit.Call(ctx, mem, 3)
	check(err)
	fmt.Println(results[0], mem)

	run, err := jit.Bind[input, int64](unit)
	check(err)
	out, err := run.Call(ctx, input{mem, 3})
	check(err)
	fmt.Println(out, mem)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
