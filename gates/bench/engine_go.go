package main

import "github.com/residua/residua/corpus/support/kernels"

// goEngine runs the kernels as go build compiled them into this program.
func goEngine() engine {
	return engine{"go", func(k kernels.Kernel, args []any) (instance, error) {
		return goInstance{k, args, k.Bind(args)}, nil
	}}
}

type goInstance struct {
	kernel kernels.Kernel
	args   []any
	run    func()
}

func (g goInstance) call() ([]any, error) { return g.kernel.Call(g.args), nil }

func (g goInstance) repeat(n int) error {
	for range n {
		g.run()
	}
	return nil
}

func (goInstance) close() {}
