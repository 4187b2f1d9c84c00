//go:build amd64 || arm64

package jit_test

import (
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/x64native/jit"
)

func TestLinkedGoSourceIsInlined(t *testing.T) {
	type order struct {
		Total float64
		Items int32
	}
	helpers := parse(t, `type order struct { Total float64; Items int32 }
		func Discount(o *order) float64 { if o.Items > 9 { return 0.5 }; return 1 }`)
	b := build.New()
	f := b.Func("Price", core.F64)
	o := f.Param("order", build.TypeFor[*order](b))
	f.Return(f.Mul(f.Load(f.FieldNamed(o, "Total")), b.Link("helpers", helpers).Call(f, "Discount", o)[0]))

	e := native(t)
	var symbols strings.Builder
	unit := must(jit.Compile(must(b.Program())(t), "Price", jit.PerfMap(&symbols)))(t)
	e.returns(unit, list(&order{30, 10}), 15.0)
	if strings.Count(symbols.String(), "\n") != 1 {
		t.Errorf("want one function, and got\n%s", &symbols)
	}
}

func TestFindInNativeCode(t *testing.T) {
	b := build.New()
	f := b.Func("F", core.Int, core.Int)
	text := f.Param("text", core.String)
	f.Return(f.Find(text, f.String("needle")), f.Find(text, f.IntOf(core.U8, 'l')))
	e, unit := engine{t, nil}, must(jit.Compile(must(b.Program())(t), "F"))(t)
	for n := range 300 {
		text := strings.Repeat("neede", 60)[:n] + "needle"[:6-n%2]
		e.returns(unit, list(text), strings.Index(text, "needle"), strings.IndexByte(text, 'l'))
	}
}
