//go:build amd64 || arm64

package specialization_test

import (
	"context"
	"fmt"
	"log"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/corpus/brainfuck"
	"github.com/residua/residua/x64native/jit"
)

// The program of docs/tutorial.md.
func Example() {
	program, err := brainfuck.Compile(",[+.,]")
	if err != nil {
		log.Fatal(err)
	}
	interpreter, err := gosrc.Compile("interp.go", []byte(brainfuck.Source), "Run")
	if err != nil {
		log.Fatal(err)
	}
	unit, err := jit.Compile(interpreter, "Run", jit.Static("code", program.Code), jit.Static("jumps", program.Jumps))
	if err != nil {
		log.Fatal(err)
	}
	defer unit.Close()

	type args struct{ Tape, Input, Output []byte }
	run, err := jit.Bind[args, int](unit)
	if err != nil {
		log.Fatal(err)
	}
	output := make([]byte, 16)
	n, err := run.Call(context.Background(), args{make([]byte, 100), []byte("HAL"), output})
	fmt.Println(string(output[:n]), err)

	_, err = run.Call(context.Background(), args{make([]byte, 100), []byte("HAL"), output[:2]})
	fmt.Println(err)
	// Output:
	// IBM <nil>
	// interp.go:22:10: index or slice bounds out of range
}
