package analysis_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/specialize/internal/analysis"
	"github.com/residua/residua/core/specialize/internal/fixture"
)

func TestMarksOfAnInterpreter(t *testing.T) {
	f := fixture.New(t, fixture.Interpreter, "+.")
	const shown = analysis.Opcode | analysis.Fetch
	for name, want := range map[string]analysis.Mark{"op": analysis.Opcode, "pc": analysis.Fetch, "code": analysis.Fetch, "x": 0} {
		if got := f.Drafts.Source.Relevance.Of(f.Entry, f.Value(name)) & shown; got != want {
			t.Errorf("%s has the marks %b, want %b", name, got, want)
		}
	}
	header := f.Drafts.Source.EntryOf(f.Entry, 1)
	if want := []core.Value{f.Value("pc"), f.Value("x"), f.Value("code")}; !slices.Equal(header.Live, want) || !f.Entry.Around(1).Fetches {
		t.Errorf("the loop has the live values %v, want %v, and is %+v", header.Live, want, f.Entry.Around(1))
	}
	if fixture.New(t, fixture.Interpreter, "").Entry.Around(1).Fetches {
		t.Error("dynamic code counts as a guest program")
	}
}

func TestLayout(t *testing.T) {
	f := fixture.New(t, "record vm {flag u16, regs [4]int, pair {int, f64}}\nfunc run(m *vm) {\n return\n}", "")
	l := f.Drafts.Source.Layouts.Of(f.Entry.Types[0].Elem())
	got := fmt.Sprint(l.Granule, l.Arrays)
	for _, a := range l.Atoms {
		got += fmt.Sprint(" ", a.Name, "@", a.Offset)
	}
	if want := "1 [{8 40}] .flag@0 .pair.0@40 .pair.1@48"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
