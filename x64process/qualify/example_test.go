//go:build linux && amd64 && !residua_portable

package qualify_test

import (
	"bytes"
	"fmt"
	"log"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/x64native/candidate"
	"github.com/residua/residua/x64native/suite"
	"github.com/residua/residua/x64process/qualify"
)

// This is one case's exchange without a process between. Run does it for every case with real children.
func ExampleServe() {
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
	var message bytes.Buffer
	if err := qualify.Serve(cases, witness.Frozen(), []string{"0"}, &message); err != nil {
		log.Fatal(err)
	}
	fmt.Println(message.Len(), qualify.Admit(witness, 0, message.Bytes()))
	// Output: 254 <nil>
}
