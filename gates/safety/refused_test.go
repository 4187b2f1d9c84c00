package safety

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/safety"
	"github.com/residua/residua/x64native/pipeline"
	"github.com/residua/residua/x64target"
)

// A damage changes an instruction or, if in is nil, the end of a block. It reports whether it applies there.
type damage func(f *machineir.Func, b *machineir.Block, in *machineir.Instr) bool

func onInstr(change func(f *machineir.Func, in *machineir.Instr) bool) damage {
	return func(f *machineir.Func, _ *machineir.Block, in *machineir.Instr) bool {
		return in != nil && change(f, in)
	}
}

func drop(o machineir.Op) damage {
	return func(f *machineir.Func, b *machineir.Block, in *machineir.Instr) bool {
		if in == nil || in.Op != o {
			return false
		}
		b.Code = slices.DeleteFunc(b.Code, func(v machineir.Value) bool { return &f.Instrs[v] == in })
		return true
	}
}

func displace(by int64, ops ...machineir.Op) damage {
	return onInstr(func(_ *machineir.Func, in *machineir.Instr) bool {
		in.Imm += by
		return slices.Contains(ops, in.Op)
	})
}

// relax turns each test for less into one for less or equal.
func relax(_ *machineir.Func, b *machineir.Block, in *machineir.Instr) bool {
	cond := &b.End.Cond
	if in != nil {
		cond = &in.Cond
	}
	was := *cond
	*cond = map[machineir.Cond]machineir.Cond{machineir.Lt: machineir.Le, machineir.ULt: machineir.ULe}[was]
	return was == machineir.Lt || was == machineir.ULt
}

func relaxChecks(f *machineir.Func, b *machineir.Block, in *machineir.Instr) bool {
	return in != nil && in.Op == machineir.Check && relax(f, b, in)
}

func relaxBranches(f *machineir.Func, b *machineir.Block, in *machineir.Instr) bool {
	return in == nil && b.End.Kind == machineir.Branch && relax(f, b, in)
}

