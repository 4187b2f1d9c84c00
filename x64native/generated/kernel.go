package generated

import (
	"context"
	"math"
	"sync"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/support/heap"
	"github.com/residua/residua/x64native/internal/runner"
	"github.com/residua/residua/x64native/internal/trace"
	"github.com/residua/residua/x64native/pipeline"
)

// Kernel is an entry without a keyed loop, whose arguments and results are the fields of an S.
type Kernel[S any] struct {
	Entry
	FuncName string // of the function in the library, which takes a *S

	once   sync.Once
	native *runner.Entry
	calls  sync.Pool // of *Call[S]
	// Only a kernel that calls Go can nest or block, so no other counts its calls.
	callsGo bool
	running running
}

// A Call is one call of a kernel.
type Call[S any] struct {
	State S

	machine runner.State
	args    [1]uint64
	results [runner.ResultWords]uint64
}

// goStack is the size at which Go ends a program's recursion.
const goStack = 1 << 30

// Ready compiles the kernel if it has not been tried, and reports whether there is native code.
func (k *Kernel[S]) Ready() bool {
	if k.Package == nil {
		return false
	}
	k.once.Do(func() { k.native, k.callsGo = k.prepare(k.FuncName) })
	return k.native != nil && k.running.hasRoom()
}

// prepare returns the native code of a function of the library, or nil, and reports whether the library calls Go.
func (e *Entry) prepare(name string) (native *runner.Entry, callsGo bool) {
	if !e.usable() {
		return nil, false
	}
	built, callsGo, err := e.Package.compile(name)
	if err != nil {
		e.logf("stays in Go: %v", err)
		return nil, false
	}
	e.logf("compiled")
	if built.Unproved != nil {
		e.logf("keeps its checks, as its optimized code was not proved safe: %v", built.Unproved)
	}
	return &built.Entry, callsGo
}

// compile makes native code of a function of the library, with all that it calls.
func (p *Package) compile(name string) (built runner.Built, callsGo bool, err error) {
	var reached *core.Program
	fn, links := 0, runner.Links{Stack: goStack, Budget: heap.Limit(math.MaxInt64), GoEquality: true}
	err = p.opened().Use(func(source *trace.Source) (err error) {
		known := false
		fn, known = source.Entries[name]
		if !known {
			return errChanged
		}
		links.Bindings, links.Funcs = source.Bindings, source.Hosts
		reached, err = source.Reached(fn)
		return err
	})
	if err != nil {
		return built, false, err
	}
	built, err = runner.Build(reached, fn, links, runner.Options{Target: pipeline.HostTarget(), ReportBounds: true})
	return built, len(links.Funcs) > 0, err
}

// Begin returns a call, for the caller to set its arguments.
func (k *Kernel[S]) Begin() *Call[S] {
	if c, ok := k.calls.Get().(*Call[S]); ok {
		return c
	}
	return new(Call[S])
}

// Run carries out a call, and returns its state. It panics as the original would.
func (k *Kernel[S]) Run(c *Call[S]) S {
	c.machine.Context, c.args[0] = context.Background(), uint64(uintptr(unsafe.Pointer(&c.State)))
	if k.callsGo && k.running.enter() {
		defer k.running.leave()
	}
	err := k.native.Call(&c.machine, c.args[:], c.results[:])
	state := c.State
	c.machine.Scope.Close()
	if err != nil {
		raise(err) // The machine's state keeps the error, so it serves no other call.
	}
	c.State = *new(S)
	k.calls.Put(c)
	return state
}
