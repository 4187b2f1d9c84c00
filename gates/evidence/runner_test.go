//go:build linux && amd64 && !residua_portable

package evidence

import (
	"errors"
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/corpus/corevm0"
	"github.com/residua/residua/x64native/evidence"
	"github.com/residua/residua/x64native/failure"
	"github.com/residua/residua/x64native/suite"
)

func workload(text string) suite.Workload {
	return suite.Workload{Program: must(core.Parse("test.core", []byte("core 1\n"+text))), Entry: "f"}
}

func artifact(text string) *evidence.Artifact {
	return must(evidence.Compile(suite.Conformance(), workload(text)))
}

func wantWords(t *testing.T, a *evidence.Artifact, args []suite.Value, words ...suite.Word) evidence.Outcome {
	t.Helper()
	out, err := a.Run(args...)
	if err != nil || !slices.Equal(out.Observed.Words, words) || len(out.Observed.Effects) > 0 {
		t.Errorf("got %+v, %v; want the words %#x", out.Observed, err, words)
	}
	return out
}

// digits returns a function of n words that reads them as the digits of a number.
func digits(n int) (text string, args []suite.Value) {
	var params []string
	body := "s0: i64 = const 9\n"
	for i := range n {
		params, args = append(params, fmt.Sprintf("a%d i64", i)), append(args, suite.I64(int64(i+1)))
		body += fmt.Sprintf("m%[1]d = mul s%[1]d, 10\ns%[2]d = add m%[1]d, a%[1]d\n", i, i+1)
	}
	return fmt.Sprintf("func f(%s) -> i64 {\n%sreturn s%d\n}", strings.Join(params, ", "), body, n), args
}

func TestEveryCountOfArgumentWords(t *testing.T) {
	for n, want := range []suite.Word{9, 91, 912, 9123, 91234, 912345} {
		text, args := digits(n)
		wantWords(t, artifact(text), args, want, 0)
	}
	text, args := digits(7)
	wantWords(t, must(evidence.Compile(suite.General(1), workload(text))), args, 91234567, 0)
}

func TestEveryKindOfResult(t *testing.T) {
	identity := func(typ string) *evidence.Artifact {
		return artifact(fmt.Sprintf("func f(x %[1]s) -> %[1]s {\nreturn x\n}", typ))
	}
	one := func(v suite.Value) []suite.Value { return []suite.Value{v} }
	wantWords(t, identity("unit"), one(suite.Unit()), 0, 0)
	wantWords(t, identity("bool"), one(suite.Bool(true)), 1, 0)
	wantWords(t, identity("bool"), one(suite.Bool(false)), 0, 0)
	wantWords(t, identity("i64"), one(suite.I64(math.MinInt64)), 1<<63, 0)
	wantWords(t, identity("f64"), one(suite.F64Bits(1<<63)), 1<<63, 0)
	wantWords(t, identity("f64"), one(suite.F64Bits(0xfff0000000000007)), 0x7ff8000000000000, 0)

	second := artifact("func f(a span[const f64], b span[const f64]) -> span[const f64] {\nreturn b\n}")
	xs := []float64{1, 2, 3}
	out := wantWords(t, second, []suite.Value{suite.F64Array(xs[:1]), suite.F64Array(xs)}, 1, 3)
	if got := out.Results[0].F64s(); &got[0] != &xs[0] || len(got) != 3 {
		t.Errorf("the result is %v and not the argument itself", got)
	}
	wantWords(t, second, []suite.Value{suite.F64Array(xs), suite.F64Array(nil)}, 1, 0)
	part := artifact("func f(a span[const f64]) -> span[const f64] {\nb = reslice a, 0, 1\nreturn b\n}")
	if _, err := part.Run(suite.F64Array(xs)); !errors.Is(err, failure.ForeignArrayResult) {
		t.Errorf("part of an array gave %v", err)
	}
}

func TestBounds(t *testing.T) {
	get, xs := artifact("func f(a span[const f64], i i64) -> f64 {\nx = load a, i\nreturn x\n}"), suite.F64Array([]float64{1, 2})
	wantWords(t, get, []suite.Value{xs, suite.I64(1)}, suite.Word(math.Float64bits(2)), 0)
	for _, i := range []int64{-1, 2, math.MinInt64} {
		out, err := get.Run(xs, suite.I64(i))
		if o := out.Observed; err != nil || o.Outcome != 1 || !slices.Equal(o.Words, []suite.Word{0, 0}) || !slices.Equal(o.Effects, []suite.Effect{suite.Effect(op.Bounds)}) {
			t.Errorf("index %d gave %+v, %v", i, o, err)
		}
	}
}

