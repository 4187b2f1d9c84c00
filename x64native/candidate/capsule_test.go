package candidate

import (
	"errors"
	"slices"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64native/failure"
	"github.com/residua/residua/x64native/internal/oneshot"
	"github.com/residua/residua/x64native/suite"
)

// The optimizer removes a branch of Pick, so its profile does not fit the unoptimized fallback.
const pick = `package p
func Pick(xs []int64, i int64) int64 {
	if i&1 == 2 {
		return 0
	}
	return xs[i]
}`

func TestOnlyAFailedProofDropsTheCopies(t *testing.T) {
	prog, err := gosrc.Compile("p.go", []byte(pick), "Pick")
	if err != nil {
		t.Fatal(err)
	}
	xs, err := suite.ValueOf(core.SliceOf(core.I64), []int64{1, 2})
	if err != nil {
		t.Fatal(err)
	}
	cases, err := oneshot.Open(&suite.Table{Workloads: []suite.Workload{{Program: prog, Entry: "Pick"}}, Calls: []suite.Case{{Args: []suite.Value{xs, suite.I64(1)}}}})
	if err != nil {
		t.Fatal(err)
	}
	counts, err := cases.Profile(0)
	if err != nil {
		t.Fatal(err)
	}
	baseline, _ := cases.Baseline(0) // Profile has compiled it.
	_, plain, err := apply(baseline, Selected{Counts: counts}, func(*machineir.Program) {})
	if err != nil {
		t.Fatal(err)
	}

	dropChecks := func(p *machineir.Program) {
		f := p.Funcs[0]
		for b := range f.Blocks {
			f.Blocks[b].Code = slices.DeleteFunc(f.Blocks[b].Code, func(v machineir.Value) bool { return f.Instrs[v].Op == machineir.Check })
		}
	}
	_, got, err := apply(baseline, Selected{Counts: counts}, dropChecks)
	if err != nil || got.Candidate != plain.Candidate {
		t.Errorf("unsafe copies give %v, %v, and not the candidate without copies", got.Candidate, err)
	}

	calls := 0
	unrepeatable := func(p *machineir.Program) {
		calls++
		if calls == 2 {
			for i := range p.Funcs[0].Blocks {
				if end := &p.Funcs[0].Blocks[i].End; end.Kind == machineir.Return {
					end.Kind, end.Args = machineir.Raise, nil
				}
			}
		}
	}
	_, _, err = apply(baseline, Selected{Counts: counts}, unrepeatable)
	if !errors.Is(err, failure.InvalidSourceBoundArtifact) {
		t.Errorf("copies that differ in a second compilation give %v", err)
	}
}
