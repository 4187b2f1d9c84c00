//go:build amd64 || arm64

package backend

import (
	"fmt"
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/core/support/goldentest"
	"github.com/residua/residua/corpus/support/guests"
	"github.com/residua/residua/corpus/support/kernels"
	"github.com/residua/residua/x64native/jit"
	"github.com/residua/residua/x64native/pipeline"
	"github.com/residua/residua/x64target"
)

// TestLockedBytes holds the size and hash of the code for the whole corpus on every target,
// so that a change which is meant to leave the code alone can be seen to do so.
func TestLockedBytes(t *testing.T) {
	var got strings.Builder
	lock := func(name, file, source, entry string, options ...jit.Option) {
		prog, err := gosrc.Compile(file, []byte(source), entry)
		if err != nil {
			t.Fatal(err)
		}
		var stages jit.Stages
		if _, err := jit.Translate(prog, entry, append(options, jit.Target(x64target.Baseline), jit.Trace(&stages))...); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if stages.Lowered == nil {
			t.Skip("this platform has no native code")
		}
		residual, err := core.Check(stages.Core)
		if err != nil {
			t.Fatal(err)
		}
		// Unlike jit, the pipeline also compiles for a target that this processor lacks.
		for _, target := range x64target.Targets() {
			_, image, err := pipeline.Compile(residual, []int{stages.Core.Func(entry)}, pipeline.Options{Target: target, Deoptimize: true})
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			fmt.Fprintf(&got, "%.16s %6d %-8v %s\n", image.CodeHash().String(), image.Len(), target, name)
		}
	}
	for _, k := range kernels.All() {
		lock(k.Name, k.File, string(k.Source), k.Entry)
	}
	for _, g := range guests.All() {
		lock(g.Name, "guest.go", g.Source, g.Entry)
		for _, run := range g.Samples() {
			var statics []jit.Option
			for _, s := range run.Static {
				statics = append(statics, jit.Static(s.Path, s.Value))
			}
			lock(g.Name+" on "+run.Name, "guest.go", g.Source, g.Entry, statics...)
		}
	}
	goldentest.Check(t, "testdata/locked.txt", got.String())
}
