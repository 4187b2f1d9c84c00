package jit

import (
	"errors"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/instrument"
	"github.com/residua/residua/core/interp"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize"
	"github.com/residua/residua/x64native/internal/marshal"
	"github.com/residua/residua/x64native/internal/rewrite"
)

// A residual is the program that a unit runs, metered and specialized, with its
// generic meaning: it assumes nothing. It never changes, and units may share it.
type residual struct {
	checked        *core.Checked
	entries        []int
	generic        *runnable
	data           []uint64
	manifest       Manifest
	hosts          []int // the index in the program of each host in the manifest
	mutableStrings bool
	comparesErrors bool // with those from Go; known only for attested code
}

// newResidual starts from the request's program, or from a copy of it with other positions.
func newResidual(r *request, c *core.Checked) (res *residual, err error) {
	if r.metered {
		if r.stages().Measure("meter", func() { c, err = core.CheckWithin(r.limits, instrument.Meter(c)) }); err != nil {
			return nil, err
		}
	}
	if len(r.snapshots) > 0 || hasKeys(c.Program) {
		if r.stages().Measure("specialize", func() { c, err = r.specialize(c) }); err != nil {
			return nil, err
		}
	}
	if err := r.limits.Admit(c.Program.Size()); err != nil {
		return nil, err
	}
	res = &residual{checked: c, entries: indexes(c.Program, r.entries), data: c.Program.Segment().Load()}
	for _, fn := range res.entries {
		if err := c.CheckEntry(fn); err != nil {
			return nil, err
		}
	}
	res.generic = newRunnable(c, res.entries, &r.config)
	res.comparesErrors = r.attested != nil && rewrite.GuardComparisons(c.Program, res.entries, marshal.Lookalike) != c.Program
	res.manifest, res.hosts = manifestOf(c, res.entries)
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

func (r *request) specialize(c *core.Checked) (*core.Checked, error) {
	valid, err := specialize.Validate(c, specialize.Request{Context: r.limits.Context, Entries: r.entries, Static: r.snapshots, Policy: r.policy, Budget: r.budget})
	if err != nil {
		return nil, r.blameStatic(err)
	}
	result, err := valid.Run()
	if _, spent := errors.AsType[*specialize.BudgetError](err); spent && len(r.snapshots) == 0 {
		return c, nil // The keys follow a guest that comes at run time, so this is to stay an interpreter.
	}
	if err != nil {
		return nil, err
	}
	if r.trace != nil {
		r.trace.Specialization = &result.Report
	}
	return result.Residual, nil
}

// A runnable is a program in the form that both engines take: its views are kept alive,
// its comparisons of errors are guarded, and its safe points have their state.
type runnable struct {
	checked     *core.Checked
	interpreter *interp.Program
}

func newRunnable(c *core.Checked, entries []int, options *config) *runnable {
	c = relying(c, rewrite.Keep(c, entries))
	if options.attested == nil { // Attested code cannot leave for Go, so its arguments are screened instead.
		c = relying(c, rewrite.GuardComparisons(c.Program, entries, marshal.Lookalike))
	}
	for _, in := range rewrite.Instrs(c.Program) {
		if in.Op == op.SafePoint {
			c = relying(c, instrument.SafePoints(c))
			break
		}
	}
	return &runnable{c, interp.New(c)}
}

// relying extends the verdict on a program to one that differs in nothing that the verdict is about.
func relying(c *core.Checked, p *core.Program) *core.Checked {
	same := *c
	same.Program = p
	return &same
}

// Manifest is what a program can do, as inferred from its code after specialization.
type Manifest struct {
	Effects op.Effects  // the traps that it may raise, and whether it writes to its arguments or calls hosts
	Hosts   []Signature // the host functions that it may call, each of which needs a grant
}

func manifestOf(c *core.Checked, entries []int) (m Manifest, hosts []int) {
	p := c.Program
	reached, queue := make([]bool, len(p.Funcs)), []int(nil)
	reach := func(fn int) {
		if !reached[fn] && c.Effects(fn)&op.CallsHost != 0 {
			reached[fn], queue = true, append(queue, fn)
		}
	}
	for _, fn := range entries {
		m.Effects |= c.Effects(fn)
		reach(fn)
	}
	for i := 0; i < len(queue); i++ {
		for _, b := range p.Funcs[queue[i]].Blocks {
			for _, in := range b.Instrs {
				if in.Op == op.Call {
					reach(int(in.Imm))
				} else if in.Op == op.CallHost {
					hosts = append(hosts, int(in.Imm))
				}
			}
			if b.End.Kind == core.TailCall {
				reach(b.End.Callee)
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
