//go:build amd64 || arm64

package jit_test

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/core/specialize"
	"github.com/residua/residua/x64image/reject"
	"github.com/residua/residua/x64native/evidence"
	"github.com/residua/residua/x64native/internal/wx"
	"github.com/residua/residua/x64native/jit"
	"github.com/residua/residua/x64native/pipeline"
	"github.com/residua/residua/x64native/suite"
	"github.com/residua/residua/x64target"
)

const tenant = `
func read(i int) int
func send(x int)
func Run(mode int, out []int) {
	out[0] = read(mode)
	if mode == 1 { send(out[0]) }
}`

func TestStages(t *testing.T) {
	e, arena := engine{t, nil}, &wx.Arena{Limit: 10}
	read := func(i int) int { return i + 5 }
	validated := must(must(jit.Translate(parse(t, tenant), "Run", jit.InArena(arena)))(t).Validate())(t)
	m := validated.Manifest()
	e.equal(list(m.Effects, m.Hosts[0].String(), len(m.Hosts)), list(op.Bounds.Effect()|op.Writes|op.CallsHost, "read(int) int", 2))
	e.equal(refused[*jit.CapabilityError](t, second(validated.CheckCapabilities(nil)), "read, send").Missing, []string{"read", "send"})
	refused[*jit.CapabilityError](t, second(validated.CheckCapabilities(jit.Grants{"read": read})), "granted: send")
	authorized := must(validated.CheckCapabilities(jit.Grants{"read": read, "send": func(int) {}, "unused": 1}))(t)
	e.equal(arena.Chunks(), 0)

	out := make([]int, 1)
	e.returns(must(must(authorized.Link())(t).Publish())(t), list(1, out))
	e.equal(out[0], 6)
	// Once specialized, the program cannot send, and needs no grant to.
	e.returns(e.compile(tenant, "Run", jit.Static("mode", 2), jit.Grant("read", read)), list(out))

	for _, err := range []error{
		second(new(jit.Compiled).Validate()), second(new(jit.Validated).CheckCapabilities(nil)),
		second(new(jit.Authorized).Link()), second(new(jit.Linked).Publish()),
	} {
		is(t, err, jit.ErrStage)
	}
	for _, none := range []*jit.Unit{nil, {}} {
		is(t, second(jit.Bind[int, int](none)), jit.ErrNoUnit)
		is(t, second(none.Call(background)), jit.ErrNoUnit)
		is(t, none.Close(), nil)
	}
}

func TestChangedCodeIsNotValidated(t *testing.T) {
	native(t)
	compiled := must(jit.Translate(parse(t, programs), "Add", jit.Rewrite(func(a *pipeline.Artifact) error {
		a.Image.Code[4] ^= 1
		return nil
	})))(t)
	refused[*reject.Error](t, second(compiled.Validate()), "")
}

func TestUnprovedProgramIsInterpreted(t *testing.T) {
	native(t)
	unproved := jit.Rewrite(func(*pipeline.Artifact) error { return &reject.Error{Reason: reject.Unsafe, Offset: -1} })
	u := must(jit.Compile(parse(t, programs), "Add", unproved))(t)
	defer u.Close()
	if got := must(u.Call(t.Context(), 2, 3))(t); got[0] != 5 || u.Engine() != jit.Interpreter || u.Stats().Fallbacks != 1 {
		t.Errorf("got %v on the engine %v, with %+v", got, u.Engine(), u.Stats())
	}
	refused[*reject.Error](t, second(jit.Compile(parse(t, programs), "Add", unproved, jit.RequireNative())), "")
}

