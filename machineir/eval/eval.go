// Package eval, for tools that drive one stage of the compiler, runs Machine IR directly, on real memory and with
// the calling convention of compiled code. It is the oracle that native code is compared with, and the source of
// profiles; it is written to be plain, not fast.
//
// Each pointer carries its region, and every access and active vector lane is
// checked against that before it touches memory.
package eval

import (
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/heap"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
)

// MaxDepth is the depth of calls at which evaluation traps with a stack overflow.
const MaxDepth = 100_000

var (
	// ErrUndefined reports an operation that the IR's checks should have ruled out.
	ErrUndefined = errors.New("machine IR reached an undefined operation")
	// ErrStepLimit reports that Env.MaxSteps was reached.
	ErrStepLimit = errors.New("machine IR ran past its step limit")
)

// Env is what a run needs besides its arguments. The zero Env serves a program without host calls or fuel.
type Env struct {
	// Exit serves a host or deoptimization exit. It finds the operands at the start of words and leaves the results there.
	Exit     func(call machineir.ExitCall, words []uint64) error
	Selector int      // which entry to run
	Fuel     int64    // updated by the run
	Data     []uint64 // the program's loaded segment; Run sets it if it is nil
	MaxSteps int64    // the most blocks to run; 0 for no limit
	Profile  *Profile // if not nil, counts the edges taken
	// Access, if not nil, is told of the bytes that each lane of a load or store touches.
	Access func(address uint64, size int)
	// Unbounded counts the accesses that could not be checked, as the program does not state the size of their region.
	Unbounded int64

	// The rest is for managed programs. Data must have been filled from Bindings.
	Bindings heap.Bindings
	Budget   heap.Budget // what may still be allocated
	// Roots keeps alive all that the run has pointed to, its results included. Run sets it if it is nil.
	Roots *heap.Roots
}

// Raised is the error of a run that trapped.
type Raised struct {
	Trap  machineir.Trap
	Words []uint64   // the operands of its message
	Stack []core.Pos // the instruction that trapped, then the calls that led there

	scratch []slot // the operands may point into it
}

func (r *Raised) Error() string { return r.Trap.Fault.Error() }

// Unwrap returns the fault.
func (r *Raised) Unwrap() error { return r.Trap.Fault }

// Run calls a checked program's entry with the words of its arguments and fills
// in those of its results. Memory that the arguments refer to must be on the
// heap, and be kept alive by the caller.
func Run(p *machineir.Program, env *Env, args, results []uint64) error {
	if env.Data == nil {
		env.Data = p.Data.Load()
	}
	m := &machine{p: p, env: env, layouts: make([][]int32, len(p.Funcs)), args: args, stored: map[int64]pointer{}}
	m.context = make([]uint64, abi.Word(max(p.Transfer, len(args), len(results)))/8)
	m.context[abi.Selector/8], m.context[abi.Fuel/8] = uint64(env.Selector), uint64(env.Fuel)
	copy(m.transfer(), args[min(len(args), abi.EntryWords):])
	m.received = slices.Clone(m.transfer())
	if p.Managed {
		if env.Roots == nil {
			env.Roots = new(heap.Roots)
		}
		m.objects, m.allocators = map[int64]region{}, make([]*heap.Allocator, len(p.Types))
		m.startRunner()
	}
	_, err := m.call(0, m.entryWords())
	env.Fuel = int64(m.context[abi.Fuel/8])
	for i := range results {
		results[i] = m.context[abi.Result(i)/8]
	}
	runtime.KeepAlive(env.Data)
	return err
}

type machine struct {
	p        *machineir.Program
	env      *Env
	context  []uint64
	layouts  [][]int32 // for each function, where each value's words start in a frame
	scratch  []slot    // the slots of the active frames
	slots    int64     // how many there have been
	args     []uint64
	received []uint64          // the transfer area, as Go last left it
	stored   map[int64]pointer // by address: the pointers that the program has written to memory and to the context
	depth    int
	steps    int64

	objects    map[int64]region  // by address: those that the run has allocated
	allocators []*heap.Allocator // by type
	runner     map[int64]pointer // by offset: the words below the context
	log        pointer
}

// entryWords returns what the entry's parameters get. Those beyond the arguments are zero.
func (m *machine) entryWords() (words []int64) {
	f := m.p.Funcs[0]
	for i, v := range f.Blocks[0].Params {
		p := m.fromGo(f.Instrs[v].Shape, m.args[min(i, len(m.args)):]).words()
		words = append(words, p[:width(f.Type(v))]...)
	}
	return words
}

func (m *machine) transfer() []uint64 { return m.context[abi.Transfer/8:] }

