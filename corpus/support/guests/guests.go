// Package guests, only for tests and benchmarks of the compiler, lists the corpus's interpreters in one
// form, with benchmarks and random programs for each.
package guests

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"

	"github.com/residua/residua/corpus/brainfuck"
	"github.com/residua/residua/corpus/corevm0"
	"github.com/residua/residua/corpus/internal/styles"
	"github.com/residua/residua/corpus/internal/tiny"
	"github.com/residua/residua/corpus/internal/vmgen"
	"github.com/residua/residua/corpus/support/bpf"
)

// A Guest is an interpreter with programs for it.
type Guest struct {
	Name, Source, Entry string
	// Main says whether it is one of the four guests that headline figures are taken over.
	Main    bool
	Samples func() []Run
	Random  func(r *rand.Rand) Run
}

// A Run is a guest program with its input.
type Run struct {
	Name   string
	Static []Static
	Args   []any      // the entry's other parameters, which a run may write to
	Go     func() any // runs the interpreter, as the Go compiler built it, on Args
	Reset  func()     // if set, readies Args for another run
}

// A Static is the value of a parameter or a field.
type Static struct {
	Path  string
	Value any
}

// Undirected returns the guest's source without its directives.
func (g Guest) Undirected() string { return strings.ReplaceAll(g.Source, "//residua:key", "//") }

// Equal reports whether got is the result want of a run, which is nil for a
// fault. It may be of another type with the same fields, and any NaN equals any other.
func Equal(got, want any) bool {
	if _, ok := want.(tiny.Value); ok && got != nil {
		fields := reflect.ValueOf(got)
		got = tiny.Value{Tag: tiny.Tag(fields.Field(0).Uint()), Bits: fields.Field(1).Uint()}
	}
	return fmt.Sprint(got) == fmt.Sprint(want)
}

// All returns the guests, the main ones first.
func All() []Guest {
	return []Guest{
		{"corevm0", corevm0.Source, "Run", true, branchMix, randomCoreVM0},
		{"brainfuck", brainfuck.Source, "Run", true, brainfuckSamples, randomBrainfuck},
		{"bpf", bpf.Source, "Count", true, bpfSamples, func(r *rand.Rand) Run { return filter(bpf.Random(r, true), bpf.Packets(r, 8)) }},
		{"tiny", tiny.Source, "Run", true, tinySamples, func(r *rand.Rand) Run { return tinyRun(tiny.Random(r), r.Int64N(20)-3) }},
		styled("walker", styles.WalkerSource, "Walk", walk),
		styled("registers", styles.RegisterSource, "RunRegisters", registers),
		styled("frames", styles.FramesSource, "RunFrames", frames),
		{"matcher", styles.MatcherSource, "CountMatches", false, matcherSamples, func(r *rand.Rand) Run { return match(styles.RandomPattern(r), letters(r, 30)) }},
	}
}

func named(name string, r Run) Run {
	r.Name = name
	return r
}

func coreVM0(p *corevm0.Program, array []float64, reps int64) Run {
	return Run{Static: []Static{{"code", p.Code}}, Args: []any{array, reps}, Go: func() any { return corevm0.Run(p.Code, array, reps) }}
}

func branchMix() []Run {
	array, reps := corevm0.LargeInput()
	return []Run{named("branch_mix", coreVM0(corevm0.BranchMix(), array, reps/16))}
}

// CoreVM0 returns the random program of a seed, with its arguments.
func CoreVM0(seed int) (p *corevm0.Program, array []float64, reps int64) {
	return vmgen.Program().Example(seed), vmgen.Array().Example(seed), vmgen.Reps().Example(seed)
}

func randomCoreVM0(r *rand.Rand) Run { return coreVM0(CoreVM0(int(r.Int32()))) }

// Brainfuck returns the run of a program on an input.
func Brainfuck(p *brainfuck.Program, input []byte, outputSize int) Run {
	tape, output := make([]byte, brainfuck.TapeSize), make([]byte, outputSize)
	return Run{
		Static: []Static{{"code", p.Code}, {"jumps", p.Jumps}}, Args: []any{tape, input, output},
		Go: func() any { return brainfuck.Run(p.Code, p.Jumps, tape, input, output) }, Reset: func() { clear(tape) },
	}
}