func TestEachPartOfTheIdentityCounts(t *testing.T) {
	native(t)
	const src = "type R struct { a int32; b int64 }\nfunc log()\nfunc G() {}\nfunc F(r *R, s []int, n int) int { if n > 0 { return s[n] }; return 0 }"
	counted := parse(t, src)
	counted.Funcs[counted.Func("F")].Blocks[0].End.Edges[0].Count = 9
	cache, seen, budget := jit.NewCache(100), map[seal.Hash]string{}, specialize.Budget{}
	base := must(jit.Compile(parse(t, src), "F", jit.Target(x64target.Baseline)))(t).Info().Identity
	edit := func(old, new string) *core.Program { return parse(t, strings.Replace(src, old, new, 1)) }
	for _, c := range []struct {
		name    string
		prog    *core.Program
		option  jit.Option
		differs func(jit.Identity) bool
	}{
		{"nothing", nil, nil, func(id jit.Identity) bool { return id == base }},
		{"kind", nil, jit.Interpret(), func(id jit.Identity) bool { return id.Kind != base.Kind }},
		{"program", edit("return 0", "return 1"), nil, func(id jit.Identity) bool { return id.Program != base.Program }},
		{"schema", edit("a int32", "a int8"), nil, func(id jit.Identity) bool { return id.Schema != base.Schema }},
		{"manifest", edit("return 0", "log(); return 0"), nil, func(id jit.Identity) bool { return id.Manifest != base.Manifest }},
		{"profile", counted, nil, func(id jit.Identity) bool { return id.Profile != base.Profile }},
		{"entries", nil, jit.Entries("G"), func(id jit.Identity) bool { return id.Entries != base.Entries }},
		{"static", nil, jit.Static("s", []int{1}), func(id jit.Identity) bool { return id.Statics != base.Statics }},
		{"other static", nil, jit.Static("s", []int{2}), func(id jit.Identity) bool { return id.Statics != base.Statics }},
		{"range", nil, jit.AssumeRange("n", 0, 1), func(id jit.Identity) bool { return id.Assumptions != base.Assumptions }},
		{"other range", nil, jit.AssumeRange("n", 0, 2), func(id jit.Identity) bool { return id.Assumptions != base.Assumptions }},
		{"alignment", nil, jit.AssumeAligned("s", 64), func(id jit.Identity) bool { return id.Assumptions != base.Assumptions }},
		{"fuel", nil, jit.Fuel(9), func(id jit.Identity) bool { return id.Options != base.Options }},
		{"policy", nil, jit.Specializer(specialize.Strict, nil), func(id jit.Identity) bool { return id.Options != base.Options }},
		{"budget", nil, jit.Specializer(specialize.Default, &budget), func(id jit.Identity) bool { return id.Options != base.Options }},
		{"target", nil, jit.Target(x64target.AVX2), func(id jit.Identity) bool { return id.Target != base.Target && id.Features != base.Features }},
	} {
		if c.name == "target" && pipeline.HostTarget() == x64target.Baseline {
			continue
		}
		if c.prog == nil {
			c.prog = parse(t, src)
		}
		for range 2 {
			id := must(jit.Compile(c.prog, "F", jit.Cached(cache), jit.Target(x64target.Baseline), jit.Grant("log", func() {}), c.option))(t).Info().Identity
			if other, ok := seen[id.Hash()]; ok && other != c.name || !c.differs(id) {
				t.Errorf("changing %s gives the identity %+v, as for %q", c.name, id, other)
			}
			seen[id.Hash()] = c.name
		}
		if s, n := cache.Stats(), uint64(len(seen)); s.Hits != n || s.Misses != n {
			t.Fatalf("after %s: %+v", c.name, s)
		}
	}
	for _, change := range []func(*jit.Identity){func(id *jit.Identity) { id.ABI++ }, func(id *jit.Identity) { id.Format[2]++ }} {
		id := base
		change(&id)
		if id.Hash() == base.Hash() {
			t.Errorf("%+v has the hash of %+v", id, base)
		}
	}
}

func TestHostsAndPositionsBindToTheUnit(t *testing.T) {
	onEngines(t, func(e engine) {
		cache := jit.NewCache(2)
		const src = "func scale(int) int\nfunc at(s []int, i int) int { return s[i] }\nfunc F(s []int, i int) int { return scale(at(s, i)) }"
		for factor := 1; factor <= 3; factor++ {
			u := e.compile(strings.ReplaceAll(src, "\n", strings.Repeat("\n", factor)), "F", jit.Static("s", []int{7}),
				jit.Cached(cache), jit.Grant("scale", func(x int) int { return x * factor }))
			e.returns(u, list(0), 7*factor)
			e.equal(lines(refused[*core.Trap](e, second(u.Call(background, 1)), "test.go").Stack), []int{1 + factor, 1 + 2*factor})
			u.Close()
		}
		e.equal(cache.Stats(), jit.CacheStats{Hits: 2, Misses: 1, Len: 1})
	})
}

