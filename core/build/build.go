// Package build, for users who compile a language of their own, constructs Core programs. It offers mutable
// variables and structured or raw control flow, and works out the single-assignment form itself.
//
// Errors are sticky: the first one is kept, with the position last given to At
// (or else the Go call that made the mistake), later calls do nothing, and
// Program returns it. So a compiler checks for an error once, at the end.
//
// A Value is usable wherever the code that computed it is sure to have run. To
// carry one out of a branch or round a loop, put it in a Var.
package build

import (
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/support/link"
)

// Builder builds one program. Its functions may be built in any order, even
// interleaved, but not concurrently.
type Builder struct {
	prog      core.Program
	funcs     []*Func
	strings   map[string]int
	sentinels map[core.Sentinel]int
	concretes map[concreteKey]int
	methods   []*Method
	names     map[string]bool // of the functions
	records   link.Records
	search    *Library // nil until Find needs it
	err       error
	finished  bool
	check     func(core.Limits, *core.Program) (*core.Checked, error)
	meter     core.Meter

	// OnLimit, if not nil, is told at once when the size limit or the context stops the builder. It may panic.
	OnLimit func(*core.CompileError)
}

// New returns the builder of an empty program.
func New() *Builder { return NewWithin(core.Limits{}) }

// NewWithin is New under limits. Going past them is an error like any other.
func NewWithin(limits core.Limits) *Builder {
	return &Builder{
		strings: map[string]int{}, sentinels: map[core.Sentinel]int{}, concretes: map[concreteKey]int{}, names: map[string]bool{},
		check: core.CheckWithin, meter: core.Meter{Limits: limits},
	}
}

// grow adds to the size of the program, and reports whether building may go on.
func (b *Builder) grow(pos core.Position, n int) bool {
	if b.err != nil {
		return false
	}
	cause := b.meter.Grow(n)
	if cause == nil {
		return true
	}
	b.fail(pos, "%v", cause)
	stop := b.err.(*core.CompileError)
	stop.Err = cause
	if b.OnLimit != nil {
		b.OnLimit(stop)
	}
	return false
}

// LetScratchEscape gives scratch the meaning of Go's variables: Program moves to the
// heap whatever would outlive its scratch, instead of refusing the program.
func (b *Builder) LetScratchEscape() { b.check = core.CheckEscaping }

// Err returns the first error so far, a *core.CompileError, or nil.
func (b *Builder) Err() error { return b.err }

// Program finishes every function and returns the program, checked. Nothing can be added afterwards.
func (b *Builder) Program() (*core.Program, error) {
	if !b.finished {
		for _, m := range b.methods {
			m.buildDispatch()
		}
		var s converter
		for _, f := range b.funcs {
			if b.err == nil {
				s.convert(f)
			}
		}
		b.finished = true
		if b.err == nil {
			_, b.err = b.check(b.meter.Limits, &b.prog)
		}
		if refusal, ok := b.err.(*core.CompileError); ok && !isPlaced(refusal.Pos) && s.escape != nil && b.meter.Err() == nil {
			b.err = s.escape
		}
	}
	if b.err != nil {
		return nil, b.err
	}
	return &b.prog, nil
}

// open reports whether building may go on.
func (b *Builder) open() bool {
	if b.finished {
		b.fail(core.Position{}, "the program is already finished")
	}
	return b.err == nil
}

func (b *Builder) fail(pos core.Position, format string, args ...any) {
	if b.err != nil {
		return
	}
	if !isPlaced(pos) {
		pos = callStack().position(pos.Func)
	}
	b.err = &core.CompileError{Pos: pos, Msg: fmt.Sprintf(format, args...)}
}

func isPlaced(pos core.Position) bool { return pos.File != "" || pos.Line != 0 }

// callers is the innermost part of a Go stack.
type callers [12]uintptr

func callStack() (pcs callers) {
	runtime.Callers(2, pcs[:])
	return pcs
}

// position returns the place of the innermost call into this package, as one in the given function.
func (pcs callers) position(function string) core.Position {
	frames := runtime.CallersFrames(pcs[:])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, reflect.TypeFor[Builder]().PkgPath()+".") {
			return core.Position{File: frame.File, Line: frame.Line, Func: function}
		}
	}
}

// claim takes a name for a function. The empty one may be shared.
func (b *Builder) claim(at core.Position, name string) {
	if b.names[name] && name != "" {
		b.fail(at, "there are two functions named %s", name)
	}
	b.names[name] = true
}

// spareName returns a name like the given one that no function has yet.
func (b *Builder) spareName(name string) string {
	spare := name
	for n := 2; b.names[spare]; n++ {
		spare = fmt.Sprintf("%s#%d", name, n)
	}
	return spare
}

// Func declares a function with the given results, under a name that no other has. Add its parameters with Param.
func (b *Builder) Func(name string, results ...*core.Type) *Func {
	f := &Func{
		b: b, index: len(b.prog.Funcs), at: core.Position{Func: name},
		fn: &core.Func{Name: name, Results: slices.Clone(results), InferEffects: true},
	}
	b.claim(core.Position{}, name)
	if b.open() && f.haveTypes(results...) {
		b.prog.Funcs, b.funcs = append(b.prog.Funcs, f.fn), append(b.funcs, f)
	}
	f.place(f.NewBlock().id)
	return f
}

// Host is a function that the embedder supplies when the program is compiled.
type Host struct {
	b     *Builder
	index int
}

// Index returns the host's index in the program.
func (h Host) Index() int { return h.index }

// Host declares a host function. The views that it is given are only lent to it,
// unless its results hold views other than strings, or [Host.Keeps] says otherwise.
func (b *Builder) Host(name string, params []*core.Type, results ...*core.Type) Host {
	if slices.Contains(params, nil) || slices.Contains(results, nil) {
		b.fail(core.Position{}, "host function %s has a nil type", name)
	}
	if b.finished {
		return Host{}
	}
	b.prog.Hosts = append(b.prog.Hosts, core.Host{Name: name, Params: slices.Clone(params), Results: slices.Clone(results)})
	return Host{b, len(b.prog.Hosts) - 1}
}

// Keeps lets the function hold on to the views that it is given, which then must not be of scratch.
func (h Host) Keeps() Host {
	if h.b != nil && h.b.open() {
		h.b.prog.Hosts[h.index].Keeps = true
	}
	return h
}

// Apply declares the call of a Go function value of the given opaque type.
// [Func.CallHost] takes that value before the arguments. It needs no grant.
func (b *Builder) Apply(function *core.Type, params []*core.Type, results ...*core.Type) Host {
	return b.hostOf(core.Apply, "call", function, params, results)
}

// GoMethod declares the call of a method that Go implements, on an interface that is bound to a Go type.
// [Func.CallHost] takes the interface value before the arguments. It needs no grant.
func (b *Builder) GoMethod(iface *core.Type, name string, params []*core.Type, results ...*core.Type) Host {
	return b.hostOf(core.Method, name, iface, params, results)
}

func (b *Builder) hostOf(kind core.HostKind, name string, first *core.Type, params, results []*core.Type) Host {
	h := b.Host(name, append([]*core.Type{first}, params...), results...)
	if h.b != nil {
		b.prog.Hosts[h.index].Kind = kind
	}
	return h
}

// Name names the host function's parameters and results, as [Func.NameResults] does.
func (h Host) Name(params, results []string) {
	if h.b != nil && h.b.open() {
		host := &h.b.prog.Hosts[h.index]
		host.ParamNames, host.ResultNames = slices.Clone(params), slices.Clone(results)
	}
}
