package differential

import (
	"context"
	"fmt"
	"reflect"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/corpus/support/gen"
	"github.com/residua/residua/x64native/jit"
)

// unitEngine is Compiled for a caller that needs only the engine.
func unitEngine(name string, p *core.Program, static []bool, options ...jit.Option) (Engine, error) {
	engine, _, err := Compiled(name, p, static, options...)
	return engine, err
}

// Compiled returns the engine that calls a program through package jit, as a user does, with
// Go values, and its unit. The parameters for which static is true must be fixed by the options.
// A grant among the options replaces the host of the case.
func Compiled(name string, p *core.Program, static []bool, options ...jit.Option) (Engine, *jit.Unit, error) {
	var current *Call
	hosts := jit.Grants{}
	for i, h := range p.Hosts {
		hosts[h.Name] = hostFunc(h, func(args, results []uint64) { _ = current.host(i, args, results) })
	}
	unit, err := jit.Compile(p, p.Funcs[0].Name, append([]jit.Option{hosts, jit.Extern(gen.ExternName, gen.ExternValue)}, options...)...)
	if err != nil {
		return Engine{}, nil, fmt.Errorf("%s: %w", name, err)
	}
	return Engine{name, func(c *Call) error {
		current = c
		var args []any
		for i := range c.test.Args {
			if static == nil || !static[i] {
				args = append(args, c.goValue(i))
			}
		}
		results, err := unit.Call(context.Background(), args...)
		for i, result := range results {
			c.Results[i] = bitsOf(reflect.ValueOf(result), p.Funcs[0].Results[i].Kind())
		}
		return err
	}}, unit, nil
}

func goType(t *core.Type) reflect.Type {
	g, err := jit.GoType(t)
	if err != nil {
		panic(err) // A case has no recursive types.
	}
	return g
}

// goValue returns an argument as Go has it. A slice is the call's own memory.
func (c *Call) goValue(i int) any {
	arg, t := c.test.Args[i], c.paramType(i)
	if t.Kind().IsView() {
		return reflect.SliceAt(goType(t.Elem()), c.address(i), arg.Cap).Slice(0, arg.Len).Interface()
	}
	return scalarOf(t, arg.Bits).Interface()
}

// scalarOf and bitsOf go through memory, as a conversion could change the bits of a NaN.
func scalarOf(t *core.Type, bits uint64) reflect.Value {
	return reflect.NewAt(goType(t), unsafe.Pointer(&bits)).Elem()
}

func bitsOf(v reflect.Value, k op.Kind) uint64 {
	var bits uint64
	reflect.NewAt(v.Type(), unsafe.Pointer(&bits)).Elem().Set(v)
	return k.Wrap(bits)
}

// hostFunc makes a Go function of a host's signature from one on words.
func hostFunc(h core.Host, onWords func(args, results []uint64)) any {
	var in, out []reflect.Type
	for _, t := range h.Params {
		in = append(in, goType(t))
	}
	for _, t := range h.Results {
		out = append(out, goType(t))
	}
	return reflect.MakeFunc(reflect.FuncOf(in, out, false), func(args []reflect.Value) (results []reflect.Value) {
		words, answers := make([]uint64, len(args)), make([]uint64, len(out))
		for i, arg := range args {
			words[i] = bitsOf(arg, h.Params[i].Kind())
		}
		onWords(words, answers)
		for i, bits := range answers {
			results = append(results, scalarOf(h.Results[i], bits))
		}
		return results
	}).Interface()
}
