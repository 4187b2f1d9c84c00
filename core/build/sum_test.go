//go:build amd64 || arm64

package build_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/op"
)

// TestSumStartsAfresh also numbers terms with a narrow type, and below zero.
func TestSumStartsAfresh(t *testing.T) {
	b := build.New()
	f := b.Func("f", core.F32)
	last := f.Var("last", f.Float32(0))
	f.Range(f.Int(3), func(build.Value) {
		sum := f.Sum(core.F32)
		f.AddTerm(sum, f.IntOf(core.I8, -1), f.Float32(1<<24))
		f.AddTerm(sum, f.IntOf(core.I8, 0), f.Float32(1))
		f.AddTerm(sum, f.IntOf(core.I8, 32), f.Float32(1))
		f.Set(last, f.Total(sum))
	})
	f.Return(f.Get(last))
	gives(t, b, nil, uint64(math.Float32bits(1<<24+2)))
}

func TestOverlapTraps(t *testing.T) {
	b := build.New()
	f := b.Func("f")
	all := f.View(core.ViewOf(op.Span, core.U8, true), f.Scratch(core.ArrayOf(8, core.U8)))
	part := func(from, to int64) build.Value { return f.Reslice(all, f.Int(from), f.Int(to)) }
	input := f.View(core.SpanOf(core.U8), part(4, 8))
	f.AssumeApart(input, input, part(0, 4))
	f.AssumeApart(part(0, 2), input, part(3, 5))
	f.Return()
	_, err := run(t, b)
	if trap, ok := errors.AsType[*core.Trap](err); !ok || trap.Code != op.User || !strings.Contains(err.Error(), "views 1 and 2 overlap") {
		t.Errorf("got %v", err)
	}
}

func TestBadSumsAndAssumptions(t *testing.T) {
	for want, body := range map[string]func(f *build.Func){
		"a sum needs a float type": func(f *build.Func) { f.Total(f.Sum(core.Int)) },
		"and has no type":          func(f *build.Func) { f.Sum(nil) },
		"zero Value":               func(f *build.Func) { f.AddTerm(build.Sum{}, f.Int(0), f.Float(1)) },
		"f32":                      func(f *build.Func) { f.AddTerm(f.Sum(core.F64), f.Int(0), f.Float32(1)) },
		"needs an integer":         func(f *build.Func) { f.AddTerm(f.Sum(core.F32), f.Float(0), f.Float32(1)) },
		"is the zero":              func(f *build.Func) { f.AddTerm(f.Sum(core.F32), build.Value{}, f.Float32(1)) },
		"only views can be apart":  func(f *build.Func) { f.AssumeApart(f.String("a"), f.Int(0)) },
	} {
		b := build.New()
		f := b.Func("f")
		body(f)
		f.Return()
		if _, err := b.Program(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
