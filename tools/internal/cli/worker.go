package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/residua/residua/tools/attest"
	"github.com/residua/residua/tools/mutate"
	"github.com/residua/residua/x64process"
)

// The command is its own worker: a child runs `residua worker ROLE`, with its case after that.
const (
	evidenceWorker  = "evidence"
	candidateWorker = "candidate"
	mutantWorker    = "mutant"
)

func worker(role string) (x64process.Worker, error) {
	self, err := os.Executable()
	return x64process.Worker{Path: self, Args: []string{"worker", role}}, err
}

func serve(args []string) int {
	roles := map[string]func(args []string, in io.Reader, out io.Writer) error{
		evidenceWorker: attest.Serve, candidateWorker: attest.ServeCandidate,
		mutantWorker: func(_ []string, in io.Reader, out io.Writer) error { return mutate.Serve(in, out) },
	}
	if len(args) == 0 || roles[args[0]] == nil {
		fmt.Fprintln(os.Stderr, "residua: workers are started by attest and mutate")
		return exitUsage
	}
	if err := roles[args[0]](args[1:], os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return exitFailed
	}
	return 0
}
