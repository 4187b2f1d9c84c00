//go:build amd64 || arm64

package differential_test

import (
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/corpus/support/gen"
	"github.com/residua/residua/corpus/support/kernels"
)

// TestCoreText holds that generated programs, and those from Go source, survive Core's text form.
func TestCoreText(t *testing.T) {
	var programs []*core.Program
	for n := range uint64(200) {
		programs = append(programs, gen.Numbered(n, gen.All|gen.Heap).Program)
	}
	for _, k := range kernels.All() {
		p, err := gosrc.Compile(k.File, k.Source, k.Entry)
		if err != nil {
			t.Fatal(err)
		}
		programs = append(programs, p)
	}
	for _, p := range programs {
		text := p.StringWithPositions()
		again, err := core.Parse("printed.core", []byte(text))
		if err != nil || again.Hash() != p.Hash() || again.StringWithPositions() != text {
			t.Fatalf("this does not read back as it was: %v\n%s", err, text)
		}
	}
}
