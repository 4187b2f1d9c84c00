// Package oneshot is the runner of the evidence profile, which packages evidence
// and candidate share: it binds an image to its source, and maps it afresh for
// each call, checking all that goes in and all that comes out.
package oneshot

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
	"github.com/residua/residua/x64image"
	"github.com/residua/residua/x64image/reject"
	"github.com/residua/residua/x64native/failure"
	"github.com/residua/residua/x64native/pipeline"
	"github.com/residua/residua/x64native/suite"
	"github.com/residua/residua/x64native/support/record"
	"github.com/residua/residua/x64target"
)

// Policy returns the version of the compiler's choices.
func Policy() seal.Version { return x64target.Policy() }

// Image is verified code that a second compilation of its source gave again.
type Image struct {
	source
	verified                  *x64image.Verified
	lowered, optimized, final *machineir.Program
	data                      []uint64 // the loaded constant data
	identity                  suite.Identity
}

// source is an admitted entry of a checked program.
type source struct {
	scheme          suite.Scheme
	checked         *core.Checked
	entry           int
	params, results []*core.Type
	writes          bool
}

// Compile admits a workload under a scheme and compiles it.
func Compile(scheme suite.Scheme, w suite.Workload) (*Image, error) {
	if w.Program == nil || w.Program.Func(w.Entry) < 0 {
		return nil, failure.InvalidSourceBoundArtifact.With("there is no function %q", w.Entry)
	}
	checked, err := core.Check(w.Program)
	if err != nil {
		return nil, err
	}
	s := source{scheme: scheme, checked: checked, entry: w.Program.Func(w.Entry)}
	f, effects := w.Program.Funcs[s.entry], checked.Effects(s.entry)
	for _, v := range f.Params() {
		s.params = append(s.params, f.Types[v])
	}
	s.results, s.writes = f.Results, effects&op.Writes != 0
	if err := scheme.Admit(s.params, s.results, effects); err != nil {
		return nil, err
	}
	return s.bind(nil)
}

// Recompile returns the image that the same source gives when its optimized Machine IR is transformed.
// If the transformed program is not proved safe, and no fallback takes its place, [reject.IsUnproved] holds of the error.
func (im *Image) Recompile(transform func(*machineir.Program) error) (*Image, error) {
	return im.bind(transform)
}

func (s source) bind(transform func(*machineir.Program) error) (*Image, error) {
	var stages pipeline.Stages
	artifact, err := s.generate(transform, &stages)
	if err != nil {
		return nil, err
	}
	if len(stages.Lowered.Exits) > 0 {
		return nil, failure.HostDescriptorMismatch.With("%s calls a host or math function, or takes a float remainder, and evidence code never leaves for Go", stages.Lowered.Funcs[0].Name)
	}
	im := &Image{source: s, lowered: stages.Lowered, optimized: stages.Optimized, final: artifact.Final, data: artifact.Final.Data.Load()}
	im.verified, err = artifact.Verify(nil)
	if err != nil {
		return nil, err
	}
	replay, err := s.generate(transform, nil)
	if err != nil {
		return nil, err
	}
	if replay.Image.Seal != im.verified.Seal() {
		return nil, failure.InvalidSourceBoundArtifact.With("a second compilation gave another image")
	}
	im.identify(artifact.Set.PlanHash())
	return im, im.admit()
}

func (s source) generate(transform func(*machineir.Program) error, stages *pipeline.Stages) (pipeline.Artifact, error) {
	var refusal error
	accepted := false
	options := pipeline.Options{Target: x64target.Baseline, Evidence: true, Stages: stages}
	if transform != nil {
		options.Transform = func(p *machineir.Program) {
			refusal = transform(p)
			accepted = accepted || refusal == nil
		}
	}
	artifact, err := pipeline.Generate(s.checked, []int{s.entry}, options)
	switch {
	case err != nil:
		return artifact, err
	case refusal != nil && accepted: // What it refused is a fallback, which only a failed proof asks for.
		return artifact, reject.Unproved(artifact.Unproved)
	}
	return artifact, refusal
}

func (im *Image) identify(plan seal.Hash) {
	im.identity = suite.Identity{Plan: plan, Code: im.verified.CodeHash(), MachineIR: im.lowered.Hash()}
	e := seal.New(im.scheme.Domain("artifact"))
	e.Version(im.verified.Policy())
	e.Hash(im.checked.Program.Hash())
	e.Count(im.entry)
	e.Hash(im.final.Hash())
	e.Hash(im.verified.Seal())
	e.Bytes(record.Encode(im.identity.Fields))
	im.identity.Artifact = e.Sum()
}

// admit checks the image against the one host that evidence is made on, before anything is mapped.
func (im *Image) admit() error {
	switch {
	case im == nil || !im.verified.Valid() || im.verified.CodeHash() != im.identity.Code:
		return failure.InvalidSourceBoundArtifact
	case !im.verified.Evidence() || im.verified.Policy() != Policy():
		return failure.HostDescriptorMismatch
	case im.verified.Len() == 0 || int64(im.verified.Len()) > int64(im.scheme.Limits().CodeBytes):
		return failure.CodeLimit.With("%d bytes", im.verified.Len())
	case im.verified.ArgWords() != min(int(im.ArgWords()), abi.EntryWords):
		return failure.EntryABIMismatch.With("%d words, where the signature has %d", im.verified.ArgWords(), im.ArgWords())
	}
	return nil
}

// Identity returns the hashes that name the image.
func (im *Image) Identity() suite.Identity {
	if im == nil {
		return suite.Identity{}
	}
	return im.identity
}

// ArgWords returns the number of words that the arguments take.
func (im *Image) ArgWords() uint32 { return uint32(core.TupleOf(im.params...).NumWords()) }

// ABI returns the hash of the host's description and of how the entry is called on it.
func (im *Image) ABI() seal.Hash {
	e := seal.New(im.scheme.Domain("abi"))
	for _, fact := range []string{"x86-64", "linux", "little-endian", "system-v", "sse2", "position-independent"} {
		e.Text(fact)
	}
	e.U32(64) // bits in a pointer
	e.U32(CanonicalMXCSR)
	e.U32(16) // the stack's alignment
	// The words take these registers, and the output pointer the next.
	registers := []string{"rdi", "rsi", "rdx", "rcx", "r8", "r9"}[:im.verified.ArgWords()+1]
	e.Count(len(registers))
	for _, name := range registers {
		e.Text(name)
	}
	for _, types := range [][]*core.Type{im.params, im.results} {
		words := core.TupleOf(types...).AppendWords(nil)
		e.Count(len(words))
		for _, word := range words {
			e.Text(word.Kind.String())
		}
	}
	return e.Sum()
}
