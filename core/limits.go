package core

import (
	"cmp"
	"context"
)

// DefaultSize is the most instructions that a stage makes of a program unless its Limits say otherwise.
// A compilation within it takes up to about 2 GB of memory.
const DefaultSize = 1_500_000

// Limits bounds a stage of compilation. The zero Limits never cancel, and allow DefaultSize.
//
// A stage that is cancelled returns an error that wraps the context's. One that
// goes past the size returns a *CompileError that wraps a *LimitError.
type Limits struct {
	Context context.Context // may be nil
	// Size is the most instructions that the program may have, in the form that the stage
	// reads or makes. An object of constant data counts as one, and a block as two.
	Size int
}

// Err returns the error of the context, if there is one.
func (l Limits) Err() error {
	if l.Context == nil {
		return nil
	}
	return l.Context.Err()
}

// MaxSize returns the size that applies.
func (l Limits) MaxSize() int { return cmp.Or(l.Size, DefaultSize) }

// Admit returns the error that keeps a stage from going on with a program of the given size, or nil.
func (l Limits) Admit(size int) error {
	if size > l.MaxSize() {
		return errorAt(Position{}, l.tooLarge())
	}
	return l.Err()
}

func (l Limits) tooLarge() error {
	return &LimitError{"instructions and objects of constant data in a program", int64(l.MaxSize())}
}

// A Meter holds a stage to its limits as it goes.
type Meter struct {
	Limits
	size, steps int
}

// Size returns what the program has grown to.
func (m *Meter) Size() int { return m.size }

// stepsPerPoll is how much work is done between looks at the context: a fraction of a millisecond.
const stepsPerPoll = 1 << 10

// Grow counts a step of work that adds n to the program's size, and returns the error that must stop the stage, or nil.
// The error is a *LimitError or that of the context, for the stage to give a position.
func (m *Meter) Grow(n int) error {
	m.size += n
	if m.size > m.MaxSize() {
		return m.tooLarge()
	}
	m.steps++
	if m.steps%stepsPerPoll != 1 {
		return nil
	}
	return m.Err()
}

// Size returns the size of the program, as Limits counts it.
func (p *Program) Size() int {
	size := len(p.Data)
	for _, f := range p.Funcs {
		for i := range f.Blocks {
			size += 2 + len(f.Blocks[i].Instrs)
		}
	}
	return size
}
