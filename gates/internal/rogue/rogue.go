//go:build linux

// Package rogue makes a test binary its own worker, one that misbehaves to
// order, and checks that a parent refuses each such child and leaves nothing behind.
package rogue

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/residua/residua/x64native/failure"
	"github.com/residua/residua/x64process"
	"github.com/residua/residua/x64process/contain"
)

const modeVariable, logVariable, limitVariable = "RESIDUA_TEST_WORKER", "RESIDUA_TEST_LOG", "RESIDUA_TEST_LIMIT"

// A misdeed is given the message of its own case and that of the next.
type misdeed struct {
	name string
	want []error
	do   func(message, next []byte)
}

func misdeeds(limit int) []misdeed {
	write := func(parts ...[]byte) { os.Stdout.Write(bytes.Join(parts, nil)) }
	complain := func(text string) func(message, _ []byte) {
		return func(message, _ []byte) { write(message); os.Stderr.WriteString(text) }
	}
	die := func(s syscall.Signal) {
		debug.SetTraceback("crash")
		os.Stderr.Close()
		syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{})
		syscall.Kill(os.Getpid(), s)
		time.Sleep(time.Minute)
	}
	malformed, killed := []error{failure.MalformedRecord}, []error{failure.NativeFault, contain.ErrSignal}
	return []misdeed{
		{"signal", killed, func(_, _ []byte) { die(syscall.SIGKILL) }},
		{"abort", killed, func(_, _ []byte) { die(syscall.SIGABRT) }},
		{"status", []error{failure.NativeFault, contain.ErrExit}, func(_, _ []byte) { os.Exit(7) }},
		{"timeout", []error{failure.NativeTimeout}, func(_, _ []byte) { time.Sleep(time.Minute) }},
		{"missing", malformed, func(_, _ []byte) {}},
		{"malformed", malformed, func(_, _ []byte) { write([]byte("no message")) }},
		{"truncated", malformed, func(message, _ []byte) { write(message[:len(message)-1]) }},
		{"doubled", malformed, func(message, _ []byte) { write(message, message) }},
		{"trailing", malformed, func(message, _ []byte) { write(message, []byte{0}) }},
		{"at the limit", malformed, func(_, _ []byte) { write(make([]byte, limit)) }},
		{"oversized", []error{failure.LimitExceeded, contain.ErrOutputLimit}, func(_, _ []byte) { write(make([]byte, limit+1)) }},
		{"wrong case", []error{failure.EvidenceMismatch}, func(_, next []byte) { write(next) }},
		{"valid then status", []error{failure.NativeFault, contain.ErrExit}, func(message, _ []byte) { write(message); os.Exit(1) }},
		{"valid then signal", killed, func(message, _ []byte) { write(message); die(syscall.SIGKILL) }},
		{"128 diagnostics", []error{contain.ErrDiagnostics}, complain(strings.Repeat("x\n", 128))},
		{"129 diagnostics", []error{failure.LimitExceeded, contain.ErrDiagnosticLines}, complain(strings.Repeat("x\n", 129))},
		{"16384 diagnostic bytes", []error{contain.ErrDiagnostics}, complain(strings.Repeat("x", 16384))},
		{"16385 diagnostic bytes", []error{failure.LimitExceeded, contain.ErrDiagnosticBytes}, complain(strings.Repeat("x", 16385))},
		{"descendant", []error{contain.ErrDescendant}, func(_, _ []byte) {
			holder := exec.Command(os.Args[0], "0")
			holder.Env, holder.Stdout, holder.Stderr = append(os.Environ(), modeVariable+"=hold", logVariable+"="), os.Stdout, os.Stderr
			if holder.Start() == nil {
				log(holder.Process.Pid)
			}
		}},
	}
}

func log(pid int) {
	if f, err := os.OpenFile(os.Getenv(logVariable), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		fmt.Fprintln(f, pid)
		f.Close()
	}
}

// Main is a TestMain. In a child it serves a case, and then does the misdeed that it was told to.
func Main(m *testing.M, serve func(args []string, out io.Writer) error) {
	mode := os.Getenv(modeVariable)
	log(os.Getpid())
	switch mode {
	case "":
		os.Exit(m.Run())
	case "hold":
		time.Sleep(time.Minute)
	case "honest":
		if err := serve(os.Args[1:], os.Stdout); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	}
	limit, _ := strconv.Atoi(os.Getenv(limitVariable))
	for _, d := range misdeeds(limit) {
		var message, next bytes.Buffer
		if d.name == mode && errors.Join(serve([]string{"0"}, &message), serve([]string{"1"}, &next)) == nil {
			d.do(message.Bytes(), next.Bytes())
		}
	}
	os.Exit(0)
}

// Honest returns the worker that behaves, and a function that lists the processes that it has been.
func Honest(t *testing.T) (x64process.Worker, func() []string) { return worker(t, "honest", 0) }

func worker(t *testing.T, mode string, limit int) (x64process.Worker, func() []string) {
	name := t.TempDir() + "/pids"
	w := x64process.Worker{Path: os.Args[0], Env: []string{modeVariable + "=" + mode, logVariable + "=" + name, fmt.Sprint(limitVariable, "=", limit)}}
	return w, func() []string {
		pids, _ := os.ReadFile(name) // There is no file if no child has started.
		return strings.Fields(string(pids))
	}
}

// Refused runs a parent, whose children may write limit bytes, with every misbehaving
// worker. It must fail with the right error and no report after starting one child.
func Refused(t *testing.T, limit int, parent func(x64process.Worker) (gotReport bool, err error)) {
	for _, d := range misdeeds(limit) {
		t.Run(d.name, func(t *testing.T) {
			w, pids := worker(t, d.name, limit)
			if d.name == "timeout" {
				w.Timeout = 300 * time.Millisecond
			}
			before := descriptors(t)
			gotReport, err := parent(w)
			for _, want := range d.want {
				if gotReport || !errors.Is(err, want) {
					t.Errorf("got %v, want %q", err, want)
				}
			}
			if started := len(pids()); started > 1 && d.name != "descendant" {
				t.Errorf("%d children were started", started)
			}
			for _, pid := range pids() {
				if running(pid) {
					t.Errorf("process %s is still running", pid)
				}
			}
			if after := descriptors(t); after > before {
				t.Errorf("%d descriptors became %d", before, after)
			}
		})
	}
}

// running allows a killed orphan some time to die, and to stay a zombie, as it is for its new parent to reap.
func running(pid string) bool {
	for range 3000 {
		stat, err := os.ReadFile("/proc/" + pid + "/stat")
		if err != nil || bytes.Contains(stat, []byte(") Z ")) && !bytes.Contains(stat, fmt.Appendf(nil, ") Z %d ", os.Getpid())) {
			return false
		}
		time.Sleep(10 * time.Millisecond)
	}
	return true
}

func descriptors(t *testing.T) int {
	entries, err := os.ReadDir("/proc/self/fd")
	if err != nil {
		t.Fatal(err)
	}
	return len(entries)
}
