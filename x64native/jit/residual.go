package jit

import (
	"errors"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/instrument"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize"
	"github.com/residua/residua/x64image/compose"
	"github.com/residua/residua/x64native/internal/marshal"
	"github.com/residua/residua/x64native/internal/rewrite"
	"github.com/residua/residua/x64native/internal/runner"
)

// A residual is the program that a unit runs, metered and specialized, with its
// generic meaning: it assumes nothing. It only gains packed entries, and units may share it.
type residual struct {
	checked        *core.Checked
	unguarded      *core.Program // the same, before its comparisons of errors are guarded
	entries        []int
	generic        *runner.Program
	data           []uint64           // nil if each unit has its own, with its bindings
	names          *names             // nil if there are none to bind
	report         *specialize.Report // nil if it was not specialized
	manifest       Manifest
	hosts          []int // the index in the program of each host in the manifest
	mutableStrings bool
	comparesErrors bool // with those from Go
	packed         packedCodes
}

// newResidual starts from the request's program, or from a copy of it with other positions.
// If plain is set, the specializer uses no keys.
func newResidual(r *request, c *core.Checked, plain bool) (res *residual, err error) {
	var report *specialize.Report
	if r.metered {
		r.stages().Measure("meter", func() { c, err = core.CheckWithin(r.limits, instrument.Meter(c)) })
		if err != nil {
			return nil, err
		}
	}
	if r.specializes(c) {
		r.stages().Measure("specialize", func() { c, report, err = r.specialize(c, plain) })
		if err != nil {
			return nil, err
		}
	}
	if err := r.limits.Admit(c.Program.Size()); err != nil {
		return nil, err
	}
	res = &residual{checked: c, unguarded: c.Program, report: report, entries: indexes(c.Program, r.entries)}
	for _, fn := range res.entries {
		if err := c.CheckEntry(fn); err != nil {
			return nil, err
		}
	}
	funcs := reachedFuncs(c.Program, res.entries)
	res.manifest, res.hosts = manifestOf(c, res.entries, funcs)
	res.names = findNames(c.Program, funcs, len(res.entries))
	if res.names == nil {
		res.data = c.Program.Segment().Load()
	}
	guarded := rewrite.GuardComparisons(c.Program, res.entries, marshal.Lookalike)
	res.comparesErrors = guarded != c.Program
	if res.comparesErrors && r.attested == nil { // Attested code cannot leave for Go, so its arguments are screened instead.
		res.checked, err = core.CheckWithin(r.limits, guarded)
		if err != nil {
			return nil, err
		}
	}
	res.generic = runner.New(res.checked, res.entries)
	for f, in := range rewrite.Instrs(c.Program) {
		if in.Op == op.View && f.Types[in.Results[0]].Kind() == op.String && f.Types[in.Args[0]].Kind() != op.String {
			res.mutableStrings = true
		}
	}
	if r.trace != nil {
		r.trace.Core = c.Program
	}
	return res, nil
}

// hasKeys reports whether a program may be an interpreter whose guest is among its own constants.
func hasKeys(p *core.Program) bool {
	return len(p.Data) > 0 && slices.ContainsFunc(p.Funcs, func(f *core.Func) bool {
		return slices.ContainsFunc(f.Blocks, func(b core.Block) bool { return len(b.Keys) > 0 })
	})
}

func (r *request) specialize(c *core.Checked, plain bool) (*core.Checked, *specialize.Report, error) {
	valid, err := specialize.Validate(c, specialize.Request{
		Context: r.limits.Context, Entries: r.entries, Static: r.snapshots, Policy: r.policy, Budget: r.budget, Plain: plain, LabelKeys: r.labelKeys,
	})
	if err != nil {
		return nil, nil, r.blameStatic(err)
	}
	result, err := valid.Run()
	if _, spent := errors.AsType[*specialize.BudgetError](err); spent && len(r.snapshots) == 0 {
		return c, nil, nil // The keys follow a guest that comes at run time, so this is to stay an interpreter.
	}
	if err != nil {
		return nil, nil, err
	}
	if r.trace != nil {
		r.trace.Specialization = &result.Report
	}
	return result.Residual, new(result.Report), nil
}

// outgrown reports whether an error says that specializing made more code than a later stage takes, though the caller set no limit.
func (r *request) outgrown(c *core.Checked, err error) bool {
	_, tooLarge := errors.AsType[*core.LimitError](err)
	unlimited := r.limits.Size == 0 && r.budget == nil && r.policy == specialize.Default
	return (tooLarge || errors.Is(err, compose.ErrLimit)) && unlimited && r.specializes(c)
}

func (r *request) specializes(c *core.Checked) bool {
	return len(r.snapshots) > 0 || hasKeys(c.Program)
}

// Manifest is what a program can do, as inferred from its code after specialization.
type Manifest struct {
	Effects op.Effects  // the traps that it may raise, and whether it writes to its arguments or calls hosts
	Hosts   []Signature // the host functions that it may call, each of which needs a grant
}

func manifestOf(c *core.Checked, entries []int, funcs []*core.Func) (m Manifest, hosts []int) {
	p := c.Program
	for _, fn := range entries {
		m.Effects |= c.Effects(fn)
	}
	for _, f := range funcs {
		for b := 0; b < len(f.Blocks) && m.Effects&op.CallsHost != 0; b++ {
			for _, in := range f.Blocks[b].Instrs {
				if in.Op == op.CallHost && p.Hosts[in.Imm].Kind == core.Granted {
					hosts = append(hosts, int(in.Imm))
				}
			}
		}
	}
	slices.Sort(hosts)
	hosts = slices.Compact(hosts)
	for _, i := range hosts {
		m.Hosts = append(m.Hosts, hostSignature(p.Hosts[i]))
	}
	return m, hosts
}

func (m Manifest) clone() Manifest {
	m.Hosts = slices.Clone(m.Hosts)
	for i := range m.Hosts {
		m.Hosts[i] = m.Hosts[i].clone()
	}
	return m
}
