//go:build amd64 || arm64

package lifecycle

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/corpus/support/gen"
	"github.com/residua/residua/corpus/support/guests"
	"github.com/residua/residua/gates/differential"
	"github.com/residua/residua/x64native/jit"
)

var (
	first    = flag.Uint64("first", 0, "the number of the first generated program")
	programs = flag.Uint64("programs", 40, "how many generated programs to deoptimize")
)

// The host that decides whether safe points hold, and whose calls are not compared.
const gate = "gate"

// eachCase gives generated programs with their reference engine.
func eachCase(t *testing.T, check func(test gen.Case, reference differential.Engine) error) {
	if _, err := jit.Compile(compileSource(t, ruleSource, "Scale"), "Scale", jit.RequireNative()); err != nil {
		t.Skip(err)
	}
	for n := *first; n < *first+*programs; n++ {
		test := gen.Numbered(n, gen.All)
		checked, err := core.Check(test.Program)
		if err == nil {
			err = check(test, differential.Interpreter(checked))
		}
		if err != nil {
			t.Fatalf("program %d: %v", n, err)
		}
	}
}

// withSafePoints puts a safe point before each instruction and transfer that chosen
// picks by its number. Its condition is what the gate says just then if asking is
// set, and else what it said at the start of the function, so that values stay in registers.
func withSafePoints(src *core.Program, asking bool, chosen func(int) bool) (p *core.Program, places int) {
	p = src.Fork()
	p.Hosts = append(slices.Clip(p.Hosts), core.Host{Name: gate, Results: []*core.Type{core.Bool}})
	for _, f := range p.Funcs {
		var holds core.Value
		ask := func() core.Instr {
			holds = f.NewValue(core.Bool)
			return core.Instr{Op: op.CallHost, Imm: uint64(len(src.Hosts)), Results: []core.Value{holds}}
		}
		f.InferEffects = true
		for b := range f.Blocks {
			var instrs []core.Instr
			if b == 0 && !asking {
				instrs = append(instrs, ask())
			}
			for i := 0; i <= len(f.Blocks[b].Instrs); i++ {
				places++
				if chosen(places - 1) {
					if asking {
						instrs = append(instrs, ask())
					}
					instrs = append(instrs, core.Instr{Op: op.SafePoint, Args: []core.Value{holds}})
				}
				instrs = append(instrs, f.Blocks[b].Instrs[i:min(i+1, len(f.Blocks[b].Instrs))]...)
			}
			f.Blocks[b].Instrs = instrs
		}
	}
	return p, places
}

// Each program gets a safe point everywhere, and runs once for each time that it passes one, which then fails.
func TestEverySafePointThatIsPassed(t *testing.T) {
	var total uint64
	eachCase(t, func(test gen.Case, reference differential.Engine) error {
		p, _ := withSafePoints(test.Program, true, func(int) bool { return true })
		var passed, failing int
		engine, unit, err := differential.Compiled("native", p, nil, jit.Grant(gate, func() bool { passed++; return passed != failing }))
		for failing = 1; err == nil; failing += 1 + failing/200 { // Long runs are sampled.
			passed = 0
			err = differential.Compare(test, []differential.Engine{reference, engine})
			if passed < failing {
				total += unit.Stats().Deoptimizations
				break
			}
		}
		if err != nil {
			return fmt.Errorf("failing safe point %d of the run: %w", failing, err)
		}
		return nil
	})
	t.Logf("%d deoptimizations", total)
	if total < 10**programs {
		t.Error("that is too few to show anything")
	}
}

// With few safe points the optimizer has its way with the code between them.
func TestSparseSafePoints(t *testing.T) {
	const stride = 12
	var total uint64
	eachCase(t, func(test gen.Case, reference differential.Engine) error {
		for phase := range stride {
			p, _ := withSafePoints(test.Program, false, func(place int) bool { return place%stride == phase })
			rng := rand.New(rand.NewPCG(uint64(phase), 0))
			engine, unit, err := differential.Compiled("native", p, nil, jit.Grant(gate, func() bool { return rng.IntN(2) == 0 }))
			if err == nil {
				err = differential.Compare(test, []differential.Engine{reference, engine, engine, engine, engine})
			}
			if err != nil {
				return fmt.Errorf("phase %d: %w", phase, err)
			}
			total += unit.Stats().Deoptimizations
		}
		return nil
	})
	t.Logf("%d deoptimizations", total)
	if total < *programs {
		t.Error("that is too few to show anything")
	}
}

// A tiered unit is trained on a case, whose memory is then shuffled.
func TestSpeculation(t *testing.T) {
	var total uint64
	eachCase(t, func(test gen.Case, reference differential.Engine) error {
		const training = 16
		engine, unit, err := differential.Compiled("tiered", test.Program, nil, jit.Tiered(training))
		if err != nil {
			return err
		}
		rng := rand.New(rand.NewPCG(1, 2))
		for call := range 4 * training {
			if call > training {
				test.Buffers = slices.Clone(test.Buffers)
				for i, b := range test.Buffers {
					test.Buffers[i] = slices.Clone(b)
					rng.Shuffle(len(b)/8, func(x, y int) { swapWords(test.Buffers[i], x, y) })
				}
			}
			if err := differential.Compare(test, []differential.Engine{reference, engine}); err != nil {
				return fmt.Errorf("call %d, with %+v: %w", call, unit.Stats(), err)
			}
			if err := unit.Wait(context.Background()); err != nil {
				return err
			}
		}
		if unit.Stats().Compilations == 0 {
			return errors.New("it was never compiled")
		}
		total += unit.Stats().Deoptimizations
		return nil
	})
	t.Logf("%d deoptimizations", total)
	if total == 0 {
		t.Error("no speculation ever failed")
	}
}

func swapWords(b []byte, x, y int) {
	wordX, wordY := (*[8]byte)(b[8*x:]), (*[8]byte)(b[8*y:])
	*wordX, *wordY = *wordY, *wordX
}

// The guest's rare path is missing from the code, so it is reached by deoptimizing a specialized interpreter.
func TestSpecializedInterpreter(t *testing.T) {
	source, guest, err := guests.Tiny(`
func step(x) {
	if x > 1000 { return sqrt(x) + x % 7 }
	return x * 3
}
func main(n) {
	sum := 0
	for i := 0; i < 20; i++ { sum += step(n + i) }
	return sum
}`)
	if err != nil {
		t.Fatal(err)
	}
	unit, err := jit.Compile(compileSource(t, source, "Run"), "Run", jit.Static("funcs", guest(0).Static[0].Value), jit.Tiered(0))
	if err != nil {
		t.Fatal(err)
	}
	for n := int64(0); n < 1200 && err == nil; n += 5 {
		var got []any
		got, err = unit.Call(context.Background(), n)
		if err != nil || !guests.Equal(got[0], guest(n).Go()) {
			t.Fatalf("main(%d) gave %v, %v", n, got, err)
		}
		err = unit.Wait(context.Background())
	}
	if s := unit.Stats(); err != nil || s.Compilations > 0 && (s.Deoptimizations == 0 || s.Invalidations != 1) {
		t.Errorf("%v, with %+v", err, s)
	}
}
