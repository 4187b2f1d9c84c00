//go:build amd64 || arm64

package limits

import (
	"context"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/x64native/jit"
)

// BenchmarkLarge times a result or a refusal. To see the peak memory of one input, run it alone under time -v.
func BenchmarkLarge(b *testing.B) {
	inputs := maps.Clone(large)
	for _, sources := range []map[string]string{explosive, endless} {
		for name, source := range sources {
			inputs[name] = func() error { return compileGo(source) }
		}
	}
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		b.Run(name, func(b *testing.B) {
			var err error
			for b.Loop() {
				err = inputs[name]()
			}
			b.Logf("error: %.200v", err)
		})
	}
}

// A stopwatch is a context that notes the longest time between two looks at it.
type stopwatch struct {
	context.Context
	last    time.Time
	longest time.Duration
}

func (s *stopwatch) Err() error {
	now := time.Now()
	s.last, s.longest = now, max(s.longest, now.Sub(s.last))
	return nil
}

// BenchmarkCancel reports the longest that jit.Compile would go on after its context is done.
func BenchmarkCancel(b *testing.B) {
	for name, line := range map[string]string{"straight": "x = x*y + #", "branches": "if x > # { x -= y }"} {
		b.Run(name, func(b *testing.B) {
			prog := must(gosrc.Compile("a.go", []byte("package p\n"+goBody(lines(50_000, line))), "F"))
			watch := &stopwatch{Context: context.Background()}
			for b.Loop() {
				watch.last = time.Now()
				if err := compile(prog, nil, jit.Context(watch)); err != nil {
					b.Fatal(err)
				}
			}
			b.ReportMetric(float64(watch.longest.Milliseconds()), "ms/gap")
		})
	}
}
