package main

import (
	"context"
	"fmt"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/x64native/jit"
	"github.com/tetratelabs/wazero/api"
)

// callSection compares the cost of a call into generated code, and of one out of it.
func callSection() section {
	names := []string{"wazero", "residua"}
	return section{"calls", names, func(c *config) error {
		t := newTable(c, "Calls", names)
		for _, r := range []struct {
			name, entry string
			inner       bool
		}{{"integer function", "add", false}, {"host call", "loop", true}, {"function that calls a host once", "once", false}} {
			err := t.measure(r.name, func(engine string) (task, error) {
				if engine == "wazero" {
					return wazeroCalls(r.entry, r.inner)
				}
				return residuaCalls(r.entry, r.inner)
			})
			if err != nil {
				return err
			}
		}
		return nil
	}}
}

// Each function returns a + b: by itself, by one call of the host, or by b calls.
const callSource = `package p

func next(x int64) int64

func add(a, b int64) int64  { return a + b }
func once(a, b int64) int64 { return next(a+b-1) }
func loop(a, b int64) int64 {
	for ; b != 0; b-- {
		a = next(a)
	}
	return a
}`

// callModule is callSource in WebAssembly.
const callModule = "\x00asm\x01\x00\x00\x00" +
	"\x01\x0c\x02\x60\x01\x7e\x01\x7e\x60\x02\x7e\x7e\x01\x7e" + // types: (i64) i64 and (i64, i64) i64
	"\x02\x0c\x01\x03env\x04next\x00\x00" +
	"\x03\x04\x03\x01\x01\x01" +
	"\x07\x15\x03\x03add\x00\x01\x04once\x00\x02\x04loop\x00\x03" +
	"\x0a\x2f\x03" +
	"\x07\x00\x20\x00\x20\x01\x7c\x0b" + // a + b
	"\x0c\x00\x20\x00\x20\x01\x7c\x42\x01\x7d\x10\x00\x0b" + // next(a + b - 1)
	"\x18\x00\x03\x40\x20\x00\x10\x00\x21\x00" + // loop: a = next(a)
	"\x20\x01\x42\x7f\x7c\x22\x01\x50\x45\x0d\x00\x0b" + // until --b == 0
	"\x20\x00\x0b"

func checkSum(got, want int64, err error) error {
	if err == nil && got != want {
		return fmt.Errorf("the sum is %d, want %d", got, want)
	}
	return err
}

// wazeroCalls uses wazero's fastest ways in and out. With inner set, one call makes all the repetitions.
func wazeroCalls(entry string, inner bool) (task, error) {
	ctx, runtime := context.Background(), newWazero()
	word := []api.ValueType{api.ValueTypeI64}
	next := api.GoFunc(func(_ context.Context, stack []uint64) { stack[0]++ })
	if _, err := runtime.NewHostModuleBuilder("env").NewFunctionBuilder().WithGoFunction(next, word, word).Export("next").Instantiate(ctx); err != nil {
		return task{}, err
	}
	module, err := runtime.Instantiate(ctx, []byte(callModule))
	if err != nil {
		return task{}, err
	}
	f, stack := module.ExportedFunction(entry), make([]uint64, 2)
	return task{close: func() { runtime.Close(ctx) }, repeat: func(n int) (err error) {
		calls, step := batches(n, inner)
		stack[0] = 0
		for ; calls > 0 && err == nil; calls-- {
			stack[1] = uint64(step)
			err = f.CallWithStack(ctx, stack)
		}
		return checkSum(int64(stack[0]), int64(n), err)
	}}, nil
}

func batches(n int, inner bool) (calls int, step int64) {
	if inner {
		return 1, int64(n)
	}
	return n, 1
}

type pair struct{ a, b int64 }

func compileCalls(entry string, options ...jit.Option) (*jit.Unit, error) {
	prog, err := gosrc.Compile("calls.go", []byte(callSource), entry)
	if err != nil {
		return nil, err
	}
	return jit.Compile(prog, entry, append(options, jit.Grant("next", func(x int64) int64 { return x + 1 }))...)
}

func residuaCalls(entry string, inner bool, options ...jit.Option) (task, error) {
	unit, err := compileCalls(entry, options...)
	if err != nil {
		return task{}, err
	}
	f, err := jit.Bind[pair, int64](unit)
	ctx := context.Background()
	return task{close: func() { unit.Close() }, repeat: func(n int) (err error) {
		var sum int64
		for calls, step := batches(n, inner); calls > 0 && err == nil; calls-- {
			sum, err = f.Call(ctx, pair{sum, step})
		}
		return checkSum(sum, int64(n), err)
	}}, err
}
