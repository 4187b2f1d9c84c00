package contain

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// pipes connects a child's standard streams, with one goroutine for each.
type pipes struct {
	stdin, stdout, stderr pipe
	output, diagnostics   []byte // complete once close has returned

	drained chan *Error // one verdict from each of the two readers
	broken  chan *Error // a failure to write the input
	running sync.WaitGroup
}

// A pipe has an end for each process. Closing a nil or closed end is harmless.
type pipe struct{ parent, child *os.File }

// open creates the pipes and attaches their far ends to cmd.
func (p *pipes) open(cmd *exec.Cmd, withInput bool) (err error) {
	p.stdout.parent, p.stdout.child, err = os.Pipe()
	if err != nil {
		return err
	}
	p.stderr.parent, p.stderr.child, err = os.Pipe()
	if err != nil {
		return err
	}
	cmd.Stdout, cmd.Stderr = p.stdout.child, p.stderr.child
	if withInput {
		p.stdin.child, p.stdin.parent, err = os.Pipe()
		cmd.Stdin = p.stdin.child
	}
	return err
}

// serve starts moving bytes, once the child has its own copies of the far ends.
func (p *pipes) serve(c Command) {
	p.stdin.child.Close()
	p.stdout.child.Close()
	p.stderr.child.Close()
	p.drained, p.broken = make(chan *Error, 2), make(chan *Error, 1)
	p.running.Go(func() {
		var failure *Error
		p.output, failure = readBounded(p.stdout.parent, c.MaxOutput, ErrOutputLimit)
		p.drained <- failure
	})
	p.running.Go(func() {
		var failure *Error
		p.diagnostics, failure = readBounded(p.stderr.parent, maxDiagnosticBytes, ErrDiagnosticBytes)
		p.drained <- failure
	})
	if p.stdin.parent != nil {
		p.running.Go(func() { p.feed(c.Stdin) })
	}
}

// feed writes the input. A child that stops reading is judged by how it ends.
func (p *pipes) feed(input []byte) {
	defer p.stdin.parent.Close()
	if _, err := p.stdin.parent.Write(input); err != nil && !errors.Is(err, syscall.EPIPE) {
		p.broken <- &Error{Kind: ErrPipe, Err: err}
	}
}

// close closes every end, which interrupts the goroutines, and waits for them.
func (p *pipes) close() {
	for _, stream := range []pipe{p.stdin, p.stdout, p.stderr} {
		stream.parent.Close()
		stream.child.Close()
	}
	p.running.Wait()
}

// readBounded reads to the end of r, or fails at the first byte past limit.
func readBounded(r io.Reader, limit int, excess Kind) ([]byte, *Error) {
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)))
	if err == nil && len(data) == limit {
		_, err = r.Read(make([]byte, 1))
		if err == nil {
			return data, overLimit(excess, limit, "bytes")
		}
	}
	if err != nil && err != io.EOF {
		return data, &Error{Kind: ErrPipe, Err: err}
	}
	return data, nil
}

// countLines counts newline-delimited records, an unterminated last one included.
func countLines(text []byte) int {
	n := bytes.Count(text, []byte{'\n'})
	if len(text) > 0 && text[len(text)-1] != '\n' {
		n++
	}
	return n
}
