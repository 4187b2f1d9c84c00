package cli

import (
	"fmt"
	"os"

	"github.com/residua/residua/tools/internal/attest"
	"github.com/residua/residua/tools/support/mutate"
	"github.com/residua/residua/x64process"
)

// The command is its own worker: a child runs `residua worker ROLE`, with its case after that.
// The other roles are those of attest.Serve.
const mutantRole = "mutant"

func worker(args ...string) (x64process.Worker, error) {
	self, err := os.Executable()
	return x64process.Worker{Path: self, Args: append([]string{"worker"}, args...)}, err
}

func serve(args []string) int {
	var err error
	switch {
	case len(args) == 0:
		fmt.Fprintln(os.Stderr, "residua: workers are started by attest and mutate")
		return exitUsage
	case args[0] == mutantRole:
		err = mutate.Serve(os.Stdin, os.Stdout)
	default:
		err = attest.Serve(args, os.Stdin, os.Stdout)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return exitFailed
	}
	return 0
}
