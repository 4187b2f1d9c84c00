// Package interp, for programs that run Core without package jit, is the reference interpreter of Core. It is also
// the engine on platforms without native code, the cold tier, and where failed safe points resume.
//
// It works on words and real addresses, in the same memory layout as native code.
// The collector does not see those addresses: during a run, the caller must keep
// alive all the memory that arguments and host results point to, and that memory
// must be on the heap, where it does not move. A run that uses the heap keeps
// the rest alive by itself; see [Env.Roots].
package interp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/bits"
	"runtime"
	"sync"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/support/heap"
)

// Program is a checked program, ready to run. It is safe for concurrent use.
type Program struct {
	src      *core.Program
	checked  *core.Checked
	segment  func() core.Segment
	data     func() []uint64
	scratch  func() int64   // of the recursive functions
	variants [2][2]struct { // by counting, and by rooting
		once sync.Once
		code *code
	}
}

// New prepares a program. The work of translating it is left to its first run.
func New(checked *core.Checked) *Program {
	p := &Program{src: checked.Program, checked: checked, segment: sync.OnceValue(checked.Program.Segment)}
	p.data = sync.OnceValue(func() []uint64 { return p.segment().Load() })
	p.scratch = sync.OnceValue(func() int64 { return recursiveScratch(p.src) })
	return p
}

func (p *Program) translated(v variant) *code {
	slot := &p.variants[bit(v.counting)][bit(v.rooting)]
	slot.once.Do(func() { slot.code = translate(p.src, new(p.segment()), v) })
	return slot.code
}

// Env is what a run needs from outside, and keeps its stack for the next run.
// It serves one run at a time: a host function that calls back needs another.
type Env struct {
	// Ctx, if set, stops a run with its error. It is looked at as loops and calls go by.
	Ctx context.Context
	// Host serves the calls of Program.Hosts[index]. Its error ends the run, unchanged.
	Host func(index int, args, results []uint64) error
	// Fuel is what the program's fuel ops may still use up.
	Fuel int64
	// WeighsWork makes an instruction whose work depends on its operands, such as a copy, use fuel in proportion.
	WeighsWork bool
	// Data is the program's loaded segment. If it is nil, the Program supplies one that lives as long as itself.
	Data []uint64
	// Profile, if set, counts the edges taken.
	Profile *Profile
	// Stack makes room for the recursion that native code has room for in this many
	// bytes, or in DefaultStack if it is 0. See [Room]. Memory is taken only as a run needs it.
	Stack int

	// Bindings gives the program's names their Go types and values. Data, if set, must have been filled from it.
	Bindings heap.Bindings
	// Budget is what the program may still allocate.
	Budget heap.Budget
	// Roots keeps alive what a run that uses the heap points to, its results included, until it is reset. A host
	// function must add the pointers in its results. If it is nil, such a run sets it. If it is set, every run counts as one.
	Roots *heap.Roots

	machine machine
}

// DefaultStack is the size of the stack for recursion, unless another is chosen.
const DefaultStack = 60 << 20

// Words shows a host function all the registers and scratch of the run that called it, and maybe some stale ones.
func (e *Env) Words(visit func([]uint64)) {
	visit(e.machine.stack[:e.machine.top])
	e.machine.scratch.words(visit)
	e.machine.parked.visit(visit)
}

// Forget lets go of all that the last run was given, but for Host, and keeps the stack.
func (e *Env) Forget() {
	e.Ctx, e.Data, e.Profile, e.Bindings, e.Roots = nil, nil, nil, heap.Bindings{}, nil
	e.machine.code, e.machine.roots, e.machine.filled = nil, nil, nil
}

// ErrMisuse is the cause of an error in how Run or Resume was called.
var ErrMisuse = errors.New("interp: bad call")

// Run calls a function on the words of its arguments, and fills in those of its
// results. If the program traps, the error is a *core.Trap.
func (p *Program) Run(env *Env, fn int, args, results []uint64) error {
	f, err := p.start(env, fn, results)
	if err != nil {
		return err
	}
	if len(args) != f.params {
		return fmt.Errorf("%w: %s takes %d words, not %d", ErrMisuse, p.src.Funcs[fn].Name, f.params, len(args))
	}
	copy(env.machine.stack[firstWord:], args)
	return p.finish(env, f.entry+1, results)
}

// Resume finishes one activation of a function from the safe point that is the given
// instruction of a block. state holds the words of that instruction's state operands.
func (p *Program) Resume(env *Env, fn int, block core.BlockID, instr int, state, results []uint64) error {
	f, err := p.start(env, fn, results)
	if err != nil {
		return err
	}
	point, ok := f.safePoints[place{block, instr}]
	if !ok || len(state) != len(point.state) {
		return fmt.Errorf("%w: %s has no safe point of %d words at block %d, instruction %d", ErrMisuse, p.src.Funcs[fn].Name, len(state), block, instr)
	}
	for i, r := range point.state {
		env.machine.stack[r] = state[i]
	}
	return p.finish(env, point.pc, results)
}

// start sets up the frame of the first function.
func (p *Program) start(env *Env, fn int, results []uint64) (*function, error) {
	if fn < 0 || fn >= len(p.src.Funcs) {
		return nil, fmt.Errorf("%w: there is no function %d", ErrMisuse, fn)
	}
	if env.Profile != nil && env.Profile.src != p.src {
		return nil, fmt.Errorf("%w: the profile is of another program", ErrMisuse)
	}
	if env.Roots == nil && p.checked.UsesHeap(fn) {
		env.Roots = new(heap.Roots)
	}
	if env.Roots != nil && bits.UintSize != 64 {
		return nil, fmt.Errorf("%w: a program that uses the heap needs a 64-bit platform", errors.ErrUnsupported)
	}
	m := &env.machine
	m.env, m.roots, m.code = env, env.Roots, p.translated(variant{counting: env.Profile != nil, rooting: env.Roots != nil})
	f := &m.funcs[fn]
	if len(results) < f.results {
		return nil, fmt.Errorf("%w: %s returns %d words, not %d", ErrMisuse, p.src.Funcs[fn].Name, f.results, len(results))
	}
	data, err := p.dataFor(env)
	if err != nil {
		return nil, err
	}
	m.data, m.base, m.work, m.results = addressOf(&data[0]), 0, workPerPoll, f.results
	stack := int64(cmp.Or(max(env.Stack, 0), DefaultStack))
	m.room, m.parked = room(stack, p.scratch())+stackSlack*(m.frames+8*firstChunk), parked{}
	m.scratch.release(0)
	m.enter(f) // The first frame always fits.
	m.stack[returnWord] = haltPC
	return f, nil
}

// dataFor returns the loaded segment. One that holds bindings is made for the run.
func (p *Program) dataFor(env *Env) ([]uint64, error) {
	switch {
	case len(env.Data) > 0:
		return env.Data, nil
	case env.Roots == nil || len(p.src.Externs)+len(p.src.Concretes) == 0:
		return p.data(), nil
	}
	env.machine.filled = p.segment().Load()
	return env.machine.filled, env.Bindings.Fill(p.src, p.segment(), env.machine.filled)
}

func (p *Program) finish(env *Env, pc int32, results []uint64) error {
	m := &env.machine
	err := m.run(pc)
	if err == nil {
		copy(results, m.stack[firstWord:][:m.results])
	}
	m.shrink()
	runtime.KeepAlive(p)
	return err
}
