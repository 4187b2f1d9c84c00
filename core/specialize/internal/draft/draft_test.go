package draft_test

import (
	"testing"

	"github.com/residua/residua/core/specialize/internal/fixture"
	"github.com/residua/residua/core/specialize/internal/partial"
)

func TestAVersionIsEvaluatedAgainOnlyIfItWidens(t *testing.T) {
	f := fixture.New(t, fixture.Interpreter, "+.")
	path, _ := f.Start()
	u, header := path.Residual, f.Drafts.Source.EntryOf(f.Entry, 1)
	v := u.NewVersion(&path.State)
	for i, step := range []struct {
		x              int64
		again, dynamic bool
	}{{0, true, false}, {0, false, false}, {1, true, true}, {2, false, true}} {
		path.Jump(v, path.Snapshot(header, []*partial.Value{partial.Integer(3), partial.Integer(step.x)}))
		if again := u.NextVersion() == v; again != step.again {
			t.Fatalf("edge %d: evaluated again: %t", i, again)
		}
		path.BeginVersion(v)
		if pc, x := path.Regs[f.Value("pc")], path.Regs[f.Value("x")]; pc.Dynamic() || (x.Form == partial.Input) != step.dynamic {
			t.Errorf("edge %d: pc is %+v and x is %+v", i, pc, x)
		}
	}
}

func TestTheFirstRevisionCounts(t *testing.T) {
	d, got := fixture.New(t, fixture.Interpreter, "").Drafts, 0
	d.Restart(func() { got = 1 })
	d.Restart(func() { got = 2 })
	d.Revision()
	if got != 1 {
		t.Errorf("revision %d was made", got)
	}
}
