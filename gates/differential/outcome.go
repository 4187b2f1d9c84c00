// Package differential, only for Residua's own gates, runs one program on every engine and compares
// all that can be seen of the runs.
package differential

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/corpus/support/gen"
)

// An Engine is one way to run a program.
type Engine struct {
	Name string
	Run  func(c *Call) error // a trap is a *core.Trap
}

// Call is one run of a program's first function, in memory of its own.
type Call struct {
	Args    []uint64 // words
	Results []uint64 // words, for the engine to fill in

	test    gen.Case
	buffers [][]byte
	hostLog []uint64
}

// guard is the number of bytes on each side of a buffer, which are compared too.
const guard = 64

func newCall(test gen.Case) *Call {
	f := test.Program.Funcs[0]
	c := &Call{test: test, Results: make([]uint64, core.TupleOf(f.Results...).NumWords())}
	for _, contents := range test.Buffers {
		words := make([]uint64, (len(contents)+2*guard)/8+1)
		buffer := unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 8*len(words))
		copy(buffer[guard:], contents)
		c.buffers = append(c.buffers, buffer)
	}
	for i, arg := range test.Args {
		if t := c.paramType(i); t.Kind().IsView() {
			view := []uint64{uint64(uintptr(c.address(i))), uint64(arg.Len), uint64(arg.Cap)}
			c.Args = append(c.Args, view[:t.NumWords()]...)
		} else {
			c.Args = append(c.Args, arg.Bits)
		}
	}
	return c
}

func (c *Call) paramType(i int) *core.Type {
	f := c.test.Program.Funcs[0]
	return f.Types[f.Params()[i]]
}

func (c *Call) address(i int) unsafe.Pointer {
	arg := c.test.Args[i]
	return unsafe.Pointer(&c.buffers[arg.Buffer][guard+arg.Offset])
}

// host logs its arguments, and gives results that depend on every call so far.
func (c *Call) host(index int, args, results []uint64) error {
	h := c.test.Program.Hosts[index]
	c.hostLog = append(append(c.hostLog, uint64(index)), args[:len(h.Params)]...)
	var mixed uint64
	for _, x := range c.hostLog {
		mixed = mixed*31 + x
	}
	for i, t := range h.Results {
		results[i], _ = op.Eval(op.Convert, op.U64, t.Kind(), (mixed>>i)%23, 0)
		if t.Kind() == op.Bool {
			results[i] &= 1
		}
	}
	return nil
}

// outcome is all that can be seen of a run.
type outcome struct {
	Results []uint64 // with every NaN made the canonical one
	Fault   op.Fault
	Message string
	Line    int // of the trap
	Buffers [][]byte
	HostLog []uint64
}

// observe runs a case on one engine.
func observe(test gen.Case, e Engine) (outcome, error) {
	c := newCall(test)
	err := e.Run(c)
	runtime.KeepAlive(c)
	o := outcome{Buffers: c.buffers, HostLog: c.hostLog}
	if trap, ok := errors.AsType[*core.Trap](err); ok {
		o.Fault, o.Message, o.Line = trap.Code, trap.Message, trap.Pos.Line
		return o, nil
	}
	for i, word := range core.TupleOf(test.Program.Funcs[0].Results...).AppendWords(nil) {
		if k := word.Kind; k.IsFloat() && math.IsNaN(k.Float(c.Results[i])) {
			c.Results[i] = k.CanonicalNaN()
		}
	}
	o.Results = c.Results
	return o, err
}

// differs describes the first way in which o is not want, or returns nil.
func (o outcome) differs(want outcome) error {
	switch {
	case o.Fault != want.Fault || o.Message != want.Message || o.Line != want.Line:
		return fmt.Errorf("trap %s %q at line %d, not %s %q at line %d", o.Fault.String(), o.Message, o.Line, want.Fault.String(), want.Message, want.Line)
	case !slices.Equal(o.HostLog, want.HostLog):
		return fmt.Errorf("host calls %#x, not %#x", o.HostLog, want.HostLog)
	}
	for i := range want.Results {
		if o.Results[i] != want.Results[i] {
			return fmt.Errorf("result word %d is %#x, not %#x", i, o.Results[i], want.Results[i])
		}
	}
	for i, buffer := range want.Buffers {
		for at := 0; !bytes.Equal(o.Buffers[i], buffer); at += 8 {
			if got, want := binary.LittleEndian.Uint64(o.Buffers[i][at:]), binary.LittleEndian.Uint64(buffer[at:]); got != want {
				return fmt.Errorf("buffer %d holds %#x at byte %d, not %#x", i, got, at-guard, want)
			}
		}
	}
	return nil
}

// Compare runs a case on each engine, and returns the first disagreement with the first of them.
func Compare(test gen.Case, engines []Engine) error {
	var want outcome
	for i, e := range engines {
		got, err := observe(test, e)
		if i == 0 {
			want = got
		}
		if err == nil {
			err = got.differs(want)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", e.Name, err)
		}
	}
	return nil
}
