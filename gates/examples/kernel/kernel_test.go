//go:build amd64 || arm64

package kernel_test

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/residua/residua/gates/examples/kernel"
)

func Example() {
	smooth, err := kernel.NewFilter([]float32{0.25, 0.5, 0.25})
	if err != nil {
		log.Fatal(err)
	}
	defer smooth.Close()
	out := make([]float32, 8)
	n, err := smooth.Apply(context.Background(), []float32{0, 0, 8, 0, 4}, out)
	fmt.Println(out[:n], err)
	// Output: [2 4 3] <nil>
}

func noise(n int) []float32 {
	rng, samples := rand.New(rand.NewPCG(uint64(n), 0)), make([]float32, n)
	for i := range samples {
		samples[i] = rng.Float32() - 0.5
	}
	return samples
}

func newFilter(t testing.TB, taps []float32) *kernel.Filter {
	filter, err := kernel.NewFilter(taps)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { filter.Close() })
	return filter
}

func TestAgainstGo(t *testing.T) {
	for _, taps := range [][]float32{nil, noise(1), noise(7), noise(100)} {
		filter := newFilter(t, taps)
		for _, n := range []int{0, 6, 7, 40, 1000} {
			samples, got, want := noise(n), make([]float32, 900), make([]float32, 900)
			count, err := filter.Apply(t.Context(), samples, got)
			if err != nil || count != kernel.Convolve(taps, samples, want) || !slices.Equal(got, want) {
				t.Errorf("%d taps on %d samples differ from Go: %d, %v", len(taps), n, count, err)
			}
		}
	}
}

func BenchmarkConvolve(b *testing.B) {
	taps, samples, out := noise(7), noise(4096), make([]float32, 4096)
	b.Run("go", func(b *testing.B) {
		for b.Loop() {
			kernel.Convolve(taps, samples, out)
		}
	})
	b.Run("residua", func(b *testing.B) {
		for filter := newFilter(b, taps); b.Loop(); {
			filter.Apply(b.Context(), samples, out)
		}
	})
}
