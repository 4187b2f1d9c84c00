package main

import (
	"context"
	"slices"

	"github.com/residua/residua/corpus/support/kernels"
)

// A compiler gives the task of turning a kernel, already in its input language,
// into callable code.
type compiler struct {
	name    string
	prepare func(kernels.Kernel) (task, error)
}

// compileSection compares compile times.
func compileSection() section {
	compilers := []compiler{
		{"wazero", wazeroCompilation},
		{"residua", residuaCompilation(false)},
		{"residua-from-go", residuaCompilation(true)},
	}
	var names []string
	for _, c := range compilers {
		names = append(names, c.name)
	}
	return section{"compile", names, func(c *config) error {
		t := newTable(c, "Compile time", names)
		for _, k := range c.selectedKernels() {
			err := t.measure(k.Name, func(name string) (task, error) {
				return compilers[slices.Index(names, name)].prepare(k)
			})
			if err != nil {
				return err
			}
		}
		finishKernels(t)
		return nil
	}}
}

// compilation returns a task that times compile. The function that compile
// returns releases the code, outside the timed part.
func compilation(compile func() (release func(), err error)) task {
	var release func()
	reset := func() {
		if release != nil {
			release()
			release = nil
		}
	}
	return task{reset: reset, close: reset, repeat: looped(func() (err error) {
		release, err = compile()
		return err
	})}
}

// wazeroCompilation times CompileModule on a module of the kernel alone.
// Closing the compiled module evicts it from wazero's cache.
func wazeroCompilation(k kernels.Kernel) (task, error) {
	c, err := kernelTwin(k)
	if err != nil {
		return task{}, err
	}
	binary, err := buildWasm(c, "", k.Entry)
	if err != nil {
		return task{}, err
	}
	ctx, runtime := context.Background(), newWazero()
	t := compilation(func() (func(), error) {
		compiled, err := runtime.CompileModule(ctx, binary)
		if err != nil {
			return nil, err
		}
		return func() { compiled.Close(ctx) }, nil
	})
	t.close = func() { runtime.Close(ctx) }
	return t, nil
}
