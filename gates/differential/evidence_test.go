//go:build linux && amd64 && !residua_portable

package differential

import (
	"testing"

	"github.com/residua/residua/corpus/support/gen"
	"github.com/residua/residua/x64native/candidate"
	"github.com/residua/residua/x64native/evidence"
	"github.com/residua/residua/x64native/suite"
)

// qualified runs a case under the evidence profile, with the ordinary policy and with the
// candidate. Each compares native code with Machine IR. It reports whether their bytes differ.
func qualified(test gen.Case) (differ bool, err error) {
	c, table := newCall(test), &suite.Table{Calls: make([]suite.Case, 1)}
	table.Workloads = []suite.Workload{{Program: test.Program, Entry: test.Program.Funcs[0].Name}}
	for i := range test.Args {
		arg, err := suite.ValueOf(c.paramType(i), c.goValue(i))
		if err != nil {
			return false, err
		}
		table.Calls[0].Args = append(table.Calls[0].Args, arg)
	}
	session, err := evidence.Open(table)
	if err != nil {
		return false, err
	}
	if _, err := session.Collect(session.Execute); err != nil {
		return false, err
	}
	witness, err := candidate.Qualify(table, 0)
	if err != nil {
		return false, err
	}
	selected := witness.Frozen().Selected[0]
	return selected.Baseline.Code != selected.Candidate.Code, nil
}

func TestGeneratedSuites(t *testing.T) {
	t.Parallel()
	count, changed := (*programs+4)/5, uint64(0)
	for n := *first; n < *first+count; n++ {
		if differ, err := qualified(gen.Numbered(n, gen.All&^gen.Hosts)); err != nil {
			t.Errorf("-first %d -programs 1: %v", n, err)
		} else if differ {
			changed++
		}
	}
	if changed < count/10 {
		t.Errorf("the candidate changed only %d of %d programs", changed, count)
	}
}