func TestCacheIsBoundedAndCompilesOnce(t *testing.T) {
	e, cache, prog := engine{t, nil}, jit.NewCache(2), parse(t, programs)
	var compilers sync.WaitGroup
	for range 8 {
		compilers.Go(func() { is(t, second(jit.Compile(prog, "Mix", jit.Cached(cache))), nil) })
	}
	compilers.Wait()
	evicted := e.compile(programs, "Add", jit.Cached(cache))
	for _, entry := range []string{"Mix", "At", "Mix"} {
		e.compile(programs, entry, jit.Cached(cache))
	}
	e.equal(cache.Stats(), jit.CacheStats{Hits: 9, Misses: 3, Evictions: 1, Len: 2})
	e.returns(evicted, list(1, 2), 3)

	bad := parse(t, "core 1\ndata t [1]int\nfunc F(rows [][]int) {\nrow: []int = data t\nstore rows, 0, row\nreturn\n}")
	refused[*core.CompileError](t, second(jit.Compile(bad, "F", jit.Cached(cache))), "test.core:3:")
	e.returns(e.compile(programs, "Add", jit.Cached(new(jit.Cache))), list(1, 2), 3)
}

func TestAssumptions(t *testing.T) {
	const src = `func F(s []int, i int, d int, x float64) (int, float64) { s[0]++; return s[i] / d, 1 / x }`
	e := native(t)
	generic := e.compile(src, "F")
	u := e.compile(src, "F", jit.AssumeLength("s", 4, 4), jit.AssumeRange("i", 0, 3), jit.AssumeConstant("d", 2), jit.AssumeConstant("x", 4))
	e.returns(u, list([]int{1, 4, 6, 8}, 0, 2, 4), 1, 0.25)
	e.equal(u.Stats(), jit.Stats{Compilations: 1})
	e.returns(u, list([]int{1, 4, 6, 8, 10}, 0, 2, 4), 1, 0.25)
	e.returns(u, list([]int{1, 4, 6, 8}, 3, 4, 4), 2, 0.25)
	e.returns(u, list([]int{1, 4, 6, 8}, 3, 2, 8), 4, 0.125)
	is(t, second(u.Call(background, []int{1, 4, 6, 8}, -1, 2, 4)), op.Bounds)
	e.equal(u.Stats(), jit.Stats{Interpreted: 4, Missed: 4, Compilations: 1})

	var before, after jit.Stages
	e.compile(src, "F", jit.Trace(&before))
	e.compile(src, "F", jit.Trace(&after), jit.AssumeLength("s", 4, 9), jit.AssumeRange("i", 0, 3), jit.AssumeConstant("d", 2))
	for _, word := range []string{"check.ult", "div"} {
		if !strings.Contains(before.Optimized.Funcs[0].String(), word) || strings.Contains(strings.ReplaceAll(after.Optimized.Funcs[0].String(), "fdiv", ""), word) {
			t.Errorf("the assumptions did not remove %s:\n%v", word, after.Optimized)
		}
	}

	aligned, s := e.compile(src, "F", jit.AssumeAligned("s", 64)), make([]int, 16)
	for i := range 8 {
		e.returns(aligned, list(s[i:], 0, 1, 1), 1, 1.0)
	}
	e.equal(aligned.Stats().Missed, uint64(7))
	e.equal(generic.Stats().Missed, uint64(0))
	for words, bad := range map[string]jit.Option{
		"no such parameter": jit.AssumeConstant("y", 1), "no range": jit.AssumeRange("i", 2, 1), "cannot use 0.5": jit.AssumeConstant("i", 0.5),
		"does not apply": jit.AssumeLength("i", 1, 1), "no power of two": jit.AssumeAligned("s", 24),
	} {
		refused[*jit.ArgumentError](t, second(jit.Compile(parse(t, src), "F", bad)), words)
	}
}

const guarded = `core 1
host log(int)
func inner(p *[2]int, s []int, i int) -> int {
	host log(i)
	store p, 0, i
	small = lt i, 3
	safepoint small
	x = load s, i
	store p, 1, x
	host log(x)
	return x
}
func F(s []int, n int) -> int {
	p: *[2]int = scratch
	jump loop(0, 0)
loop(i int, sum int):
	x = call inner(p, s, i)
	y = load p, 1
	both = add x, y
	next = add sum, both
	j = add i, 1
	more = lt j, n
	branch more, loop(j, next), done
done:
	return next
}`

func TestDeoptimizationInACallee(t *testing.T) {
	e := native(t)
	for _, cache := range []*jit.Cache{nil, jit.NewCache(1)} {
		var log []int
		u := e.compile(guarded, "F", jit.Cached(cache), jit.Grant("log", func(x int) { log = append(log, x) }))
		e.returns(u, list([]int{10, 20, 30, 40, 50}, 5), 300)
		e.equal(log, []int{0, 10, 1, 20, 2, 30, 3, 40, 4, 50})
		e.equal(lines(refused[*core.Trap](t, second(u.Call(background, []int{1, 2, 3}, 4)), "range").Stack), []int{8, 17})
		e.equal(u.Stats(), jit.Stats{Deoptimizations: 3, Compilations: 1})
	}
}

