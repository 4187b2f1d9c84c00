package driver

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"time"
)

// A Process says how to start a driver, or another program that is timed like one.
type Process struct {
	Path     string
	Args     []string
	Dir      string
	Env      []string  // more variables
	Settings string    // the value of RESIDUA
	Log      io.Writer // gets its standard error; if it is nil, that is shown only on failure
}

// Times is how long a process took from start to exit, and the processor time of all its threads.
type Times struct{ Wall, CPU time.Duration }

// shownLog is how many bytes of a failed process's standard error are shown.
const shownLog = 8 << 10

// Run runs the process to its end, and returns its standard output, even if it fails.
func (p Process) Run(ctx context.Context, input []byte) ([]byte, Times, error) {
	cmd := exec.CommandContext(ctx, p.Path, p.Args...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = p.Dir, bytes.NewReader(input), p.Log
	cmd.Env = append(append(cmd.Environ(), p.Env...), "RESIDUA="+p.Settings)
	cmd.WaitDelay = time.Second
	var log bytes.Buffer
	if p.Log == nil {
		cmd.Stderr = &log
	}
	start := time.Now()
	out, err := cmd.Output()
	if err != nil {
		return out, Times{}, fmt.Errorf("RESIDUA=%s %s: %w\n%s", p.Settings, cmd, err, Excerpt(log.Bytes()))
	}
	return out, Times{time.Since(start), cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()}, nil
}

// Excerpt returns the start of a log without the JIT's report, which is where a crash says its cause.
func Excerpt(log []byte) (kept []byte) {
	for line := range bytes.Lines(log) {
		if !bytes.HasPrefix(line, []byte("residua: ")) && len(kept) < shownLog {
			kept = append(kept, line...)
		}
	}
	return kept
}

// Ask has one new process answer all the requests. If it fails, the replies are those that it gave until then.
func (p Process) Ask(ctx context.Context, requests ...Request) (replies []Reply, _ Times, _ error) {
	var input bytes.Buffer
	encoder := json.NewEncoder(&input)
	for _, r := range requests {
		if err := encoder.Encode(r); err != nil {
			return nil, Times{}, err
		}
	}
	out, times, err := p.Run(ctx, input.Bytes())
	for decoder := json.NewDecoder(bytes.NewReader(out)); len(replies) < len(requests); {
		var reply Reply
		if decoder.Decode(&reply) != nil {
			break
		}
		replies = append(replies, reply)
	}
	if err == nil && len(replies) < len(requests) {
		err = fmt.Errorf("%s answered %d of %d requests", p.Path, len(replies), len(requests))
	}
	return replies, times, err
}
