package mutation

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"math"
	"testing"
	"time"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/corpus/support/kernels"
	"github.com/residua/residua/x64native/jit"
)

// BenchmarkVerify sets the time to decode and validate each kernel beside the time
// that go/parser and go/types take on its source. Each is the least of interleaved rounds.
func BenchmarkVerify(b *testing.B) {
	for _, k := range kernels.All() {
		typeCheck := func() error {
			files := token.NewFileSet()
			file := must(parser.ParseFile(files, k.File, k.Source, parser.ParseComments|parser.SkipObjectResolution))
			info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
			_, err := new(types.Config).Check("kernel", files, []*ast.File{file}, info)
			return err
		}
		if typeCheck() != nil {
			continue // it imports a package
		}
		b.Run(k.Name, func(b *testing.B) {
			var stages jit.Stages
			if _, err := jit.Translate(must(gosrc.Compile(k.File, k.Source, k.Entry)), k.Entry, jit.RequireNative(), jit.Trace(&stages)); err != nil {
				b.Skip(err)
			}
			ours, theirs := math.Inf(1), math.Inf(1)
			for b.Loop() {
				ours = min(ours, microseconds(func() { must(stages.Artifact.Verify(nil)) }))
				theirs = min(theirs, microseconds(func() { typeCheck() }))
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ours, "verify-µs")
			b.ReportMetric(theirs, "go/types-µs")
			b.ReportMetric(ours/theirs, "ratio")
		})
	}
}

func microseconds(run func()) float64 {
	const runs = 20
	start := time.Now()
	for range runs {
		run()
	}
	return time.Since(start).Seconds() * 1e6 / runs
}
