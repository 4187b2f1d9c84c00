package contain

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// checkLeaks fails the test if it ends with a child or an extra descriptor.
func checkLeaks(t *testing.T) {
	descriptors := func() int {
		entries, err := os.ReadDir("/proc/self/fd")
		if err != nil {
			t.Fatal(err)
		}
		return len(entries)
	}
	before := descriptors()
	t.Cleanup(func() {
		if after := descriptors(); after != before {
			t.Errorf("%d descriptors before, %d after", before, after)
		}
		if pid, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); err != syscall.ECHILD {
			t.Errorf("a child is left: wait4 gives %d, %v", pid, err)
		}
	})
}

func mustFail(t *testing.T, ctx context.Context, c Command, want Kind) *Error {
	t.Helper()
	output, err := Run(ctx, c)
	failure, ok := errors.AsType[*Error](err)
	if !ok || !errors.Is(err, want) || output != nil {
		t.Fatalf("got %d bytes and error %v, want only %q", len(output), err, want)
	}
	return failure
}

func (c Command) with(change func(*Command)) Command {
	change(&c)
	return c
}

func shortTimeout(c *Command) { c.Timeout = 100 * time.Millisecond }

func TestSuccess(t *testing.T) {
	large := strings.Repeat("0123456789", 100_000)
	largeInput := func(c *Command) { c.Stdin, c.MaxOutput = []byte(large), len(large) }
	for name, test := range map[string]struct {
		command Command
		want    string
	}{
		"null input":          {worker("echo"), ""},
		"own group":           {worker("group"), "true"},
		"output at the limit": {worker("output=16384"), strings.Repeat("o", 16384)},
		"large input":         {worker("echo").with(largeInput), large},
		"unread input":        {worker("output=1").with(largeInput), "o"},
	} {
		t.Run(name, func(t *testing.T) {
			checkLeaks(t)
			if output, err := Run(t.Context(), test.command); err != nil || string(output) != test.want {
				t.Errorf("got %.20q (%d bytes), %v; want %.20q", output, len(output), err, test.want)
			}
		})
	}
}

func TestFailure(t *testing.T) {
	for name, test := range map[string]struct {
		command Command
		want    Kind
	}{
		"negative timeout":          {worker().with(func(c *Command) { c.Timeout = -1 }), ErrStart},
		"input past the limit":      {worker().with(func(c *Command) { c.Stdin = make([]byte, MaxInput+1) }), ErrInputLimit},
		"output past the limit":     {worker("output=16385"), ErrOutputLimit},
		"endless output":            {worker("flood"), ErrOutputLimit},
		"one diagnostic":            {worker("output=8", "diagnostic=1"), ErrDiagnostics},
		"diagnostics at byte limit": {worker("diagnostic=16384"), ErrDiagnostics},
		"diagnostics past it":       {worker("diagnostic=16385", "hang"), ErrDiagnosticBytes},
		"128 lines":                 {worker("lines=128"), ErrDiagnostics},
		"129 lines":                 {worker("lines=129"), ErrDiagnosticLines},
		"129th line unterminated":   {worker("lines=128", "diagnostic=1"), ErrDiagnosticLines},
		"timeout":                   {worker("output=8", "hang").with(shortTimeout), ErrTimeout},
		"timeout with closed pipes": {worker("close", "hang").with(shortTimeout), ErrTimeout},
		"timeout with unread input": {worker("hang").with(shortTimeout).with(func(c *Command) { c.Stdin = make([]byte, 1<<20) }), ErrTimeout},
	} {
		t.Run(name, func(t *testing.T) {
			checkLeaks(t)
			mustFail(t, t.Context(), test.command, test.want)
		})
	}
}

