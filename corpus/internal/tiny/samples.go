package tiny

import "embed"

//go:embed samples
var sampleFiles embed.FS

// A Sample is a benchmark: a program with an argument that keeps the
// interpreter busy for some milliseconds.
type Sample struct {
	Name  string
	N     int64
	Text  string
	Funcs []Func
}

// Samples returns the benchmarks.
func Samples() []Sample {
	samples := []Sample{
		{Name: "fib", N: 24},
		{Name: "collatz", N: 1500},
		{Name: "mandelbrot", N: 48},
		{Name: "simpson", N: 20000},
		{Name: "primes", N: 10000},
	}
	for i := range samples {
		s := &samples[i]
		text, err := sampleFiles.ReadFile("samples/" + s.Name + ".tiny")
		if err != nil {
			panic(err)
		}
		s.Text, s.Funcs = string(text), mustCompile(string(text))
	}
	return samples
}
