package ssa_test

import (
	"errors"
	"fmt"
	"math"
	"testing"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/eval"
	"github.com/residua/residua/machineir/internal/ssa"
)

// countingLoop gives the number of its iterations as its first result.
const countingLoop = `func "entry"
b0:
	v1: %[1]v = const #%[2]d
	v2: %[1]v = const #%[3]d
	v3: %[1]v = const #%[4]d
	v4: i64 = const #0
	v5: i64 = const #1
	jump -> b1(v1, v4)
b1(v6: %[1]v, v7: i64):
	v8: %[1]v = add v6, v3
	v9: i64 = add v7, v5
	branch.%[5]v v8, v2 -> b1(v8, v9), b2
b2:
	ctxstore v9 #0
	return
`

func open(t *testing.T, typ mir.Type, first, limit, step int64, cond mir.Cond) (*ssa.Editor, *ssa.Loop) {
	p, err := mir.Parse(fmt.Appendf(nil, countingLoop, typ, typ.Wrap(first), typ.Wrap(limit), step, cond))
	if err != nil {
		t.Fatal(err)
	}
	e := &ssa.Editor{Program: p}
	e.Open(p.Funcs[0])
	return e, &e.Loops()[0]
}

// run commits the edits and returns both results, with a first of -1 if the loop goes on and on.
func run(t *testing.T, e *ssa.Editor) (iterations, second int64) {
	e.Commit()
	var results [2]uint64
	err := e.Program.Check()
	if err == nil {
		err = eval.Run(e.Program, &eval.Env{MaxSteps: 60}, nil, results[:])
	}
	if errors.Is(err, eval.ErrStepLimit) {
		return -1, int64(results[1])
	} else if err != nil {
		t.Fatalf("%v\n%v", err, e.Program)
	}
	return int64(results[0]), int64(results[1])
}

// TestCounts compares both ways of counting with what loops do near the places where their counters wrap.
func TestCounts(t *testing.T) {
	var constant, guarded int
	for typ, top := range map[mir.Type]int64{mir.I32: math.MaxInt32, mir.I64: math.MaxInt64} {
		for cond := mir.Eq; cond <= mir.ULe; cond++ {
			for _, step := range []int64{-3, -1, 1, 2, 3} {
				for _, limit := range []int64{-1, 0, 1, 20, top - 1, top, top + 1, top + 2} {
					for _, distance := range []int64{-7, -2, -1, 0, 1, 3, 6} {
						e, l := open(t, typ, limit-distance, limit, step, cond)
						counter, counted := l.Counter()
						if !counted {
							continue
						}
						trips, known := l.Trips(40)
						g := l.Guard(counter)
						e.Emit(mir.Instr{Op: mir.CtxStore, Imm: 8}, e.OpImm(mir.Add, g.Repeats, 1))
						e.Jump(g.Fallback)
						want, got := run(t, e)
						if known && int64(trips) != want || got != 0 && got != want && (want != -1 || got < 40) {
							t.Fatalf("%d iterations, but %d by Trips and %d by the guard:\n%v", want, trips, got, e.Program)
						}
						constant, guarded = constant+min(trips, 1), guarded+int(min(got, 1))
					}
				}
			}
		}
	}
	if constant < 1000 || guarded < 400 {
		t.Errorf("only %d loops were counted by Trips, and %d by a guard", constant, guarded)
	}
}

// TestClone peels an iteration, so that the count reaches its use from two definitions.
func TestClone(t *testing.T) {
	for _, want := range []int64{1, 2, 5} {
		e, l := open(t, mir.I64, 0, want, 1, mir.Lt)
		peeled := e.Clone(l.Blocks...)
		l.Entry().To, e.F.Blocks[peeled].End.Edges[0].To = peeled, l.Header
		if got, _ := run(t, e); got != want || len(e.F.Blocks[2].Params) != 1 {
			t.Errorf("got %d iterations, want %d and one parameter at the exit:\n%v", got, want, e.Program)
		}
	}
}

// TestEachInstr puts a copy in place of the count's increment, and leaves the loop there or goes on.
func TestEachInstr(t *testing.T) {
	for _, stop := range []bool{false, true} {
		e, l := open(t, mir.I64, 0, 3, 1, mir.Lt)
		for v := range e.EachInstr(l.Header) {
			if x, c, ok := e.AddsConst(v); ok && x == e.F.Blocks[l.Header].Params[1] {
				e.MakeCopy(v, e.OpImm(mir.Add, x, 10*c))
				if stop {
					break
				}
			}
		}
		if count, _ := run(t, e); count != 30 {
			t.Errorf("with stop %v, three iterations count %d, want 30", stop, count)
		}
	}
}
