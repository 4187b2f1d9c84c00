package library_test

import (
	"os"
	"reflect"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/support/library"
)

func TestFunctionsAreReadOnDemand(t *testing.T) {
	for _, path := range []string{"../../testdata/text/tour.core", "../../testdata/text/heap.core"} {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		p, err := core.Parse(path, text)
		if err != nil {
			t.Fatal(err)
		}
		index := library.Index{Roles: map[int]library.Role{1: library.Pure}, Values: []library.FuncValue{{Symbol: "p.f"}}}
		stored := library.Encode(p, index)
		l, err := library.Open("stored", string(stored))
		if err != nil {
			t.Fatal(err)
		}
		if !reflect.DeepEqual(l.Index, index) {
			t.Errorf("the index is %v, want %v", l.Index, index)
		}
		for i := len(p.Funcs) - 1; i >= 0; i-- {
			if blocks := l.Program.Funcs[i].Blocks; len(blocks) > 0 && blocks[0].End.Kind != core.Unfinished {
				t.Errorf("%s was read before it was asked for", p.Funcs[i].Name)
			}
			if _, err := l.Func(i); err != nil {
				t.Fatal(err)
			}
		}
		if l.Program.StringWithPositions() != p.StringWithPositions() {
			t.Errorf("%s came back as\n%v", path, l.Program)
		}
		if reached, err := l.Reached(len(p.Funcs) - 1); err != nil {
			t.Error(err)
		} else if _, err := core.Check(reached); err != nil {
			t.Error(err)
		}
		if _, err := library.Open("short", string(stored[:len(stored)-9])); err == nil {
			t.Error("a library without its end was accepted")
		}
	}
}
