//go:build linux && amd64 && !residua_portable

package mutate_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/tools/support/mutate"
	"github.com/residua/residua/x64process/contain"
)

func ExampleRun() {
	prog, err := gosrc.Compile("at.go", []byte("package p; func At(xs []int, i int) int { return xs[i] }"), "At")
	if err != nil {
		log.Fatal(err)
	}
	// With this variable set, the test binary calls mutate.Serve and exits.
	worker := contain.Command{Path: os.Args[0], Env: []string{"RESIDUA_MUTATE_WORKER=1"}}
	report, err := mutate.Run(context.Background(), prog, "At", mutate.Options{Worker: worker, Sample: 100})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Rejected > 500, len(report.Wrong))
	// Output: true 0
}
