// Package cemit, only for tests of a back end, writes scalar Machine IR as C, so that a C compiler can serve as an
// independent oracle for the back end.
//
// The source defines one function,
//
//	int residua_run(const uint64_t *words, uint64_t *context);
//
// which takes the entry's five words and a context laid out by package abi. It
// returns Returned, Overflowed, or FirstTrap plus the index of the trap that was
// raised, whose core.Pos it leaves in the word at abi.TrapPC. Compile it with
// floating-point contraction off. No text of the program's, not even a name, enters the source.
package cemit

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/graph"
	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
)

// What residua_run returns.
const (
	Returned   = iota
	Overflowed // calls nested too deep
	FirstTrap
)

// maxDepth is the deepest that calls may nest.
const maxDepth = 2000

// ErrUnsupported reports a program with vectors or a heap, or with an exit that only Go can serve.
var ErrUnsupported = errors.New("the program cannot be written as C")

//go:embed prelude.h
var prelude string

// Source checks a program and returns it as C.
func Source(p *mir.Program) ([]byte, error) {
	if err := p.Check(); err != nil {
		return nil, err
	}
	if p.Managed {
		return nil, fmt.Errorf("%w: it uses the heap", ErrUnsupported)
	}
	for _, call := range p.Exits {
		// Of the math functions only the remainder is exact, and so the same in C.
		if call.Kind != mir.MathExit || op.Math(call.Index).String() != "Mod" {
			return nil, fmt.Errorf("%w: it calls into Go", ErrUnsupported)
		}
	}
	w := &writer{}
	w.WriteString(prelude)
	words := abi.EntryWords
	for i, f := range p.Funcs {
		if err := w.function(i, f); err != nil {
			return nil, err
		}
		words = max(words, len(f.Blocks[0].Params), len(f.Results))
	}
	w.printf("\nstatic int (*const functions[])(struct machine *) = {")
	for i := range p.Funcs {
		w.printf("fn%d, ", i)
	}
	w.printf(driver, maxDepth, words, abi.EntryWords, abi.DataBase/8)
	return w.Bytes(), nil
}

// driver makes tail calls proper, which C does not promise.
const driver = `};

static int call(struct machine *m, int function) {
	if (++m->depth > %d) return OVERFLOWED;
	int outcome = functions[function](m);
	while (outcome < 0) outcome = functions[-outcome](m);
	m->depth--;
	return outcome;
}

int residua_run(const word *entry, word *context) {
	word words[%d];
	memcpy(words, entry, %d * sizeof(word));
	struct machine m = {context, context[%d], words, 0};
	return call(&m, 0);
}
`

type writer struct {
	bytes.Buffer
	f *mir.Func
}

func (w *writer) printf(format string, args ...any) { fmt.Fprintf(w, format, args...) }

func (w *writer) function(index int, f *mir.Func) error {
	w.f = f
	w.printf("\nstatic int fn%d(struct machine *m) {\n\tint outcome;\n", index)
	for i, s := range f.Slots {
		w.printf("\tword slot%d[%d];\n", i, s.Size/8+1)
	}
	for v, in := range f.Instrs {
		if in.Type.IsVector() {
			return fmt.Errorf("%w: it has vectors", ErrUnsupported)
		} else if in.Type != mir.Void {
			w.printf("\tword v%d;\n", v)
		}
	}
	for i, v := range f.Blocks[0].Params {
		w.printf("\tv%d = m->words[%d];\n", v, i)
	}
	var flow graph.Graph[mir.BlockID]
	f.Flow(&flow)
	for _, b := range flow.Order() {
		w.printf("b%d:;\n", b)
		for _, v := range f.Blocks[b].Code {
			w.instr(v)
		}
		w.end(&f.Blocks[b].End)
	}
	w.printf("}\n")
	return nil
}

func (w *writer) pass(values []mir.Value) {
	for i, v := range values {
		w.printf("\tm->words[%d] = v%d;\n", i, v)
	}
}

func (w *writer) instr(v mir.Value) {
	in := &w.f.Instrs[v]
	switch args := in.Args; {
	case in.Type != mir.Void:
		w.printf("\tv%d = u%d(%s);\n", v, in.Type.Bits(), w.value(in))
	case in.Op.Info().Form == mir.Stores:
		w.printf("\tstore(v%d + %#xu, v%d, %d);\n", args[0], uint64(in.Imm), args[1], w.f.AccessSize(in))
	case in.Op == mir.CtxStore:
		w.printf("\tstore((word)m->context + %d, v%d, %d);\n", in.Imm, args[0], w.f.Type(args[0]).Size())
	case in.Op == mir.MemZero:
		w.printf("\tif (v%[2]d) memset((void *)v%[1]d, 0, v%[2]d);\n", args[0], args[1])
	case in.Op == mir.MemMove:
		w.printf("\tif (v%[3]d) memmove((void *)v%[1]d, (void *)v%[2]d, v%[3]d);\n", args[0], args[1], args[2])
	case in.Op == mir.Check:
		w.printf("\tif (!%s) ", w.relation(in.Cond, args))
		w.raise(in.Imm, in.Pos)
	case in.Op == mir.Call:
		w.pass(args)
		w.printf("\tif ((outcome = call(m, %d)) != RETURNED) return outcome;\n", in.Imm)
	case in.Op == mir.Exit:
		w.printf("\tm->context[%[1]d] = bits64(fmod(f64(m->context[%[1]d]), f64(m->context[%[2]d])));\n", abi.Word(0)/8, abi.Word(1)/8)
	}
}

func (w *writer) raise(trap int64, pos core.Pos) {
	w.printf("return m->context[%d] = %d, TRAP + %d;\n", abi.TrapPC/8, pos, trap)
}

func (w *writer) end(end *mir.End) {
	switch end.Kind {
	case mir.Return:
		w.pass(end.Args)
		w.printf("\treturn RETURNED;\n")
	case mir.TailCall:
		w.pass(end.Args)
		w.printf("\treturn -%d;\n", end.Imm)
	case mir.Raise:
		w.printf("\t")
		w.raise(end.Imm, end.Pos)
	}
	for i, e := range end.Edges {
		w.printf("\t")
		switch {
		case i == len(end.Edges)-1:
		case end.Kind == mir.Branch:
			w.printf("if %s ", w.relation(end.Cond, end.Args))
		case end.Kind == mir.Switch:
			w.printf("if (v%d == u%d(%#xu)) ", end.Args[0], w.f.Type(end.Args[0]).Bits(), uint64(end.Cases[i]))
		default:
			w.printf("if (v%d == %d) ", end.Args[0], i)
		}
		w.edge(e)
	}
}

// edge reads every argument before it writes any parameter.
func (w *writer) edge(e mir.Edge) {
	w.printf("{ ")
	for i, v := range e.Args {
		w.printf("word t%d = v%d; ", i, v)
	}
	for i, v := range w.f.Blocks[e.To].Params {
		w.printf("v%d = t%d; ", v, i)
	}
	w.printf("goto b%d; }\n", e.To)
}
