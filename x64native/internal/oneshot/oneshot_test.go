package oneshot

import (
	"errors"
	"math"
	"slices"
	"syscall"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
	"github.com/residua/residua/x64native/failure"
	"github.com/residua/residua/x64native/internal/machine"
	"github.com/residua/residua/x64native/internal/wx"
	"github.com/residua/residua/x64native/pipeline"
	"github.com/residua/residua/x64native/suite"
)

const functions = `package p
func Third(xs []float64) float64 { return xs[0] / 3 }
func Truth(n int64) bool         { return n > 0 }
func Same(xs []float64) []float64 { return xs }
func Nothing()                    {}
`

func compile(t *testing.T, entry string) *Image {
	t.Helper()
	if !wx.Supported {
		t.Skip("needs native code")
	}
	p, err := gosrc.Compile("p.go", []byte(functions), entry)
	if err != nil {
		t.Fatal(err)
	}
	im, err := Compile(suite.General(1), suite.Workload{Program: p, Entry: entry})
	if err != nil {
		t.Fatal(err)
	}
	return im
}

func floats(t *testing.T, xs ...float64) []suite.Value {
	v, err := suite.ValueOf(core.SliceOf(core.F64), append([]float64{}, xs...))
	if err != nil {
		t.Fatal(err)
	}
	return []suite.Value{v}
}

func wantKind(t *testing.T, what string, err error, kind failure.Kind) {
	t.Helper()
	if !errors.Is(err, kind) {
		t.Errorf("%s: got %v, want %q", what, err, kind)
	}
}

func TestAlteredCallersGetTheirMXCSRBack(t *testing.T) {
	im := compile(t, "Third")
	// Rounding up, down and to zero; flushing subnormals; sticky flags.
	for _, mxcsr := range []uint32{CanonicalMXCSR, 0x5f80, 0x3f80, 0x7f80, 0x9fc0, 0x1fbf} {
		for _, args := range [][]suite.Value{floats(t, 1), floats(t)} {
			run, err := im.Run(args, mxcsr)
			if err != nil || run.MXCSRBefore != mxcsr || run.MXCSRAfter != mxcsr {
				t.Fatalf("from %#x: %+v, %v", mxcsr, run, err)
			}
			if run.Observed.Outcome == abi.TagReturn && uint64(run.Observed.Words[0]) != math.Float64bits(1.0/3) {
				t.Errorf("the caller's mode %#x changed the result to %#x", mxcsr, run.Observed.Words[0])
			}
			if want := []wx.State{wx.Unmapped, wx.ReadWrite, wx.ReadExecute, wx.Unmapped}; !slices.Equal(run.Mapping, want) {
				t.Errorf("the mapping went through %v", run.Mapping)
			}
		}
	}
}

func TestEveryStepOfMappingFailsClosed(t *testing.T) {
	im := compile(t, "Nothing")
	for failing, kind := range map[wx.Step]failure.Kind{wx.Allocate: failure.MappingFailed, wx.Protect: failure.ProtectFailed, wx.Release: failure.UnmapFailed} {
		_, err := im.run(nil, CanonicalMXCSR, func(step wx.Step, _ []byte) error {
			if step == failing {
				return syscall.ENOMEM
			}
			return nil
		})
		wantKind(t, failing.String(), err, kind)
		if !errors.Is(err, syscall.ENOMEM) {
			t.Errorf("%v does not hold its errno", err)
		}
	}
	for before, kind := range map[wx.Step]failure.Kind{wx.HashCopy: failure.CopyHashMismatch, wx.Protect: failure.RxHashMismatch} {
		_, err := im.run(nil, CanonicalMXCSR, func(step wx.Step, memory []byte) error {
			if step == before {
				memory[0] ^= 1
			}
			return nil
		})
		wantKind(t, "a byte changed before "+before.String(), err, kind)
	}
}