// A frame holds each value as one word a lane, in the form of a constant's Imm, and a pointer as four.
type frame struct {
	*machine
	index    int
	f        *machineir.Func
	at       []int32
	words    []int64
	slots    []slot
	params   []region // of the parameters that are pointers
	callee   *machineir.Func
	returned []int64 // by the latest call
}

func (fr *frame) lanes(v machineir.Value) []int64 { return fr.words[fr.at[v]:fr.at[v+1]] }
func (fr *frame) word(v machineir.Value) int64    { return fr.words[fr.at[v]] }

func (fr *frame) gather(into []int64, values []machineir.Value) []int64 {
	for _, v := range values {
		into = append(into, fr.lanes(v)...)
	}
	return into
}

// poison fills fresh slots, so that a read before any write shows.
const poison = 0xdeadbeefdeadbeef

func (m *machine) enter(index int) *frame {
	f := m.p.Funcs[index]
	if m.layouts[index] == nil {
		at := make([]int32, len(f.Instrs)+1)
		for v := range f.Instrs {
			at[v+1] = at[v] + int32(width(f.Instrs[v].Type))
		}
		m.layouts[index] = at
	}
	at, first := m.layouts[index], len(m.scratch)
	for _, s := range f.Slots {
		m.slots++
		words := slices.Repeat([]uint64{poison}, int(s.Size/8+1))
		m.scratch = append(m.scratch, slot{words, region{address(words), s.Size, m.slots}})
	}
	return &frame{machine: m, index: index, f: f, at: at, words: make([]int64, at[len(f.Instrs)]), slots: m.scratch[first:]}
}

func (m *machine) call(index int, args []int64) ([]int64, error) {
	if m.depth == MaxDepth {
		return nil, &Raised{Trap: machineir.Trap{Fault: op.StackOverflow}}
	}
	m.depth++
	for first := len(m.scratch); ; {
		fr := m.enter(index)
		end, err := fr.run(args)
		if err != nil {
			return nil, err
		}
		args, m.scratch = fr.gather(nil, end.Args), m.scratch[:first]
		if end.Kind == machineir.Return {
			m.depth--
			return args, nil
		}
		index = int(end.Imm)
	}
}

// run goes from block to block until one returns or makes a tail call.
func (fr *frame) run(args []int64) (*machineir.End, error) {
	var moved []int64
	for b := machineir.BlockID(0); ; {
		fr.steps++
		if fr.steps == fr.env.MaxSteps {
			return nil, ErrStepLimit
		}
		block := &fr.f.Blocks[b]
		for _, v := range block.Params {
			args = args[copy(fr.lanes(v), args):]
			if b == 0 {
				fr.params = append(fr.params, fr.pointer(v).region)
			}
		}
		for _, v := range block.Code {
			if err := fr.execute(v); err != nil {
				return nil, err
			}
		}
		end := &block.End
		switch end.Kind {
		case machineir.Return, machineir.TailCall:
			return end, nil
		case machineir.Raise:
			return nil, fr.raise(end.Imm, end.Pos)
		}
		taken := fr.choose(end)
		if taken < 0 || taken >= int64(len(end.Edges)) {
			return nil, fmt.Errorf("%w: %s: entry %d of %s", ErrUndefined, fr.f.Name, taken, fr.f.EndString(b))
		}
		if fr.env.Profile != nil {
			fr.env.Profile.counts[fr.index][b][taken]++
		}
		moved = fr.gather(moved[:0], end.Edges[taken].Args)
		b, args = end.Edges[taken].To, moved
	}
}

func (fr *frame) choose(end *machineir.End) int64 {
	switch end.Kind {
	case machineir.Branch:
		if !fr.holds(end.Cond, end.Args, 0) {
			return 1
		}
	case machineir.Switch:
		if i := slices.Index(end.Cases, fr.word(end.Args[0])); i >= 0 {
			return int64(i)
		}
		return int64(len(end.Cases))
	case machineir.Table:
		return fr.word(end.Args[0])
	}
	return 0
}

func (fr *frame) holds(cond machineir.Cond, args []machineir.Value, lane int) bool {
	return cond.Holds(fr.f.Type(args[0]), fr.lanes(args[0])[lane], fr.lanes(args[1])[lane])
}

// fail returns the error of a fault that Go raises.
func (fr *frame) fail(fault op.Fault, pos core.Pos) error {
	return &Raised{Trap: machineir.Trap{Fault: fault}, Stack: []core.Pos{pos}}
}

func (fr *frame) raise(trap int64, pos core.Pos) error {
	return &Raised{Trap: fr.p.Traps[trap], Words: fr.transfer(), Stack: []core.Pos{pos}, scratch: fr.scratch}
}
