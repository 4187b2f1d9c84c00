//go:build linux && amd64 && !residua_portable

package evidence

import (
	"errors"
	"os"
	"slices"
	"testing"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/x64native/candidate"
	"github.com/residua/residua/x64native/evidence"
	"github.com/residua/residua/x64native/failure"
	"github.com/residua/residua/x64native/suite"
)

// userSuite returns the suite of one call of a function of testdata/language.go.
func userSuite(entry string, args ...any) *suite.Table {
	const name = "testdata/language.go"
	p := must(gosrc.Compile(name, must(os.ReadFile(name)), entry))
	f := p.Funcs[p.Func(entry)]
	var call suite.Case
	for i, v := range f.Params() {
		call.Args = append(call.Args, must(suite.ValueOf(f.Types[v], args[i])))
	}
	return &suite.Table{Workloads: []suite.Workload{{Program: p, Entry: entry}}, Calls: []suite.Case{call}}
}

func TestSuitesMayUseTheWholeLanguage(t *testing.T) {
	type item struct {
		Name  string
		Price int32
	}
	items := []item{{"tea", 3}, {"rum", 9}, {"gin", 9}}
	seen := map[[32]byte]int{}
	for i, c := range []struct {
		entry string
		args  []any
		words []suite.Word
		holds bool // whether the record covers any memory
	}{
		{"Trim", []any{"  ab"}, []suite.Word{0, 2}, true},
		{"Trim", []any{" cd"}, []suite.Word{0, 2}, true},
		{"Trim", []any{" "}, []suite.Word{0, 0}, true},
		{"Day", []any{1}, []suite.Word{0, 7}, true},
		{"Day", []any{3}, []suite.Word{0, 0}, false},
		{"Dearest", []any{items}, []suite.Word{1, 0}, true},
		{"Dearest", []any{items[:0]}, []suite.Word{0, 0}, true},
		{"Discount", []any{items, 2}, []suite.Word{0, 3, 8, 0}, true},
		{"Discount", []any{items, 3}, []suite.Word{0, 0, 0, 1}, true},
		{"Tail", []any{items}, []suite.Word{1, 2, 2}, true},
		{"Depth", []any{1000}, []suite.Word{1000, 0}, false},
		{"Depth", []any{-1}, []suite.Word{0, 0}, false},
	} {
		s := userSuite(c.entry, c.args...)
		session := must(evidence.Open(s))
		results, err := session.Collect(session.Execute)
		if err == nil {
			_, err = candidate.Qualify(s, 0)
		}
		if err != nil {
			t.Errorf("%s%v: %v", c.entry, c.args, err)
			continue
		}
		got := results.Executions[0].Native
		if !slices.Equal(got.Words, c.words) || (got.Written != [32]byte{}) != c.holds {
			t.Errorf("%s%v: got %+v", c.entry, c.args, got)
		}
		if other, ok := seen[got.Written]; ok && c.holds {
			t.Errorf("rows %d and %d leave other contents, and have one hash", other, i)
		}
		seen[got.Written] = i
	}
}

func TestRecursionPastTheEvaluatorIsALimit(t *testing.T) {
	s := userSuite("Depth", 300_000)
	session := must(evidence.Open(s))
	if _, err := session.Collect(session.Execute); !errors.Is(err, failure.LimitExceeded) {
		t.Errorf("got %v", err)
	}
	if _, err := candidate.Qualify(s, 0); !errors.Is(err, failure.LimitExceeded) {
		t.Errorf("the candidate gave %v", err)
	}
}
