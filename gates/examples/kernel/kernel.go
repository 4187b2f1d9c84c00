// Package kernel is an example of compiling Go source at run time. Convolve is
// ordinary Go, which the toolchain compiles and tests; a Filter is the same
// source, compiled again for taps that the program learns only as it runs.
package kernel

import (
	"context"
	_ "embed"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/x64native/jit"
)

//go:embed convolve.go
var source []byte

// Filter is Convolve with its taps fixed. It is safe for concurrent use.
type Filter struct {
	unit     *jit.Unit
	convolve *jit.Func[buffers, int]
}

// buffers holds the parameters of Convolve that are not static, in order.
type buffers struct{ Samples, Out []float32 }

// NewFilter compiles Convolve for a snapshot of taps.
func NewFilter(taps []float32, options ...jit.Option) (*Filter, error) {
	prog, err := gosrc.Compile("convolve.go", source, "Convolve")
	if err != nil {
		return nil, err
	}
	unit, err := jit.Compile(prog, "Convolve", append([]jit.Option{jit.Static("taps", taps)}, options...)...)
	if err != nil {
		return nil, err
	}
	convolve, err := jit.Bind[buffers, int](unit)
	if err != nil {
		unit.Close()
		return nil, err
	}
	return &Filter{unit, convolve}, nil
}

// Apply gives the results of Convolve, bit for bit.
func (f *Filter) Apply(ctx context.Context, samples, out []float32) (int, error) {
	return f.convolve.Call(ctx, buffers{samples, out})
}

// Close frees the filter's code.
func (f *Filter) Close() error { return f.unit.Close() }
