package safety

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/corpus/support/gen"
	"github.com/residua/residua/corpus/support/guests"
	"github.com/residua/residua/corpus/support/kernels"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/lower"
	"github.com/residua/residua/machineir/opt"
	"github.com/residua/residua/machineir/safety"
	"github.com/residua/residua/x64native/jit"
	"github.com/residua/residua/x64target"
	"github.com/residua/residua/x64target/legalize"
)

var (
	programs = flag.Uint64("programs", 100, "how many generated programs of each kind to prove")
	first    = flag.Uint64("first", 0, "the number of the first")
	show     = flag.Bool("show", false, "print the Machine IR that is not proved")
)

func must[T any](x T, err error) T {
	if err != nil {
		panic(err)
	}
	return x
}

// final returns the final Machine IR of a function.
func final(p *core.Program, fn int, target x64target.Target, optimized bool) *machineir.Program {
	ir := lower.Program(p, []int{fn}, lower.Options{Deoptimize: true, Managed: must(core.Check(p)).UsesHeap(fn)})
	optimize := opt.Minimal
	if optimized {
		optimize = opt.Run
	}
	must(optimize(ir, opt.Options{Features: target.Features()}))
	legalize.Program(ir, target)
	return ir
}

// proveForms proves a function as it is when the compiler has fallen back furthest, which must succeed, and as optimized
// for each target. It returns why the first of those was not proved. It runs nothing, so only the checker can refuse the code.
func proveForms(t *testing.T, name string, p *core.Program, fn int) error {
	t.Helper()
	prove := func(form string, ir *machineir.Program) error {
		_, err := safety.Prove(ir, safety.Options{})
		if err == nil {
			return nil
		}
		if *show {
			t.Log(ir)
		}
		return fmt.Errorf("%s, %s: %w", name, form, err)
	}
	if err := prove("unoptimized", final(p, fn, x64target.Baseline, false)); err != nil {
		t.Error(err)
	}
	for _, target := range x64target.Targets() {
		if err := prove(target.String(), final(p, fn, target, true)); err != nil {
			return err
		}
	}
	return nil
}

type subject struct {
	name    string
	program *core.Program
	fn      int
}

// corpus returns the kernels, the interpreters, and each of those specialized to its guests.
func corpus() (all []subject) {
	add := func(name string, p *core.Program, entry string, options ...jit.Option) {
		var stages jit.Stages
		must(jit.Translate(p, entry, append(options, jit.Trace(&stages))...))
		if stages.Lowered != nil { // Where there is no native code, nothing is lowered.
			all = append(all, subject{name, stages.Core, stages.Core.Func(stages.Lowered.Funcs[min(len(stages.Lowered.Funcs)-1, entryIndex(stages.Lowered))].Name)})
		}
	}
	for _, k := range kernels.All() {
		add(k.Name, must(gosrc.Compile(k.File, k.Source, k.Entry)), k.Entry)
	}
	for _, g := range guests.All() {
		p := must(gosrc.Compile("guest.go", []byte(g.Source), g.Entry))
		add(g.Name, p, g.Entry)
		for _, run := range g.Samples() {
			var statics []jit.Option
			for _, s := range run.Static {
				statics = append(statics, jit.Static(s.Path, s.Value))
			}
			add(g.Name+" on "+run.Name, p, g.Entry, statics...)
		}
	}
	return all
}

// entryIndex returns which function of a lowered program is its entry's: the first, unless that only calls it.
func entryIndex(p *machineir.Program) int {
	if p.Funcs[0].Name == "entry" {
		return 1
	}
	return 0
}

// TestSources proves shapes that the generators do not make.
func TestSources(t *testing.T) {
	t.Parallel()
	for name, source := range map[string]string{
		"an empty literal is appended to, and then written": "func F(n int) []any { xs := []any{}; for i := range n { xs = append(xs, i) }; xs[0], xs[1] = xs[1], xs[0]; return xs }",
		"a filter appends":                       "func F(x []int) (kept []int) { for i := range x { if x[i] < 30 { kept = append(kept, i) } }; return }",
		"rows are sliced by a product":           "func F(a, b []float64, n, m int) { for i := range m { r := a[i*n : i*n+n]; for j := range r { r[j] += b[j] } } }",
		"a doubled counter starts anywhere":      "func F(a []int8, k, n int) (s int) { for i := k; i <= n; i++ { s = s*3 + int(a[2*i]) }; return }",
		"a lane's own test bounds it":            "func F(a, d []int32, n int) (s int32) { for i := range n { if m := int(a[i]); n <= m && m <= len(d) { s += d[i] } }; return }",
		"a stride is a variable":                 "func F(p []float32, k, n, w int) (s float32) { for i := k; i < n; i++ { s += p[i*w] }; return }",
		"a stride is a product":                  "func F(p []int32, n, w, c int) (s int32) { for i := 1; i < n; i++ { s ^= p[i*w*c+1] }; return }",
		"a counter starts near its end":          "func F(a []int64, n, base int) (s int64) { for i := base; i < base+n; i++ { s += a[(i-base)*(n&3)] }; return }",
		"a slice shrinks by words":               "func F(d []byte, n int) { for range n { for k := range 8 { d[8*k:][7] = byte(k) }; d = d[64:] } }",
		"a recursion clamps a start":             "func F(a []int32, k int) int32 { if len(a) < 2 { return 0 }; m := min(max(k, 1), len(a)-1); return a[m] + F(a[m:], k) + F(a[:m], k-1) }",
		"an element of a list's array is chosen": "type E struct { k int; p *int; v [5]int }; type B struct { e [8]E; next *B }; func F(b *B, i int, p *int) { var e *E; for ; b != nil; b = b.next { if x := &b.e[i]; x.k == 0 { e = x } }; e.p = p }",
		"a struct has a stack of interfaces":     "type VM struct { p *int; pc int; stack [64]any; sp int; vars []any }; func F(h *struct{ vm *VM }) (x, y any) { vm := h.vm; vm.sp--; x = vm.stack[vm.sp]; vm.sp--; return x, vm.stack[vm.sp] }",
		"a slice is cloned":                      "func F(s []any) []any { return append(s[:0:0], s...) }",
	} {
		p := must(gosrc.Compile("f.go", []byte("package p\n"+source), "F"))
		if err := proveForms(t, name, p, p.Func("F")); err != nil {
			t.Error(err)
		}
	}
}

