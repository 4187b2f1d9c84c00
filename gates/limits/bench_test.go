//go:build amd64 || arm64

package limits

import (
	"maps"
	"slices"
	"testing"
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