func brainfuckSamples() (runs []Run) {
	for _, s := range brainfuck.Samples() {
		runs = append(runs, named(s.Name, Brainfuck(s.Program, s.Input, brainfuck.OutputSize)))
	}
	return runs
}

func randomBrainfuck(r *rand.Rand) Run {
	return Brainfuck(brainfuck.Random(r), []byte(strconv.FormatUint(r.Uint64(), 36)), 1<<r.IntN(16))
}

func filter(code []bpf.Instr, packets [][]byte) Run {
	data, ends := bpf.Capture(packets)
	return Run{Static: []Static{{"code", code}}, Args: []any{data, ends}, Go: func() any { return bpf.Count(code, data, ends) }}
}

func bpfSamples() (runs []Run) {
	packets := bpf.Packets(rand.New(rand.NewPCG(1, 1)), 1000)
	for _, s := range bpf.Samples() {
		runs = append(runs, named(s.Name, filter(s.Code, packets)))
	}
	return runs
}

// Tiny returns the interpreter of the language tiny, and the runs of a program in it by their argument.
func Tiny(program string) (interpreter string, run func(n int64) Run, err error) {
	funcs, err := tiny.Compile(program)
	return tiny.Source, func(n int64) Run { return tinyRun(funcs, n) }, err
}

func tinyRun(funcs []tiny.Func, n int64) Run {
	return Run{Static: []Static{{"funcs", funcs}}, Args: []any{n}, Go: func() any { return tiny.Run(funcs, n) }}
}

func tinySamples() (runs []Run) {
	for _, s := range tiny.Samples() {
		runs = append(runs, named(s.Name, tinyRun(s.Funcs, s.N)))
	}
	return runs
}

// styled returns one of the guests that run the language of package styles.
func styled(name, source, entry string, run func([]*styles.Node, int64) Run) Guest {
	samples := func() (runs []Run) {
		for _, s := range styles.Samples() {
			runs = append(runs, named(s.Name, run(s.Funcs, s.N)))
		}
		return runs
	}
	return Guest{name, source, entry, false, samples, func(r *rand.Rand) Run { return run(styles.Random(r), r.Int64N(40)-5) }}
}

func walk(funcs []*styles.Node, n int64) Run {
	return Run{Static: []Static{{"funcs", funcs}}, Args: []any{n}, Go: func() any { return styles.Walk(funcs, n) }}
}

func registers(funcs []*styles.Node, n int64) Run {
	vm := styles.CompileRegisters(funcs)
	reset := func() { vm.PC, vm.Top, vm.Regs[0] = 0, 0, n }
	reset()
	return Run{
		Static: []Static{{"vm.Code", vm.Code}, {"vm.Targets", vm.Targets}}, Args: []any{vm},
		Go: func() any { return styles.RunRegisters(vm) }, Reset: reset,
	}
}

func frames(funcs []*styles.Node, n int64) Run {
	compiled, stack := styles.CompileFrames(funcs), make([]int64, 512)
	return Run{Static: []Static{{"funcs", compiled}}, Args: []any{stack, n}, Go: func() any { return styles.RunFrames(compiled, stack, n) }}
}

func match(expression, text string) Run {
	pattern, err := styles.CompilePattern(expression)
	if err != nil {
		panic(err)
	}
	return Run{Static: []Static{{"pattern", pattern}}, Args: []any{text}, Go: func() any { return styles.CountMatches(pattern, text) }}
}

func letters(r *rand.Rand, n int) string {
	text := make([]byte, n)
	for i := range text {
		text[i] = 'a' + byte(r.IntN(3))
	}
	return string(text)
}

func matcherSamples() []Run {
	prose := strings.Repeat("Write to ada@example.org or call 555-0142 before the fifth, and say which size you need. ", 40)
	return []Run{named("address", match(`[a-z]+@[a-z]+\.(com|org)`, prose)), named("phone", match(`[0-9][0-9][0-9]-[0-9]+`, prose))}
}