// TestChecksKept proves the first form that the compiler falls back to. It has more checks than the optimized one.
func TestChecksKept(t *testing.T) {
	t.Parallel()
	var optimized, kept int
	for _, k := range kernels.All() {
		p := must(gosrc.Compile(k.File, k.Source, k.Entry))
		ir := lower.Program(p, []int{p.Func(k.Entry)}, lower.Options{})
		must(opt.Run(ir, opt.Options{KeepChecks: []string{ir.Funcs[0].Name}, Features: x64target.AVX2.Features()}))
		legalize.Program(ir, x64target.AVX2)
		if _, err := safety.Prove(ir, safety.Options{}); err != nil {
			t.Errorf("%s: %v", k.Name, err)
		}
		kept += strings.Count(ir.String(), "check.")
		optimized += strings.Count(final(p, p.Func(k.Entry), x64target.AVX2, true).String(), "check.")
	}
	if kept <= optimized {
		t.Errorf("%d checks were kept, and the optimized code has %d", kept, optimized)
	}
}

// TestWorkIsLinear proves functions of more and more loops.
func TestWorkIsLinear(t *testing.T) {
	t.Parallel()
	work := func(loops int) int {
		body := "for i := range a { a[i] += b[i] * int32(s) }; for j := 1; j < len(b); j++ { s = s*31 + int(b[j-1]) }\n"
		p := must(gosrc.Compile("f.go", []byte("package p\nfunc F(a, b []int32) (s int) {"+strings.Repeat(body, loops)+"return }"), "F"))
		return must(safety.Prove(final(p, 0, x64target.AVX2, true), safety.Options{})).Work
	}
	if few, many := work(4), work(16); many > 6*few {
		t.Errorf("four times the loops take %d steps, against %d", many, few)
	}
}

func TestCorpus(t *testing.T) {
	t.Parallel()
	for _, s := range corpus() {
		t.Run(s.name, func(t *testing.T) {
			if err := proveForms(t, s.name, s.program, s.fn); err != nil {
				t.Error(err)
			}
		})
	}
}

// proveGenerated fails for each program that would fall back on some target.
func proveGenerated(t *testing.T, generate func(n uint64) gen.Case) {
	t.Parallel()
	var unproved uint64
	for n := *first; n < *first+*programs; n++ {
		if err := proveForms(t, fmt.Sprint("-first ", n), generate(n).Program, 0); err != nil {
			t.Error(err)
			unproved++
		}
	}
	t.Logf("%d of %d would fall back", unproved, *programs)
}

func program(n uint64) gen.Case { return gen.Numbered(n, gen.All) }

func heapProgram(n uint64) gen.Case { return gen.Numbered(n, gen.All|gen.Heap) }

func loop(n uint64) gen.Case {
	_, cases, err := gen.VectorLoop(n, 1)
	return must(cases, err)[0]
}

func blockLoop(n uint64) gen.Case {
	_, cases, err := gen.BlockLoop(n, 1)
	return must(cases, err)[0]
}

func TestPrograms(t *testing.T) { proveGenerated(t, program) }
func TestHeap(t *testing.T)     { proveGenerated(t, heapProgram) }
func TestLoops(t *testing.T)    { proveGenerated(t, loop) }
func TestBlocks(t *testing.T)   { proveGenerated(t, blockLoop) }

// TestRareShapes proves generated programs that each need a method of the prover which few others do.
func TestRareShapes(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]gen.Case{
		"a tiny length goes with a merged pointer":    program(16291),
		"a search ends in a masked tail":              program(33510),
		"code after a check that must fail":           program(43526),
		"a factor goes round nested loops":            program(55669),
		"an index is a multiple of 2^63":              program(44168),
		"a loop is entered again from two places":     loop(71726),
		"a divisor is a square":                       program(71584),
		"a remainder of a large divisor":              program(96627),
		"a divisor is the xor of unequal numbers":     program(89308),
		"each edge tests its own copy of an index":    program(98040),
		"a pointer starts as nil, and is only stored": heapProgram(796),
		"an interface is copied after a store to it":  heapProgram(1424),
		"a length is tested two joins away":           heapProgram(10814),
		"an append is threaded":                       heapProgram(13570),
		"two type words are compared":                 heapProgram(17628),
		"each arm of a switch checks an index":        loop(20837),
		"accesses share the test of the last one":     loop(43524),
		"a masked tail of a short loop":               loop(53764),
		"a vector loop runs once":                     loop(88900),
		"a slice shrinks by eight words":              blockLoop(807),
	} {
		if err := proveForms(t, name, c.Program, 0); err != nil {
			t.Error(err)
		}
	}
}