func TestTiering(t *testing.T) {
	const src = `func F(s []int, k int) (sum int) {
	for _, x := range s {
		if x < 0 { s[0], s[1] = s[1], s[0]; sum -= x * x } else { sum += x * k }
	}
	return sum
}`
	e := native(t)
	u := e.compile(src, "F", jit.Tiered(0))
	calls := func(n, last, k, want int) {
		t.Helper()
		for range n {
			e.returns(u, list([]int{1, 1, last}, k), want)
		}
		is(t, u.Wait(background), nil)
	}
	calls(jit.DefaultHotCalls-1, 2, 3, 12)
	e.equal(u.Engine(), jit.Interpreter)
	calls(1, 2, 3, 12)
	calls(10, 2, 3, 12)
	e.equal(list(u.Engine(), u.Stats()), list(jit.Native, jit.Stats{Interpreted: 64, Compilations: 1}))

	calls(8, -2, 3, 2)
	calls(8, 2, 4, 16)
	e.equal(list(u.Engine(), u.Stats()), list(jit.Interpreter, jit.Stats{Interpreted: 72, Missed: 8, Deoptimizations: 8, Compilations: 1, Invalidations: 1}))
	calls(jit.DefaultHotCalls, -2, 5, 6)
	calls(50, -2, 6, 8)
	e.equal(list(u.Engine(), u.Stats()), list(jit.Native, jit.Stats{Interpreted: 136, Missed: 8, Deoptimizations: 8, Compilations: 2, Invalidations: 1}))
}

func TestFailedPromotionIsReported(t *testing.T) {
	e := native(t)
	u := e.compile(programs, "Add", jit.Tiered(1), jit.InArena(new(wx.Arena)))
	e.returns(u, list(1, 2), 3)
	is(t, u.Wait(background), jit.ErrMappings)
	e.returns(u, list(1, 2), 3)
	e.equal(u.Stats(), jit.Stats{Interpreted: 2, Failures: 1})
}

func TestSlot(t *testing.T) {
	e := engine{t, nil}
	var slot jit.Slot[int, int]
	is(t, second(slot.Call(background, 1)), jit.ErrEmpty)
	refused[*jit.ArgumentError](t, second(slot.Publish(e.compile(programs, "Add"))), "no struct")
	depth, count := e.compile(programs, "Depth"), e.compile(programs, "Count")
	e.equal(must(slot.Publish(depth))(t) == nil, true)
	slot.Invalidate()
	e.equal(list(must(slot.Call(background, 2))(t), depth.Engine()), list(4, jit.Interpreter))
	e.equal(must(slot.Publish(count))(t) == depth, true)
	depth.Close()
	is(t, second(slot.Publish(depth)), jit.ErrClosed)
	e.equal(must(slot.Call(background, 2))(t), 1)
	count.Close()
	is(t, second(slot.Call(background, 1)), jit.ErrClosed)
	e.equal(slot.Clear() == count, true)
	is(t, second(slot.Call(background, 1)), jit.ErrEmpty)
}

func TestAttestedCodeIsTheEvidence(t *testing.T) {
	const src = `func F(s []float64, n int) (sum float64) { for i := range n { sum += s[i] }; return sum }`
	e, n := native(t), jit.Static("n", 300)
	var stages jit.Stages
	must(jit.Translate(parse(t, src), "F", n, jit.Interpret(), jit.Trace(&stages)))(t)
	hash := must(evidence.Compile(suite.General(1), suite.Workload{Program: stages.Core, Entry: "F"}))(t).Identity().Code

	cache := jit.Cached(jit.NewCache(9))
	e.equal(e.compile(src, "F", n, cache, jit.Target(x64target.Baseline)).Info().CodeHash == hash, false)
	u := e.compile(src, "F", n, cache, jit.Attested(hash))
	e.equal(u.Info().CodeHash, hash)
	e.returns(u, list(slices.Repeat([]float64{0.5}, 300)), 150.0)
	e.equal(lines(refused[*core.Trap](t, second(u.Call(background, []float64{1})), "range").Stack), []int{1})
	refused[*jit.AttestationError](t, second(jit.Compile(parse(t, src), "F", jit.Static("n", 301), jit.Attested(hash))), hash.String())
}