func TestAdmission(t *testing.T) {
	good := compile(t, "Truth")
	_, ordinary, err := pipeline.Compile(good.checked, []int{good.entry}, pipeline.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for kind, change := range map[failure.Kind]func(*Image){
		failure.InvalidSourceBoundArtifact: func(im *Image) { im.identity.Code[0] ^= 1 },
		failure.HostDescriptorMismatch:     func(im *Image) { im.verified, im.identity.Code = ordinary, ordinary.CodeHash() },
		failure.EntryABIMismatch:           func(im *Image) { im.params = nil },
		failure.CodeLimit:                  func(im *Image) { im.scheme = suite.Scheme{} },
	} {
		im := *good
		change(&im)
		_, err := im.run([]suite.Value{suite.I64(1)}, CallersMXCSR, func(wx.Step, []byte) error {
			t.Errorf("%v: memory was mapped", kind)
			return nil
		})
		wantKind(t, "admission", err, kind)
	}
}

func TestCompilationThatDoesNotReplayIsRefused(t *testing.T) {
	compilations := 0
	_, err := compile(t, "Truth").Recompile(func(p *machineir.Program) error {
		compilations++
		if compilations == 2 {
			p.Funcs[0].Blocks[0].Code = nil
		}
		return nil
	})
	wantKind(t, "replay", err, failure.InvalidSourceBoundArtifact)
}

func TestSpans(t *testing.T) {
	const output = 0x1000
	for _, row := range []struct {
		address, count uint64
		want           failure.Kind
	}{
		{0, 0, ""}, {output, 0, ""}, {output - 8, 1, ""}, {output + 16, 1, ""}, {math.MaxUint64 - 8, 1, ""},
		{0, 1, failure.NonCanonicalInput},
		{output - 8, 2, failure.InputOutputOverlap}, {output + 8, 1, failure.InputOutputOverlap},
		{math.MaxUint64 - 7, 1, failure.InputSpanOverflow}, {8, 1 << 61, failure.InputSpanOverflow}, {8, 1 << 63, failure.InputSpanOverflow},
	} {
		if err := admitSpan(row.address, row.count, 8, output, 16); (err == nil) != (row.want == "") || err != nil && !errors.Is(err, row.want) {
			t.Errorf("%d elements at %#x: got %v, want %q", row.count, row.address, err, row.want)
		}
	}
}

func TestForgedOutputs(t *testing.T) {
	array := floats(t, 1, 2)
	whole := array[0].Words()
	for _, row := range []struct {
		what, entry string
		outcome     machine.Outcome
		words       []uint64
		want        failure.Kind
	}{
		{"tag 2", "Nothing", machine.Outcome{Tag: 2}, []uint64{0, 0}, failure.UnknownOutcomeTag},
		{"a trap from no site", "Third", machine.Outcome{Tag: abi.TagTrap}, []uint64{0, 0}, failure.UnknownOutcomeTag},
		{"changed MXCSR", "Nothing", machine.Outcome{After: 1}, []uint64{0, 0}, failure.MXCSRNotRestored},
		{"changed MXCSR at a trap", "Third", machine.Outcome{Tag: abi.TagTrap, After: 1}, []uint64{0, 0}, failure.MXCSRNotRestored},
		{"residue for unit", "Nothing", machine.Outcome{}, []uint64{sentinel, 0}, failure.NonCanonicalOutput},
		{"residue for a float", "Third", machine.Outcome{}, []uint64{sentinel, 0}, failure.NonCanonicalOutput},
		{"a reserved word", "Third", machine.Outcome{}, []uint64{0, 1}, failure.NonCanonicalOutput},
		{"another NaN", "Third", machine.Outcome{}, []uint64{0x7ff8000000000001, 0}, failure.NonCanonicalOutput},
		{"a bool of 2", "Truth", machine.Outcome{}, []uint64{2, 0}, failure.NonCanonicalOutput},
		{"a capacity past the array", "Same", machine.Outcome{}, []uint64{whole[0], 1, 3}, failure.ForeignArrayResult},
		{"a length past the capacity", "Same", machine.Outcome{}, []uint64{whole[0], 3, 2}, failure.ForeignArrayResult},
		{"elements at nil", "Same", machine.Outcome{}, []uint64{0, 1, 1}, failure.ForeignArrayResult},
		{"a size that wraps", "Same", machine.Outcome{}, []uint64{whole[0], 1 << 61, 1 << 61}, failure.ForeignArrayResult},
		{"residue for an array", "Same", machine.Outcome{}, []uint64{sentinel, sentinel, sentinel}, failure.ForeignArrayResult},
		{"another array", "Same", machine.Outcome{}, []uint64{whole[0] + 8, 2, 2}, failure.ForeignArrayResult},
	} {
		context := make([]uint64, abi.Word(1)/8)
		for i, w := range row.words {
			context[abi.Result(i)/8] = w
		}
		_, _, err := compile(t, row.entry).judge(row.outcome, context, 0, array)
		wantKind(t, row.what, err, row.want)
	}
	_, _, err := compile(t, "Third").decode(1, []uint64{0, sentinel}, array, nil)
	wantKind(t, "residue after a trap", err, failure.NonCanonicalOutput)
}

// The host is judged first: where native code is supported, the zero Image gets as far as its own refusal.
func TestUnsupportedHost(t *testing.T) {
	want := failure.UnsupportedHost
	if wx.Supported {
		want = failure.InvalidSourceBoundArtifact
	}
	_, err := new(Image).Run(nil, CallersMXCSR)
	wantKind(t, "the zero image", err, want)
}
