package main

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/corpus/support/kernels"
	"github.com/residua/residua/x64native/jit"
)

// residuaEngine compiles the kernels' Go source, specialized to their static arguments.
func residuaEngine(name string, options ...jit.Option) engine {
	return engine{name, func(k kernels.Kernel, args []any) (instance, error) {
		prog, err := gosrc.Compile(k.File, k.Source, k.Entry)
		if err != nil {
			return nil, err
		}
		statics, rest := splitStatic(k, args)
		return loadResidua(prog, k.Entry, rest, append(statics, options...)...)
	}}
}

func loadResidua(prog *core.Program, entry string, args []any, options ...jit.Option) (instance, error) {
	var stages jit.Stages
	unit, err := jit.Compile(prog, entry, append(options, jit.Trace(&stages))...)
	if err != nil {
		return nil, err
	}
	if unit.Stats().Fallbacks > 0 {
		form := "with checks kept"
		if stages.Artifact.Final.AsLowered {
			form = "unoptimized"
		}
		fmt.Fprintf(os.Stderr, "%s fell back, and runs %s: %v\n", entry, form, stages.Artifact.Unproved)
	}
	r := residuaInstance{unit, args, unit.NewFrame()}
	for i, arg := range args {
		r.set(i, arg)
	}
	return r, nil
}

// splitStatic returns the options that fix k's static arguments, and the other arguments.
func splitStatic(k kernels.Kernel, args []any) (statics []jit.Option, rest []any) {
	for i, arg := range args {
		if at := slices.IndexFunc(k.Static, func(p kernels.Param) bool { return p.Index == i }); at >= 0 {
			statics = append(statics, jit.Static(k.Static[at].Name, arg))
		} else {
			rest = append(rest, arg)
		}
	}
	return statics, rest
}

type residuaInstance struct {
	unit  *jit.Unit
	args  []any
	frame *jit.Frame
}

// set gives the frame an argument. One that is set as an any is converted at every call.
func (r residuaInstance) set(i int, arg any) {
	switch arg := arg.(type) {
	case int:
		jit.Set(r.frame, i, arg)
	case int64:
		jit.Set(r.frame, i, arg)
	case float64:
		jit.Set(r.frame, i, arg)
	case []byte:
		jit.Set(r.frame, i, arg)
	case []int32:
		jit.Set(r.frame, i, arg)
	case []int64:
		jit.Set(r.frame, i, arg)
	case []uint64:
		jit.Set(r.frame, i, arg)
	case []float32:
		jit.Set(r.frame, i, arg)
	case []float64:
		jit.Set(r.frame, i, arg)
	default:
		jit.Set(r.frame, i, arg)
	}
}

func (r residuaInstance) call() ([]any, error) { return r.unit.Call(context.Background(), r.args...) }

func (r residuaInstance) repeat(n int) error {
	for range n {
		if err := r.frame.Call(context.Background()); err != nil {
			return err
		}
	}
	return nil
}

func (r residuaInstance) close() { r.unit.Close() }

// residuaCompilation times jit.Compile, from Core to mapped code, or with fromSource from the kernel's Go source.
func residuaCompilation(fromSource bool) func(kernels.Kernel) (task, error) {
	return func(k kernels.Kernel) (task, error) {
		prog, err := gosrc.Compile(k.File, k.Source, k.Entry)
		return compilation(func() (release func(), err error) {
			if fromSource {
				prog, err = gosrc.Compile(k.File, k.Source, k.Entry)
				if err != nil {
					return nil, err
				}
			}
			unit, err := jit.Compile(prog, k.Entry)
			if err != nil {
				return nil, err
			}
			return func() { unit.Close() }, nil
		}), err
	}
}
