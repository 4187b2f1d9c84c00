package contain

// A run starts the child, watches it until it is done or has broken a rule,
// kills its group, reaps it and closes the pipes, in that order.
//
// Invariants:
//   - The child's exit is observed without reaping it. Until the reap its zombie
//     holds the group ID, so the kill cannot reach an unrelated process.
//   - The starting thread stays locked until the reap, because the parent-death
//     signal fires when that thread ends, not when the process does.
//   - Every wait has a time limit.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// drainGrace is how long the pipes may stay open after the child's exit. It
	// cannot be zero: a sibling between fork and exec holds them for a moment.
	drainGrace = time.Second
	// reapGrace is how long a killed child may take to die.
	reapGrace = 10 * time.Second
)

type child struct {
	cmd     *exec.Cmd
	pipes   pipes
	exited  chan struct{} // closed when the process has ended or cannot be awaited
	waitErr error         // set before exited is closed
}

func run(ctx context.Context, c Command) ([]byte, *Error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer keepZombies()()

	var ch child
	if failure := ch.start(c); failure != nil {
		ch.pipes.close()
		return nil, failure
	}
	failure := ch.watch(ctx, c.Timeout)
	if err := ch.killAndReap(); err != nil {
		failure = &Error{Kind: ErrReap, Err: err}
	}
	ch.pipes.close()
	if failure == nil {
		failure = ch.judge()
	}
	if failure != nil {
		failure.Diagnostics = string(ch.pipes.diagnostics)
	}
	return ch.pipes.output, failure
}

func (ch *child) start(c Command) *Error {
	ch.cmd = exec.Command(c.Path, c.Args...)
	ch.cmd.Env = append(slices.DeleteFunc(os.Environ(), makesNoise), c.Env...)
	ch.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	if err := ch.pipes.open(ch.cmd, len(c.Stdin) > 0); err != nil {
		return &Error{Kind: ErrPipe, Err: err}
	}
	if err := ch.cmd.Start(); err != nil {
		return &Error{Kind: ErrStart, Err: err}
	}
	ch.pipes.serve(c)
	ch.exited = make(chan struct{})
	go func() {
		ch.waitErr = awaitExit(ch.cmd.Process.Pid)
		close(ch.exited)
	}()
	return nil
}

// makesNoise reports whether a setting asks Go's runtime or the dynamic loader to write to the
// child's streams, or to turn its failure into a signal. The child would be blamed for that.
func makesNoise(setting string) bool {
	name, _, _ := strings.Cut(setting, "=")
	return name == "GODEBUG" || name == "GOTRACEBACK" || name == "LD_DEBUG" || name == "LD_SHOW_AUXV"
}

// awaitExit blocks until the process has ended, and leaves it unreaped.
func awaitExit(pid int) error {
	for {
		var info unix.Siginfo
		if err := unix.Waitid(unix.P_PID, pid, &info, unix.WEXITED|unix.WNOWAIT, nil); err != unix.EINTR {
			return err
		}
	}
}

// watch returns nil once the child has exited and both output pipes are at
// their end, or else the first reason to stop waiting for that.
func (ch *child) watch(ctx context.Context, timeout time.Duration) *Error {
	timer := time.NewTimer(timeout)
	defer timer.Stop()
	exited, readers := ch.exited, 2
	for exited != nil || readers > 0 {
		select {
		case <-exited:
			exited = nil
			timer.Reset(drainGrace)
		case failure := <-ch.pipes.drained:
			if failure != nil {
				return failure
			}
			readers--
		case failure := <-ch.pipes.broken:
			return failure
		case <-ctx.Done():
			return canceled(ctx)
		case <-timer.C:
			if exited == nil {
				return &Error{Kind: ErrDescendant}
			}
			return &Error{Kind: ErrTimeout, Err: fmt.Errorf("the limit is %v", timeout)}
		}
	}
	return nil
}

func (ch *child) killAndReap() error {
	groupErr := unix.Kill(-ch.cmd.Process.Pid, unix.SIGKILL)
	if groupErr == unix.ESRCH {
		groupErr = nil
	}
	// The child may have moved to another group. If this kill fails, the wait
	// below reports it.
	ch.cmd.Process.Kill()
	select {
	case <-ch.exited:
	case <-time.After(reapGrace):
		go ch.cmd.Wait()
		return fmt.Errorf("process %d is alive %v after SIGKILL", ch.cmd.Process.Pid, reapGrace)
	}
	if err := ch.cmd.Wait(); ch.cmd.ProcessState == nil {
		return err
	}
	return errors.Join(groupErr, ch.waitErr)
}

// judge gives the verdict on a child that ended by itself.
func (ch *child) judge() *Error {
	status := ch.cmd.ProcessState.Sys().(syscall.WaitStatus)
	switch {
	case status.Signaled():
		return &Error{Kind: ErrSignal, Signal: status.Signal(), Err: errors.New(status.Signal().String())}
	case status.ExitStatus() != 0:
		return &Error{Kind: ErrExit, Status: status.ExitStatus(), Err: fmt.Errorf("exit status %d", status.ExitStatus())}
	case countLines(ch.pipes.diagnostics) > maxDiagnosticLines:
		return overLimit(ErrDiagnosticLines, maxDiagnosticLines, "lines")
	case len(ch.pipes.diagnostics) > 0:
		return &Error{Kind: ErrDiagnostics}
	}
	return nil
}
