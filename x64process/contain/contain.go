// Package contain, for tools that start workers of their own, runs one child process so that its
// failure costs nothing but that child.
//
// The child gets a process group of its own, bounded pipes and a time limit.
// However it ends, the group is killed, the child is reaped and every pipe is
// closed. There is no retry, and a failed run yields no output.
//
// This contains faults; it is not a sandbox. The child inherits the caller's
// directory, credentials and environment (but for GODEBUG, GOTRACEBACK, LD_DEBUG
// and LD_SHOW_AUXV), and a descendant that leaves the process group is beyond the kill.
package contain

import (
	"cmp"
	"context"
	"fmt"
	"time"
)

// The limits of a run.
const (
	DefaultTimeout     = 30 * time.Second
	defaultMaxOutput   = 16384    // bytes on standard output
	maxDiagnosticBytes = 16384    // bytes on standard error
	maxDiagnosticLines = 128      // lines on standard error; the last needs no newline
	MaxInput           = 64 << 20 // bytes on standard input
)

// A Command describes one child.
type Command struct {
	Path      string        // the executable, found as by os/exec
	Args      []string      // its arguments, without the program name
	Env       []string      // KEY=value settings on top of the caller's environment
	Stdin     []byte        // its input; when empty, the null device
	Timeout   time.Duration // zero means DefaultTimeout
	MaxOutput int           // zero means 16 KiB
}

// Run starts the command once and returns its standard output.
//
// It succeeds only if the child exits in time with status zero, stays within
// the output limit, writes nothing to standard error and leaves no descendant
// holding its output pipes. Any other outcome is an [*Error]. Run may be called
// from many goroutines at once.
func Run(ctx context.Context, c Command) ([]byte, error) {
	c.Timeout = cmp.Or(c.Timeout, DefaultTimeout)
	c.MaxOutput = cmp.Or(c.MaxOutput, defaultMaxOutput)
	switch {
	case c.Timeout < 0 || c.MaxOutput < 0:
		return nil, &Error{Kind: ErrStart, Err: fmt.Errorf("negative limit: timeout %v, output %d", c.Timeout, c.MaxOutput)}
	case len(c.Stdin) > MaxInput:
		return nil, overLimit(ErrInputLimit, MaxInput, "bytes")
	case ctx.Err() != nil:
		return nil, canceled(ctx)
	}
	output, failure := run(ctx, c)
	if failure != nil {
		return nil, failure
	}
	return output, nil
}
