package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/residua/residua/gates/vms/internal/driver"
	"github.com/residua/residua/gates/vms/internal/vm"
	"github.com/residua/residua/gates/vms/internal/workdir"
)

var (
	work = flag.String("dir", "", "keep the copies and programs in this directory, and reuse what is up to date there")
	full = flag.Bool("full", false, "run every package of each VM's suite, 100,000 scripts, and every VM under the race detector")
)

// A subject is a VM with what the tests build from it, each at most once.
type subject struct {
	vm.VM
	dir            *workdir.Dir
	generated      func() (*workdir.Copy, error)
	untouched, jit func() (string, error)
}

var subjects []*subject

func TestMain(m *testing.M) {
	flag.Parse()
	if err := runTests(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runTests(m *testing.M) error {
	dir, err := workdir.Open(*work)
	if err != nil {
		return err
	}
	defer dir.Close()
	for _, v := range vm.All() {
		s := &subject{VM: v, dir: dir}
		s.generated = sync.OnceValues(func() (*workdir.Copy, error) { return dir.Generated(v) })
		s.untouched = sync.OnceValues(func() (string, error) { return dir.Untouched(v) })
		s.jit = sync.OnceValues(func() (string, error) {
			generated, err := s.generated()
			if err != nil {
				return "", err
			}
			return generated.Driver(false)
		})
		subjects = append(subjects, s)
	}
	m.Run()
	return nil
}

// eachVM runs a subtest for each VM, in parallel.
func eachVM(t *testing.T, test func(*testing.T, *subject)) {
	t.Parallel()
	for _, s := range subjects {
		t.Run(s.Name, func(t *testing.T) {
			t.Parallel()
			test(t, s)
		})
	}
}

// native says whether the JITs can compile on this platform. Elsewhere the tests check the fallback.
const native = runtime.GOOS == "linux" && runtime.GOARCH == "amd64"

func must[T any](t *testing.T, f func() (T, error)) T {
	t.Helper()
	value, err := f()
	if err != nil {
		t.Fatal(err)
	}
	return value
}

// patience returns a context that ends a process that hangs, just in time for its test to say which one it was.
func patience(t *testing.T) context.Context {
	deadline, ok := t.Deadline()
	if !ok {
		return t.Context()
	}
	ctx, stop := context.WithDeadline(t.Context(), deadline.Add(-10*time.Second))
	t.Cleanup(stop)
	return ctx
}

// ask has a new process answer the requests. If it dies, the test ends and the guest that killed it is kept.
func ask(t *testing.T, p driver.Process, requests []driver.Request) []driver.Reply {
	t.Helper()
	replies, _, err := p.Ask(patience(t), requests...)
	if err != nil {
		last := min(len(replies), len(requests)-1)
		t.Fatalf("request %d (%s): %v", last, keep(t, requests[last]), err)
	}
	return replies
}

// keep writes a guest to a file that outlasts the test, and says how it was run.
func keep(t *testing.T, r driver.Request) string {
	file := must(t, func() (*os.File, error) { return os.CreateTemp("", "residua-guest-") })
	defer file.Close()
	must(t, func() (int, error) { return file.WriteString(r.Source) })
	return fmt.Sprintf("%s, limit %d, timeout %v", file.Name(), r.Limit, r.Timeout)
}