func TestRefusedArguments(t *testing.T) {
	a := artifact("func f(x bool) -> bool {\nreturn x\n}")
	for want, args := range map[failure.Kind][]suite.Value{
		failure.InputArityMismatch: {}, failure.InputTypeMismatch: {suite.I64(1)}, failure.NonCanonicalInput: {suite.Plain(core.Bool, 2)},
	} {
		if _, err := a.Run(args...); !errors.Is(err, want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := a.Run(suite.Value{}); !errors.Is(err, failure.InputTypeMismatch) {
		t.Errorf("the zero Value gave %v", err)
	}
	if _, err := new(evidence.Artifact).Run(); !errors.Is(err, failure.InvalidSourceBoundArtifact) {
		t.Errorf("the zero Artifact gave %v", err)
	}
}

func TestRefusedPrograms(t *testing.T) {
	sixWords, _ := digits(6)
	for text, want := range map[string]failure.Kind{
		sixWords: failure.LimitExceeded,
		"func f(x i64) -> i64, i64, i64 {\nreturn x, x, x\n}":  failure.LimitExceeded,
		"func f(x i32) -> i32 {\nreturn x\n}":                  failure.EntryABIMismatch,
		"func f(x span[f64]) {\nreturn\n}":                     failure.EntryABIMismatch,
		"func f(x i64) -> i64 {\ny = div x, x\nreturn y\n}":    failure.EntryABIMismatch,
		"func f(x f64) -> f64 {\ny = math Sin(x)\nreturn y\n}": failure.HostDescriptorMismatch,
		"func g() {\nreturn\n}":                                failure.InvalidSourceBoundArtifact,
	} {
		if _, err := evidence.Compile(suite.Conformance(), workload(text)); !errors.Is(err, want) {
			t.Errorf("got %v, want %q, for\n%s", err, want, text)
		}
	}
}

func TestSuiteSizes(t *testing.T) {
	for n, ok := range map[int]bool{0: false, 1: true, 65536: true, 65537: false} {
		if _, err := evidence.Open(&suite.Table{Calls: make([]suite.Case, n)}); ok != (err == nil) || !ok && !errors.Is(err, failure.LimitExceeded) {
			t.Errorf("%d cases gave %v", n, err)
		}
	}
}

func TestCasesAgreeWithTheGoInterpreter(t *testing.T) {
	results := must(session().Collect(session().Execute))
	if got := results.Manifest.String(); got != "0c4e4e796d60d571c874fd37b87e0418e1240f469a03672a6a4af4a4047b4e8f" {
		t.Errorf("the manifest is %s", got)
	}
	for i, c := range corevm0.Cases() {
		x := results.Executions[i]
		want, err := c.Workload.Program().Eval(c.Array, c.Reps)
		bits := math.Float64bits(want)
		if math.IsNaN(want) {
			bits = op.F64.CanonicalNaN()
		}
		if x.Input != c.InputHash() || (err != nil) != (x.Native.Outcome == 1) || uint64(x.Native.Words[0]) != bits {
			t.Errorf("case %d: %+v, but the interpreter gives %v, %v", i, x.Native, want, err)
		}
	}
}

// older returns results as a compiler of an earlier policy, with other bytes, would have sealed them.
func older(change func(ordinal uint32, x *evidence.Execution)) *evidence.Results {
	r, scheme := must(session().Collect(session().Execute)), cases.Scheme()
	for i := range r.Executions {
		x, c := &r.Executions[i], &r.Correspondences[i]
		x.Versions.Compiler[0], x.Identity.Code[0] = 0, ^x.Identity.Code[0]
		x.Copied, x.ReadBack = x.Identity.Code, x.Identity.Code
		change(c.Ordinal, x)
		x.Seal = x.Digest(scheme)
		c.Identity, c.Native, c.MachineIR, c.Execution = x.Identity, x.Native, x.Native, x.Seal
		c.Seal = c.Digest(scheme)
	}
	r.Seal = r.Digest(scheme)
	return r
}

func TestEvidenceOfAnOlderCompiler(t *testing.T) {
	if replayed, err := session().Verify(older(func(uint32, *evidence.Execution) {})); replayed || err != nil {
		t.Errorf("got %v, %v", replayed, err)
	}
	for field, change := range map[string]func(*evidence.Execution){
		"native.words[0]":   func(x *evidence.Execution) { x.Native.Words[0]++ },
		"identity.artifact": func(x *evidence.Execution) { x.Identity.Artifact[0]++ },
		"versions.compiler": func(x *evidence.Execution) { x.Versions.Compiler = evidence.CompilerPolicy() },
	} {
		_, err := session().Verify(older(func(ordinal uint32, x *evidence.Execution) {
			if ordinal == 7 {
				change(x)
			}
		}))
		if m, ok := errors.AsType[*failure.Mismatch](err); !ok || m.Field != field {
			t.Errorf("a change of %s gave %v", field, err)
		}
	}
}

func TestNoMappingIsEverWritableAndExecutable(t *testing.T) {
	a, done := artifact("func f() {\nreturn\n}"), make(chan struct{})
	go func() {
		defer close(done)
		for range 3000 {
			must(a.Run())
		}
	}()
	for both := regexp.MustCompile(`(?m)^\S+ .wx.*`); ; {
		if line := both.Find(must(os.ReadFile("/proc/self/maps"))); line != nil {
			t.Fatalf("%s", line)
		}
		select {
		case <-done:
			return
		default:
		}
	}
}
