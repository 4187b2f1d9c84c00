// Package runner runs checked Core on raw words, natively or on the interpreter.
//
//	program := runner.New(checked, entries)
//	linked, err := program.Link(runner.Links{Bindings: bindings, Funcs: funcs})
//	code, err := program.Compile(runner.Options{Target: pipeline.HostTarget()})
//	entry, err := linked.Native(code, 0) // or linked.Interpreted(0)
//	s := runner.State{Context: ctx}
//	err = entry.Call(&s, args, results)
//	s.Scope.Close()
//
// It trusts that the Go types, values and functions have the layouts that the program gives
// them. Package jit checks that first, and a generator knows it.
package runner

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/instrument"
	"github.com/residua/residua/core/interp"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/heap"
	"github.com/residua/residua/machineir/abi"
	"github.com/residua/residua/x64native/internal/machine"
	"github.com/residua/residua/x64native/internal/rewrite"
)

// Program is a program in the form that both engines take: its safe points have their state. It never changes.
type Program struct {
	checked      *core.Checked
	entries      []int
	managed      bool
	sweepsErrors bool // whether the words of a run tell which numbered errors it still has
	interpreter  *interp.Program
}

// New prepares the given functions of a program to be called from Go.
func New(c *core.Checked, entries []int) *Program {
	for _, in := range rewrite.Instrs(c.Program) {
		if in.Op == op.SafePoint {
			c = c.Relying(instrument.SafePoints(c))
			break
		}
	}
	managed := isManaged(c, entries)
	return &Program{c, entries, managed, !managed || !hidesErrors(c.Program), interp.New(c)}
}

// UsesHeap reports whether any entry does.
func (p *Program) UsesHeap() bool { return slices.ContainsFunc(p.entries, p.checked.UsesHeap) }

// NewProfile returns an empty profile, for [Entry.Interpret].
func (p *Program) NewProfile() *interp.Profile { return p.interpreter.NewProfile() }

// Links is what a program needs from Go.
type Links struct {
	Bindings heap.Bindings
	// Funcs has the function of each granted host that the entries reach, by its index: a [WordFunc], or a Go function
	// with the host's parameters and results. That may also take a context first, and return an error last, which ends the call.
	Funcs []any
	// Data is the loaded segment, if the program has no externs or concrete types and one is at hand.
	Data []uint64

	Stack   int         // the bytes that recursion may use, or 0 for interp.DefaultStack
	Budget  heap.Budget // of each call
	Metered bool        // whether the program counts fuel
	// Cancels says that a call ends, instead of calling a granted Go function, once its context has.
	Cancels bool
	// GoEquality says that native code which compares interface values that cannot be compared panics as Go does, instead of trapping.
	GoEquality bool
	// Wrap, if set, turns the trailing error of a host's Go function into the error of the call.
	Wrap func(host string, err error) error
	// Locate, if set, turns the positions of a trap into those to report.
	Locate func([]core.Position) []core.Position
}

// Linked is a program with its links. It holds no native code.
type Linked struct {
	Links
	program *Program
	hosts   []WordFunc
}

// Link fails only if a binding is missing or does not fit.
func (p *Program) Link(links Links) (*Linked, error) {
	l, src := &Linked{Links: links, program: p}, p.checked.Program
	l.Stack = cmp.Or(l.Stack, interp.DefaultStack)
	if l.Data == nil {
		segment := src.Segment()
		l.Data = segment.Load()
		if err := l.Bindings.Fill(src, segment, l.Data); err != nil {
			return nil, err
		}
	}
	l.hosts = make([]WordFunc, len(src.Hosts))
	for i := range src.Hosts {
		l.hosts[i] = l.wordFunc(i)
	}
	return l, nil
}

// State is the state of one call. Its Context must be set. The pointers in the results stay alive until its Scope is closed.
type State = machine.State

// ResultWords is the least length of a buffer for results.
const ResultWords = abi.ResultWords

// Entry is an entry that is ready to be called. It is safe for concurrent use.
type Entry struct {
	// Machine is the native code, or nil.
	Machine *machine.Entry

	linked *Linked
	index  int
}

// Interpreted returns the entry with the given index, on the interpreter.
func (l *Linked) Interpreted(index int) Entry { return Entry{linked: l, index: index} }

// Call runs the entry. What the arguments point to must be in the heap, and kept alive by the
// caller. The error is a *core.Trap, that of a host function or of the context, or [ErrMissed].
func (e Entry) Call(s *State, args, results []uint64) (err error) {
	switch m := e.Machine; {
	case m == nil:
		return e.Interpret(s, args, results, nil)
	case m.IsLeaf():
		results[0], results[1], err = m.RunLeaf(s.Context, unsafe.Pointer(unsafe.SliceData(args)))
		return err
	case m.IsInline():
		s.Budget = e.linked.Budget
		return m.RunInline(s, unsafe.Pointer(unsafe.SliceData(args)), unsafe.Pointer(&results[0]))
	default:
		s.Budget = e.linked.Budget
		return m.Run(s, unsafe.Pointer(unsafe.SliceData(args)), unsafe.Pointer(&results[0]))
	}
}

func (l *Linked) hostError(index int, err error) error {
	if l.Wrap == nil {
		return err
	}
	return l.Wrap(l.program.checked.Program.Hosts[index].Name, err)
}

// report completes a trap with its stack.
func (l *Linked) report(t *core.Trap, stack []core.Position) *core.Trap {
	if l.Locate != nil {
		stack = l.Locate(stack)
	}
	t.Pos, t.Stack = core.Position{}, stack[:min(len(stack), core.MaxTrapStack)]
	if len(stack) > 0 {
		t.Pos = stack[0]
	}
	return t
}

// countWords returns the words in values of the given types.
func countWords(types []*core.Type) (words int) {
	for _, t := range types {
		words += t.NumWords()
	}
	return words
}

func typesOf(f *core.Func, values []core.Value) []*core.Type {
	types := make([]*core.Type, len(values))
	for i, v := range values {
		types[i] = f.Types[v]
	}
	return types
}