// TestRefused damages a function that is proved, at each place in turn. Every mutant is unsafe.
func TestRefused(t *testing.T) {
	t.Parallel()
	const (
		fill   = "func F(a []int32) { for i := range a { a[i] = 7 } }"
		views  = "type T struct { n int; s []int }; func F(t *T, k int) int { return t.s[k] }"
		fields = "type In struct { p *int; a int }; type T struct { in In; b, c, d int; q *int }; func F(t *T) { t.in.a++; t.b++; t.c++; t.d++ }"
	)
	loadsView := func(change func(in *machineir.Instr)) damage {
		return onInstr(func(_ *machineir.Func, in *machineir.Instr) bool {
			applies := in.Op == machineir.Load && in.Type == machineir.Ptr
			change(in)
			return applies
		})
	}
	for name, test := range map[string]struct {
		source string
		damage damage
		rule   safety.Rule
	}{
		"a bounds check is dropped":      {"func F(a []int, i int) int { return a[i] }", drop(machineir.Check), safety.Bounds},
		"a bounds check is one off":      {"func F(a string, i int) byte { return a[i] }", relaxChecks, safety.Bounds},
		"a nil check is dropped":         {"func F(p *int) int { return *p }", drop(machineir.Check), safety.Bounds},
		"a loop runs once more":          {"func F(s string) (h byte) { for i := range len(s) { h = h*31 + s[i] }; return }", relaxBranches, safety.Bounds},
		"a store is too far on":          {fill, displace(256, machineir.Store, machineir.StoreMasked), safety.Bounds},
		"a store is too far back":        {fill, displace(-256, machineir.Store, machineir.StoreMasked), safety.Bounds},
		"a masked store is one on":       {fill, displace(4, machineir.StoreMasked), safety.Bounds},
		"a callee's check is dropped":    {"func F(a []int, i int) int { if i > 9 { return F(a, i-2) * F(a[1:], i-3) }; return a[i] }", relaxChecks, safety.Bounds},
		"a pointer is read from a len":   {views, loadsView(func(in *machineir.Instr) { in.Imm += 8 }), safety.Pointer},
		"a pointer is read from an int":  {views, loadsView(func(in *machineir.Instr) { in.Imm -= 8 }), safety.Pointer},
		"a store hits a view":            {"type T struct { n int; s []int }; func F(t *T, k int) { t.n = k }", displace(8, machineir.Store), safety.Pointer},
		"a packed store ends in a ref":   {fields, displace(1, machineir.Store), safety.Bounds},
		"a packed store starts in a ref": {fields, displace(-8, machineir.Store), safety.Bounds},
		"a remainder is one on":          {"func F(a *[10]byte, x uint) byte { return a[x%10] }", displace(1, machineir.Load8U), safety.Bounds},
		"a divisor is not checked":       {"func F(x, y uint) uint { return x / y }", drop(machineir.Check), safety.Divisor},
		"a loop does not poll":           {"func F(x uint) uint { for x > 1 { x = x*x + 3 }; return x }", drop(machineir.Poll), safety.Poll},
		"a recursion does not poll":      {"func F(n int) int { if n < 2 { return n }; return F(n-1) ^ F(n-2) }", drop(machineir.Poll), safety.Poll},
		"a string is stored to": {"func F(a []byte, s string) { a[0] = s[0] }", onInstr(func(f *machineir.Func, in *machineir.Instr) bool {
			if in.Op != machineir.Store8 {
				return false
			}
			in.Args[0], in.View = f.Blocks[0].Params[3], machineir.Carried
			return true
		}), safety.ReadOnly},
		"a table is one short": {
			"func F(x, y int) int { switch x { case 0: y++; case 1: y *= y; case 2: y ^= 9; case 3: y /= 3; case 4: y %= 5; case 5: y <<= y & 3; case 6: y -= 8; case 7: y |= 64; case 8: y = 1 }; return y }",
			func(_ *machineir.Func, b *machineir.Block, in *machineir.Instr) bool {
				if in != nil || b.End.Kind != machineir.Table {
					return false
				}
				b.End.Edges = b.End.Edges[1:]
				return true
			}, safety.Table,
		},
	} {
		t.Run(name, func(t *testing.T) {
			source := must(gosrc.Compile("f.go", []byte("package p\n"+test.source), "F"))
			p := final(source, source.Func("F"), x64target.Targets()[2], true)
			must(safety.Prove(p, safety.Options{}))
			mutants := 0
			for fn, f := range p.Funcs {
				for b := range f.Blocks {
					for _, v := range append(slices.Clone(f.Blocks[b].Code), machineir.NoValue) {
						mutant := p.Clone()
						g := mutant.Funcs[fn]
						in := &g.Instrs[v]
						if v == machineir.NoValue {
							in = nil
						}
						if !test.damage(g, &g.Blocks[b], in) {
							continue
						}
						mutants++
						if _, err := safety.Prove(mutant, safety.Options{}); !errors.Is(err, test.rule) {
							t.Errorf("with b%d v%d damaged: got %v, want %v", b, v, err, test.rule)
						}
					}
				}
			}
			if mutants == 0 {
				t.Error("the damage fits nowhere")
			}
		})
	}
}

func TestEvidenceNeverPolls(t *testing.T) {
	source := must(gosrc.Compile("f.go", []byte("package p\nfunc F(x uint) uint { for x > 1 { x = x*x + 3 }; return x }"), "F"))
	if _, err := safety.Prove(final(source, 0, x64target.Baseline, true), safety.Options{Evidence: true}); !errors.Is(err, safety.Poll) {
		t.Errorf("got %v, want %v", err, safety.Poll)
	}
}

// BenchmarkShare reports what percentage of the time from Core to a verified image goes into the proof, over the corpus.
func BenchmarkShare(b *testing.B) {
	all := corpus()
	proving, whole := make([]time.Duration, len(all)), make([]time.Duration, len(all))
	for b.Loop() {
		for i, s := range all {
			var stages pipeline.Stages
			if _, _, err := pipeline.Compile(must(core.Check(s.program)), []int{s.fn}, pipeline.Options{Target: x64target.AVX2, Deoptimize: true, Stages: &stages}); err != nil {
				b.Fatal(err)
			}
			var proof, total time.Duration
			for _, t := range stages.Times {
				total += t.Duration
				if t.Stage == "prove" {
					proof += t.Duration
				}
			}
			if whole[i] == 0 || total < whole[i] {
				proving[i], whole[i] = proof, total
			}
		}
	}
	shares, sum := make([]float64, len(all)), 0.0
	for i := range all {
		shares[i] = 100 * float64(proving[i]) / float64(whole[i])
		sum += shares[i]
	}
	slices.Sort(shares)
	b.ReportMetric(shares[len(all)/2], "median-%")
	b.ReportMetric(sum/float64(len(all)), "mean-%")
	b.ReportMetric(shares[len(all)-1], "worst-%")
}
