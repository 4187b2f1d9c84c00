//go:build linux && amd64 && !residua_portable

package x64process_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/x64native/evidence"
	"github.com/residua/residua/x64native/suite"
	"github.com/residua/residua/x64process"
)

// This is one case's exchange without a process between. Attest does it for every case with real children.
func ExampleServe() {
	prog, err := gosrc.Compile("p.go", []byte("package p\nfunc Sum(n int64) (s int64) { for i := range n { s += i }; return }"), "Sum")
	if err != nil {
		log.Fatal(err)
	}
	cases := &suite.Table{
		Workloads: []suite.Workload{{Program: prog, Entry: "Sum"}},
		Calls:     []suite.Case{{Args: []suite.Value{suite.I64(100)}}, {Args: []suite.Value{suite.I64(0)}}},
	}
	var message bytes.Buffer
	if err := x64process.Serve(cases, []string{"0"}, &message); err != nil {
		log.Fatal(err)
	}

	parent, err := evidence.Open(cases)
	if err != nil {
		log.Fatal(err)
	}
	execution, err := x64process.ReadMessage(parent, 0, message.Bytes())
	fmt.Println(execution.Native.Words, err)
	_, err = x64process.ReadMessage(parent, 1, message.Bytes())
	fmt.Println(err)
	// Output:
	// [4950 0] <nil>
	// evidence does not match: ordinal is 0, not 1
}