func TestErrorDetails(t *testing.T) {
	checkLeaks(t)
	e := mustFail(t, t.Context(), worker("output=8", "lines=2", "exit=7"), ErrExit)
	if e.Status != 7 || e.Diagnostics != "d\nd\n" || e.Error() != `child failed: exit status 7: "d"` {
		t.Errorf("exit: got %#v: %v", e, e)
	}
	if e := mustFail(t, t.Context(), worker("output=8", "signal=9"), ErrSignal); e.Signal != syscall.SIGKILL {
		t.Errorf("signal: got %v", e.Signal)
	}
	missing := Command{Path: t.TempDir() + "/missing", Stdin: []byte("input")}
	if e := mustFail(t, t.Context(), missing, ErrStart); !errors.Is(e, fs.ErrNotExist) {
		t.Errorf("missing executable: got %v", e)
	}
}

func TestCancel(t *testing.T) {
	checkLeaks(t)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	for _, when := range []string{"while running", "before the start"} {
		if e := mustFail(t, ctx, worker("hang"), ErrCanceled); !errors.Is(e, context.DeadlineExceeded) {
			t.Errorf("%s: %v does not wrap the context's error", when, e)
		}
	}
}

func TestDescendants(t *testing.T) {
	for mode, want := range map[string]Kind{"holding": ErrDescendant, "escaped": ErrDescendant, "quiet": ErrDiagnostics} {
		t.Run(mode, func(t *testing.T) {
			checkLeaks(t)
			pid, err := strconv.Atoi(mustFail(t, t.Context(), worker("output=8", "descendant="+mode), want).Diagnostics)
			if err != nil {
				t.Fatal(err)
			}
			if mode == "escaped" {
				syscall.Kill(pid, syscall.SIGKILL)
			}
			for deadline := time.Now().Add(10 * time.Second); alive(pid); time.Sleep(5 * time.Millisecond) {
				if time.Now().After(deadline) {
					t.Fatalf("descendant %d is still running", pid)
				}
			}
		})
	}
}

func alive(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

func TestConcurrentRuns(t *testing.T) {
	checkLeaks(t)
	var runs sync.WaitGroup
	for n := range 32 {
		runs.Go(func() {
			if output, err := Run(t.Context(), worker(fmt.Sprint("output=", n))); err != nil || len(output) != n {
				t.Errorf("run %d: got %d bytes, %v", n, len(output), err)
			}
		})
	}
	runs.Wait()
}

func TestDiagnosticSettingsAreNotInherited(t *testing.T) {
	for name, value := range map[string]string{"GODEBUG": "inittrace=1,gctrace=1", "GOTRACEBACK": "crash", "LD_DEBUG": "libs", "LD_SHOW_AUXV": "1", "OTHER": "kept"} {
		t.Setenv(name, value)
	}
	c := worker("env=GODEBUG", "env=GOTRACEBACK", "env=LD_DEBUG", "env=LD_SHOW_AUXV", "env=OTHER")
	if output, err := Run(t.Context(), c); err != nil || string(output) != "kept" {
		t.Errorf("got %q, %v", output, err)
	}
	c.Env = append(c.Env, "GODEBUG=inittrace=1")
	mustFail(t, t.Context(), c, ErrDiagnostics)
}

func TestHostThatReapsAutomatically(t *testing.T) {
	usual := childAction()
	flagged := usual
	flagged.flags |= noChildWait
	for name, action := range map[string]sigaction{"SIG_IGN": {handler: ignore}, "SA_NOCLDWAIT": flagged} {
		t.Run(name, func(t *testing.T) {
			setChildAction(action)
			defer setChildAction(usual)
			TestErrorDetails(t)
			TestConcurrentRuns(t)
			mustFail(t, t.Context(), worker("hang").with(shortTimeout), ErrTimeout)

			// A child of the host's own that ends during a run leaves no zombie, as checkLeaks sees.
			release := keepZombies()
			pid, err := syscall.ForkExec(os.Args[0], os.Args[:1], &syscall.ProcAttr{Env: worker().Env})
			if err == nil {
				err = awaitExit(pid)
			}
			release()
			if err != nil || childAction() != action {
				t.Errorf("%v, and the action %+v became %+v", err, action, childAction())
			}
		})
	}
}
