//go:build linux && amd64 && !residua_portable

package candidate_test

import (
	"fmt"
	"log"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/x64native/candidate"
	"github.com/residua/residua/x64native/suite"
)

func ExampleQualify() {
	prog, err := gosrc.Compile("p.go", []byte("package p\nfunc Sum(n int64) (s int64) { for i := range n { s += i }; return }"), "Sum")
	if err != nil {
		log.Fatal(err)
	}
	cases := &suite.Table{
		Workloads: []suite.Workload{{Program: prog, Entry: "Sum"}},
		Calls:     []suite.Case{{Args: []suite.Value{suite.I64(100)}}, {Args: []suite.Value{suite.I64(0)}}},
	}
	witness, err := candidate.Qualify(cases, 0)
	if err != nil {
		log.Fatal(err)
	}

	// Another process needs only the suite and the frozen data to commit to the same record.
	capsule, err := candidate.Rebuild(cases, witness.Frozen())
	if err != nil {
		log.Fatal(err)
	}
	commitment, err := capsule.Check(1)
	fmt.Println(commitment == witness.Records()[1], commitment.Selection == candidate.Candidate, err)
	// Output: true true <nil>
}
