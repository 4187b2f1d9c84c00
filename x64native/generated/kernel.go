package generated

import (
	"context"
	"math"
	"sync"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/support/heap"
	"github.com/residua/residua/x64native/internal/runner"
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
	k.once.Do(func() { k.native, k.callsGo = k.prepare(k.FuncName), len(k.Package.Links().Hosts) > 0 })
	return k.native != nil && k.running.hasRoom()
}

func (e *Entry) prepare(name string) *runner.Entry {
	if !e.usable() {
		return nil
	}
	native, err := e.Package.compile(name)
	if err != nil {
		e.logf("stays in Go: %v", err)
		return nil
	}
	e.logf("compiled")
	return &native
}

// compile makes native code of a function of the library, with all that it calls.
func (p *Package) compile(name string) (none runner.Entry, err error) {
	source, err := p.open()
	if err != nil {
		return none, err
	}
	fn := source.Program.Func(name)
	if fn < 0 {
		return none, errChanged
	}
	reached, err := source.Reached(fn)
	if err != nil {
		return none, err
	}
	checked, err := core.Check(reached)
	if err != nil {
		return none, err
	}
	program := runner.New(checked, []int{fn})
	code, err := program.Compile(runner.Options{Target: pipeline.HostTarget(), ReportBounds: true})
	if err != nil {
		return none, err
	}
	linked, err := program.Link(runner.Links{
		Bindings: source.Bindings, Funcs: p.Links().Hosts, Stack: goStack, Budget: heap.Limit(math.MaxInt64), GoEquality: true,
	})
	if err != nil {
		return none, err
	}
	return linked.Native(code, 0)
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
