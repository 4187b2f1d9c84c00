//go:build linux && amd64 && go1.26 && !go1.27 && !amd64.v3 && !residua_portable

package tiering

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/residua/residua/gates/tiering/internal/nested"
)

// nestedGuest returns random functions, of which the first is an endless loop. The others only jump forwards, and may call any but the first.
func nestedGuest(seed uint64, names int) [][]nested.Instr {
	r := rand.New(rand.NewPCG(seed, 1))
	ops := []nested.Op{nested.Load, nested.Add, nested.Add, nested.Call}
	for op := range nested.Return {
		if r.IntN(3) > 0 {
			ops = append(ops, op)
		}
	}
	funcs := make([][]nested.Instr, 4)
	for i := range funcs {
		length := 2 + r.IntN(7)
		for pc := range length {
			in := nested.Instr{Op: ops[r.IntN(len(ops))], A: r.IntN(nested.Registers), B: r.IntN(nested.Registers), C: r.IntN(nested.Registers)}
			switch in.Op {
			case nested.Load:
				in.B = r.IntN(5) * r.IntN(700)
			case nested.Builtin:
				in.C = r.IntN(4)
			case nested.Call:
				in.C = 1 + r.IntN(len(funcs)-1)
			case nested.Get, nested.Set:
				in.B = r.IntN(names)
			case nested.Below:
				in.C = pc + 1 + r.IntN(length-pc)
			}
			funcs[i] = append(funcs[i], in)
		}
		if i == 0 {
			funcs[i] = append(funcs[i], nested.Instr{Op: nested.Load, A: 1}, nested.Instr{Op: nested.Load, A: 2, B: 1}, nested.Instr{Op: nested.Below, A: 1, B: 2})
		} else {
			funcs[i] = append(funcs[i], nested.Instr{Op: nested.Return, A: r.IntN(nested.Registers)})
		}
	}
	return funcs
}

// nestedOutcome runs a guest several times over, with so many variables of which every third is not set at first, and describes its thread after each.
func nestedOutcome(funcs [][]nested.Instr, names, steps int, jit bool) string {
	var b strings.Builder
	program := &nested.Program{Funcs: funcs}
	for i := range names {
		program.Names = append(program.Names, "v"+strconv.Itoa(i))
	}
	for round := range 3 {
		t := &nested.Thread{Program: program, Variables: map[string]nested.Value{}, JIT: jit, Steps: steps + round}
		for i, name := range program.Names {
			if i%3 != 2 {
				t.Variables[name] = nested.MakeInt(i)
			}
		}
		result, err := t.Run()
		if result != nil {
			fmt.Fprintln(&b, result.Number(), result.Text())
		}
		fmt.Fprintln(&b, err, t.Steps, t.Depth, t.Returns, t.Total)
		for _, name := range slices.Sorted(maps.Keys(t.Variables)) {
			fmt.Fprint(&b, name, "=", t.Variables[name].Number(), t.Variables[name].Text(), " ")
		}
	}
	return b.String()
}

func compareNested(t *testing.T, name string, funcs [][]nested.Instr, names, steps int) {
	if want, got := nestedOutcome(funcs, names, steps, false), nestedOutcome(funcs, names, steps, true); got != want {
		t.Errorf("%s gives\n%s\nand not\n%s", name, got, want)
	}
}

func TestRandomGuestsThatCallThroughTheHost(t *testing.T) {
	for i, settings := range []string{"eager", "eager,fail"} {
		t.Run(settings, func(t *testing.T) {
			under(t, settings, func() {
				for seed := range *guests {
					seed = *first + 2*seed + uint64(i)
					names := []int{3, 12, 40}[seed%3]
					compareNested(t, fmt.Sprint("seed ", seed), nestedGuest(seed, names), names, 700+int(seed%97))
				}
				report(t)
			})
		})
	}
}

func TestAGuestCallThroughTheHostIsInlined(t *testing.T) {
	under(t, "eager,report", func() {
		compareNested(t, "the calling loop", [][]nested.Instr{
			{{Op: nested.Load, A: 1, B: 1}, {Op: nested.Call, B: 1, C: 1}, {Op: nested.Load, A: 2}, {Op: nested.Below, A: 2, B: 1, C: 1}},
			{{Op: nested.Add, A: 1}, {Op: nested.Builtin, A: 2, B: 1, C: 3}, {Op: nested.Return, A: 2}},
		}, 1, 60_000)
		r := report(t)
		if r.Compiled < 80_000 || r.Delegated > 0 {
			t.Errorf("%d iterations were compiled and %d delegated: %+v", r.Compiled, r.Delegated, r.Regions)
		}
		for _, s := range r.Regions[0].Allocations {
			if s.Count > 100 {
				t.Errorf("the loop allocates: %+v", s)
			}
		}
	})
}
