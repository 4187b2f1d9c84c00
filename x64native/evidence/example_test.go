//go:build linux && amd64 && !residua_portable

package evidence_test

import (
	"fmt"
	"log"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/x64native/evidence"
	"github.com/residua/residua/x64native/suite"
)

func ExampleSession() {
	prog, err := gosrc.Compile("p.go", []byte("package p\nfunc Half(x, y int64) int64 { return x / y }"), "Half")
	if err != nil {
		log.Fatal(err)
	}
	session, err := evidence.Open(&suite.Table{
		Workloads: []suite.Workload{{Program: prog, Entry: "Half"}},
		Calls:     []suite.Case{{Args: []suite.Value{suite.I64(8), suite.I64(2)}}, {Args: []suite.Value{suite.I64(8), suite.I64(0)}}},
	})
	if err != nil {
		log.Fatal(err)
	}
	results, err := session.Collect(session.Execute)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(results.Executions[0].Native.Words, results.Executions[1].Native.Outcome)
	fmt.Println(session.Verify(results))

	results.Executions[0].Native.Words[0] = 5
	fmt.Println(session.Verify(results))
	// Output:
	// [4 0] 1
	// true <nil>
	// false case 0: evidence does not match: native.words[0] is 0x5, not 0x4
}
