package policy_test

import (
	"strings"
	"testing"

	"github.com/residua/residua/core/specialize/internal/draft"
	"github.com/residua/residua/core/specialize/internal/fixture"
	"github.com/residua/residua/core/specialize/internal/partial"
	"github.com/residua/residua/core/specialize/internal/policy"
)

func TestChooseKeys(t *testing.T) {
	directed := strings.Replace(fixture.Interpreter, "	op =", "	key x\n	op =", 1)
	for _, test := range []struct {
		text  string
		plain bool
		want  string
	}{
		{text: fixture.Interpreter, want: "pc"},
		{text: fixture.Interpreter, plain: true},
		{text: directed, want: "pcx"},
	} {
		f, p := fixture.New(t, test.text, "+."), policy.New(policy.Rules{}, false)
		if test.plain {
			p.FallBack()
		}
		path, ev := f.Start()
		st := path.Snapshot(f.Drafts.Source.EntryOf(f.Entry, 1), []*partial.Value{partial.Integer(0), partial.Integer(0)})
		got := ""
		for _, k := range policy.NewKeys(p, f.Drafts, path, ev).ChooseKeys(st, f.Entry.Around(1)) {
			got += k.Name
		}
		if got != test.want {
			t.Errorf("got the keys %q for %+v", got, test)
		}
	}
}

func TestStrictKeepsACallWhoseControlIsDynamic(t *testing.T) {
	f := fixture.New(t, "func run() {\n return\n}", "")
	caller := &draft.Frame{At: f.Drafts.Source.EntryOf(f.Entry, 0)}
	if policy.New(policy.Rules{}, false).OnBranch(caller) != nil {
		t.Error("the default policy objects to a branch")
	}
	p := policy.New(policy.Strict(), false)
	before := p.MayUnfold(f.Entry, caller.At, 0)
	p.OnBranch(caller)()
	if !before || p.MayUnfold(f.Entry, caller.At, 0) {
		t.Errorf("the call may be unfolded before the revision: %t", before)
	}
}
