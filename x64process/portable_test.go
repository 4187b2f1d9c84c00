//go:build !linux || !amd64 || residua_portable

package x64process

import (
	"errors"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/x64native/failure"
	"github.com/residua/residua/x64native/suite"
)

func TestUnsupportedHostStartsNoChild(t *testing.T) {
	p, err := core.Parse("f.core", []byte("core 1\nfunc f() -> i64 {\n\treturn 1\n}"))
	if err != nil {
		t.Fatal(err)
	}
	cases := &suite.Table{Workloads: []suite.Workload{{Program: p, Entry: "f"}}, Calls: make([]suite.Case, 1)}
	if report, err := Attest(t.Context(), cases, Worker{Path: "absent"}); report != nil || !errors.Is(err, failure.UnsupportedHost) {
		t.Errorf("got %v", err)
	}
}
