// Package lower, for tools that drive one stage of the compiler, turns checked Core into Machine IR.
//
// Each Core value becomes its words, each check that an op implies becomes a
// Check, and each op that no one machine operation computes is spelled out, so
// that the evaluator tests the expansion and the validator need not know it.
// Integers narrower than 32 bits are I32 values, kept extended by their signedness.
//
// Each part uses only those in the rows below it:
//
//	funcLowerer                     blocks, calls, transfers and the entry
//	bytesLowerer, heapLowerer       ops on runs of bytes, and on the Go heap
//	scalarLowerer, memoryLowerer    ops on numbers, and on views
//	mathLowerer                     functions of the math package
//	exitLowerer                     exits to Go
//	valueMap                        the words of each Core value
//	emitter                         the cursor, constants, checks and conversions
//	tables                          the program's lists of functions, traps, exits and types
package lower

import (
	"math"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/support/graph"
	"github.com/residua/residua/core/support/spare"
	mir "github.com/residua/residua/machineir"
)

// Options adjusts lowering.
type Options struct {
	// Canonical makes results fit for evidence: every NaN is the canonical one, and unused result words are zero.
	Canonical bool
	// Deoptimize makes a safe point whose condition fails leave for the
	// interpreter; its operands must then name the whole state. Otherwise safe points are dropped.
	Deoptimize bool
	// Managed makes a program that keeps the collector informed of its pointers, as one must that uses the heap.
	Managed bool
	// ReportBounds gives each bounds check a trap that reports its form and its two numbers.
	ReportBounds bool
	// Math names the functions to compute in line, as Go 1.26 does on amd64, in place of an exit. Lowering can do so
	// for Hypot, Log, Log2, Log10, Sin and Cos, and with MulAdd, which the baseline target lacks, for FMA and Exp.
	Math MathSet
}

// Program lowers the given entries of a checked program and all that they reach. With several
// entries, the context's selector chooses one by its index in entries.
func Program(src *core.Program, entries []int, opts Options) *mir.Program {
	p, _ := ProgramWithin(core.Limits{Size: math.MaxInt}, src, entries, opts) // Nothing can stop it.
	return p
}

// ProgramWithin is Program under limits, whose size is that of the Machine IR.
func ProgramWithin(limits core.Limits, src *core.Program, entries []int, opts Options) (*mir.Program, error) {
	size := src.Size()
	w := workspaces.Get(size)
	defer func() { w.release(max(size, w.funcs.meter.Size())) }()
	p := &mir.Program{Data: src.Segment(), Positions: slices.Clip(src.Positions), Funcs: make([]*mir.Func, 1, 4), Source: src}
	p.Managed = opts.Managed
	for _, fn := range entries {
		p.Entries = append(p.Entries, mir.Signature{Params: paramTypes(src.Funcs[fn]), Results: src.Funcs[fn].Results})
	}
	l := w.connect(src, p, opts)
	l.meter.Limits = limits
	l.entry(entries)
	l.placeConstants()
	for i := 0; i < len(w.tables.queue) && l.err == nil; i++ {
		l.function(w.tables.queue[i])
		l.placeConstants()
	}
	if l.err != nil {
		return nil, l.err
	}
	return p, nil
}

// A workspace holds the parts of lowering, whose buffers are reused from one program to the next.
type workspace struct {
	tables  tables
	emitter emitter
	values  valueMap
	exits   exitLowerer
	funcs   funcLowerer
	flow    graph.Graph[core.BlockID]
}

var workspaces spare.Pool[workspace]

// connect gives each part what it needs to lower src into p, and returns the topmost.
func (w *workspace) connect(src *core.Program, p *mir.Program, opts Options) *funcLowerer {
	e, values, exits := &w.emitter, &w.values, &w.exits
	w.tables = tables{src: src, p: p, index: make([]int64, len(src.Funcs))}
	e.opts, e.tables, values.emitter = opts, &w.tables, e
	*exits = exitLowerer{emitter: e, values: values, holds: opts.Managed && changesHeap(src)}
	memory := memoryLowerer{e, values, exits}
	w.funcs = funcLowerer{
		emitter: e, values: values, exits: exits, flow: &w.flow, blocks: w.funcs.blocks,
		scalars: scalarLowerer{e, values, exits}, maths: mathLowerer{e, exits}, memory: memory, bytes: bytesLowerer{e, values, memory}, heap: heapLowerer{e, values, exits, memory},
	}
	return &w.funcs
}

// release lets go of both programs, and returns the workspace to its pool.
func (w *workspace) release(size int) {
	w.tables, w.emitter.F, w.values.types, w.funcs = tables{}, nil, nil, funcLowerer{blocks: w.funcs.blocks}
	workspaces.Put(w, size)
}
