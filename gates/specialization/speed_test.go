//go:build amd64 || arm64

package specialization

import (
	"testing"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/corpus/support/guests"
	"github.com/residua/residua/x64native/jit"
)

// BenchmarkSpecialize takes each guest's samples from Core to checked residual Core.
func BenchmarkSpecialize(b *testing.B) {
	for _, g := range guests.All() {
		b.Run(g.Name, func(b *testing.B) {
			p, err := gosrc.Compile(g.Name+".go", []byte(g.Source), g.Entry)
			if err != nil {
				b.Fatal(err)
			}
			samples := g.Samples()
			b.ReportAllocs()
			for b.Loop() {
				for _, run := range samples {
					unit, err := compileRun(g, p, run, jit.Interpret())
					if err != nil {
						b.Fatal(err)
					}
					unit.Close()
				}
			}
		})
	}
}
