package guests_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/residua/residua/corpus/support/guests"
)

func ExampleAll() {
	tiny := guests.All()[3]
	run := tiny.Samples()[0]
	fmt.Println(tiny.Name, run.Name, run.Args, run.Go())
	// Output: tiny fib [24] 46368
}

func TestSamplesCanBeRepeated(t *testing.T) {
	for _, g := range guests.All() {
		if strings.Contains(g.Undirected(), "residua:") || !strings.Contains(g.Source, "func "+g.Entry+"(") {
			t.Errorf("%s: the source keeps a directive or lacks its entry", g.Name)
		}
		for _, run := range g.Samples() {
			first := run.Go()
			if run.Reset != nil {
				run.Reset()
			}
			if second := run.Go(); second != first {
				t.Errorf("%s %s gives %v, then %v", g.Name, run.Name, first, second)
			}
		}
	}
}
