package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/residua/residua/core/specialize/internal/engine"
	"github.com/residua/residua/core/specialize/internal/fixture"
	"github.com/residua/residua/core/specialize/internal/policy"
	"github.com/residua/residua/core/specialize/internal/residual"
)

// iterations returns the program counters of the versions and of the iterations that those run through.
func iterations(t *testing.T, text, code string) (stops, passed []uint64) {
	f := fixture.New(t, text, code)
	if engine.Run(f.Drafts, policy.New(policy.Rules{}, false), []int{0}, f.Bound) != nil {
		t.Fatal("the attempt wants a revision")
	}
	for _, v := range residual.Write(f.Drafts, 1, false).Funcs[0].Order {
		if v.Loop != nil && (v.Member == nil || v.Dispatcher) {
			t.Fatal("the program counter is dynamic")
		} else if v.Loop != nil {
			stops = append(stops, v.Member.Keys[0].Bits)
		}
		for _, through := range v.Passed {
			passed = append(passed, through.Member.Keys[0].Bits)
		}
	}
	return stops, passed
}

func TestPathsStopOnlyWhereTheGuestBranchesOrMerges(t *testing.T) {
	if got, want := fmt.Sprint(iterations(t, fixture.Interpreter, "++--<+.")), "[0 2 5] [1 3 4 6]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestASelectedCounterIsSwitchedOnExactly(t *testing.T) {
	text := strings.Replace(fixture.Interpreter, "branch again, loop(target, x), loop(next, x)", "to = select again, target, next\n jump loop(to, x)", 1)
	if got, want := fmt.Sprint(iterations(t, text, "--<.")), "[0 3] [1 2]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
