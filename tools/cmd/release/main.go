// Release advances the pins between the repository's modules, so that go get
// and go install deliver the current code. See docs/releasing.md.
package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"

	"github.com/residua/residua/tools/internal/release"
)

const usage = `usage, in a checkout:
  release all               pin every module to the current commit, tidy, and commit
  release stage MODULE...   release these, then their dependents in import order
  release tidy              run go mod tidy everywhere and go work sync; commit nothing
  release stale             list the pins that are behind; exit 1 if there are any
  release proxy DIR         write a module proxy for GOPROXY=file://DIR
`

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	status := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

// An action carries out one subcommand.
type action func(ctx context.Context, repo *release.Repo, operands []string, out io.Writer) error

func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	if slices.ContainsFunc(args, func(arg string) bool { return arg == "-h" || arg == "-help" || arg == "--help" }) {
		fmt.Fprint(stdout, usage)
		return 0
	}
	act := choose(args)
	if act == nil {
		fmt.Fprint(stderr, usage)
		return 2
	}
	repo, err := release.Open(ctx, ".")
	if err == nil {
		err = act(ctx, repo, args[1:], stdout)
	}
	if err != nil {
		fmt.Fprintln(stderr, "release:", err)
		return 1
	}
	return 0
}

// choose returns the action that args ask for, or nil if they are malformed.
func choose(args []string) action {
	switch n := len(args); {
	case n == 1 && args[0] == "all", n > 1 && args[0] == "stage":
		return publish
	case n == 1 && args[0] == "tidy":
		return tidy
	case n == 1 && args[0] == "stale":
		return listStale
	case n == 2 && args[0] == "proxy":
		return writeProxy
	}
	return nil
}

func publish(ctx context.Context, repo *release.Repo, modules []string, out io.Writer) error {
	subjects, err := repo.Release(ctx, modules...)
	for _, subject := range subjects {
		fmt.Fprintln(out, "committed:", subject)
	}
	if err == nil && len(subjects) == 0 {
		fmt.Fprintln(out, "nothing to release")
	}
	return err
}

func tidy(ctx context.Context, repo *release.Repo, _ []string, _ io.Writer) error {
	return repo.Tidy(ctx)
}

func listStale(ctx context.Context, repo *release.Repo, _ []string, out io.Writer) error {
	stale, err := repo.Stale(ctx)
	for _, pin := range stale {
		fmt.Fprintln(out, pin)
	}
	if len(stale) > 0 {
		return release.ErrStale
	}
	return err
}

func writeProxy(ctx context.Context, repo *release.Repo, operands []string, out io.Writer) error {
	dir, err := filepath.Abs(operands[0])
	if err != nil {
		return err
	}
	version, err := repo.WriteProxy(ctx, dir)
	if err == nil {
		fmt.Fprintf(out, "wrote %s to %s\n", version, release.FileURL(dir))
	}
	return err
}
