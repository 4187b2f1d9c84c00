package oneshot

import (
	"errors"
	"runtime"
	"unsafe"

	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/abi"
	"github.com/residua/residua/machineir/eval"
	"github.com/residua/residua/x64native/failure"
	"github.com/residua/residua/x64native/internal/machine"
	"github.com/residua/residua/x64native/internal/wx"
	"github.com/residua/residua/x64native/suite"
)

// What MXCSR is to hold when the code is called.
const (
	CallersMXCSR   = 0 // whatever the thread has
	CanonicalMXCSR = 0x1f80
)

// maxSteps is the most blocks that the evaluation of one case may run.
const maxSteps = 1 << 30

// Run is what happened in one call.
type Run struct {
	Results                 []suite.Value
	Observed                suite.Observation
	Mapping                 []wx.State
	Copied, ReadBack        seal.Hash
	MXCSRBefore, MXCSRAfter uint32
}

// AdmitHost reports whether this build can run evidence code.
func AdmitHost() error {
	if !wx.Supported {
		return failure.UnsupportedHost
	}
	return nil
}

// Run maps the image, calls it, and unmaps it. Unless all of that went well there is no Run.
func (im *Image) Run(args []suite.Value, mxcsr uint32) (Run, error) { return im.run(args, mxcsr, nil) }

func (im *Image) run(args []suite.Value, mxcsr uint32, seam wx.Seam) (Run, error) {
	if err := AdmitHost(); err != nil {
		return Run{}, err
	}
	if err := im.admit(); err != nil {
		return Run{}, err
	}
	words, context, err := im.prepare(args)
	if err != nil {
		return Run{}, err
	}
	mapping, err := wx.Map(im.verified, seam)
	if err != nil {
		return Run{}, mappingFailure(err)
	}
	outcome, err := machine.Probe(mapping, words[:im.verified.ArgWords()], context, mxcsr)
	entry := uint64(mapping.Address())
	if err := errors.Join(err, mapping.Unmap()); err != nil {
		return Run{}, mappingFailure(err)
	}
	run := Run{Mapping: mapping.Trace, Copied: mapping.Copied, ReadBack: mapping.Protected, MXCSRBefore: outcome.Before, MXCSRAfter: outcome.After}
	run.Results, run.Observed, err = im.judge(outcome, context, entry, args)
	if err != nil {
		return Run{}, err
	}
	return run, nil
}

// prepare checks the arguments and builds the context, with the sentinel in every result word that no argument needs.
func (im *Image) prepare(args []suite.Value) (words, context []uint64, err error) {
	words, err = im.admitArguments(args)
	if err != nil {
		return nil, nil, err
	}
	context = make([]uint64, abi.Word(max(im.final.Transfer, len(words), im.resultWords()))/8)
	context[abi.DataBase/8] = uint64(uintptr(unsafe.Pointer(&im.data[0])))
	for i := range im.resultWords() {
		context[abi.Result(i)/8] = sentinel
	}
	copy(context[abi.Transfer/8:], words[min(len(words), abi.EntryWords):])
	return words, context, im.admitSpans(words, context)
}

func mappingFailure(err error) error {
	kind := failure.MappingFailed
	if e, ok := errors.AsType[*wx.Error](err); ok {
		kind = [...]failure.Kind{
			wx.Admit: failure.CodeLimit, wx.Allocate: failure.MappingFailed, wx.HashCopy: failure.CopyHashMismatch,
			wx.Protect: failure.ProtectFailed, wx.HashProtected: failure.RxHashMismatch, wx.Release: failure.UnmapFailed,
		}[e.Step]
	}
	return kind.With("%w", err)
}

// judge checks all that code which was mapped at entry has left behind.
func (im *Image) judge(outcome machine.Outcome, context []uint64, entry uint64, args []suite.Value) ([]suite.Value, suite.Observation, error) {
	if outcome.After != outcome.Before {
		return nil, suite.Observation{}, failure.MXCSRNotRestored.With("%#x became %#x", outcome.Before, outcome.After)
	}
	fault := op.NoFault
	if outcome.Tag != abi.TagReturn {
		site, found := im.verified.ReturnSite(int(context[abi.TrapPC/8] - entry))
		if outcome.Tag != abi.TagTrap || !found || site.Trap < 0 {
			return nil, suite.Observation{}, failure.UnknownOutcomeTag.With("%d", outcome.Tag)
		}
		fault = im.final.Traps[site.Trap].Fault
	}
	words := make([]uint64, im.resultWords())
	for i := range words {
		words[i] = context[abi.Result(i)/8]
	}
	defer runtime.KeepAlive(args)
	return im.decode(fault, words, args, im.data)
}

// evaluate runs Machine IR on a copy of the arguments, and decodes its outcome as it would that of native code.
func (im *Image) evaluate(p *machineir.Program, args []suite.Value, profile *eval.Profile) (suite.Observation, error) {
	args, err := suite.Copy(args)
	if err != nil {
		return suite.Observation{}, err
	}
	defer runtime.KeepAlive(args)
	argWords, err := im.admitArguments(args)
	if err != nil {
		return suite.Observation{}, err
	}
	fault, words := op.NoFault, make([]uint64, im.resultWords())
	env := &eval.Env{Profile: profile, MaxSteps: maxSteps}
	err = eval.Run(p, env, argWords, words)
	if raised, ok := errors.AsType[*eval.Raised](err); ok {
		fault = raised.Trap.Fault
		clear(words)
	} else if errors.Is(err, eval.ErrStepLimit) {
		return suite.Observation{}, failure.LimitExceeded.With("%w", err)
	} else if err != nil {
		return suite.Observation{}, err
	}
	_, seen, err := im.decode(fault, words, args, env.Data)
	return seen, err
}
