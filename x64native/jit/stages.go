package jit

import (
	"context"
	"fmt"
	"maps"

	"github.com/residua/residua/core"
	"github.com/residua/residua/x64image/reject"
	"github.com/residua/residua/x64native/internal/rewrite"
	"github.com/residua/residua/x64native/internal/runner"
)

// Each stage of the lifecycle is a type whose only source is the stage before it.

// An artifact is what a compilation makes, and a cache holds.
type artifact struct {
	*residual
	build    *runner.Code // nil if there is no native code yet
	unproved bool         // whether there is none since no form of the program was proved safe
}

// A compilation is an artifact with the request of one caller.
type compilation struct {
	*request
	artifact
}

// Compiled is a program whose code has been generated. Nothing of it is trusted yet.
type Compiled struct {
	compiled *compilation
	ctx      context.Context // for Validate; may be nil
}

// Validated is a program whose code has been shown to compute it.
type Validated struct{ validated *compilation }

// Authorized is a validated program that has a grant for everything in its manifest.
type Authorized struct {
	authorized *compilation
	grants     Grants
}

// Linked is an authorized program that is mapped, and bound to its host functions.
type Linked struct {
	linkage *linkage
	first   []*version // of each entry
}

// Translate is the first stage: it checks and specializes a program, and generates its code.
// It takes the arguments of [Compile].
func Translate(prog *core.Program, entry string, options ...Option) (*Compiled, error) {
	r := &request{source: prog}
	if err := r.configure(entry, options); err != nil {
		return nil, err
	}
	a, err := r.obtain()
	r.handOverTrace(a.build)
	if err == nil {
		err = r.refuseLosses(a.residual)
	}
	if err != nil {
		return nil, err
	}
	if r.native && !a.generic.RunsNatively() {
		return nil, fmt.Errorf("%w: native code cannot use the Go heap here", ErrUnsupported)
	}
	ctx := r.limits.Context
	if r.checked != nil {
		r.source = r.checked.Program // One copy is enough for a unit to keep.
	}
	r.checked, r.snapshots, r.limits.Context = nil, nil, nil
	return &Compiled{&compilation{r, a}, ctx}, nil
}

// obtain returns the artifact from the cache, or makes it.
func (r *request) obtain() (artifact, error) {
	if err := r.prepare(); err != nil {
		return artifact{}, err
	}
	if r.cache != nil {
		a, err := r.cache.get(r.limits, r.key, func() (artifact, error) {
			if err := r.check(); err != nil {
				return artifact{}, err
			}
			return r.translate(r.checked.Relying(rewrite.Anonymize(r.checked.Program)))
		})
		if err == nil {
			return a, nil
		}
		if r.limits.Err() != nil {
			return artifact{}, r.limits.Err()
		}
		r.cache = nil // Fail again, this time with the caller's own positions.
	}
	if err := r.check(); err != nil {
		return artifact{}, err
	}
	return r.translate(r.checked)
}

func (r *request) translate(c *core.Checked) (artifact, error) {
	a, err := r.generate(c, false)
	if r.outgrown(c, err) {
		return r.generate(c, true)
	}
	return a, err
}

func (r *request) generate(c *core.Checked, plain bool) (a artifact, err error) {
	a.residual, err = newResidual(r, c, plain)
	if err != nil || r.interpret || r.hot > 0 || !a.generic.RunsNatively() {
		return a, err
	}
	a.build, err = newBuild(a.residual, a.residual.checked.Program, r.guards, &r.config, r.limits, r.stages())
	if reject.IsUnproved(err) && !r.native {
		a.unproved, err = true, nil
	}
	return a, err
}

// Validate decodes the code, independently of what made it, and compares it with the program.
func (c *Compiled) Validate() (*Validated, error) {
	if c == nil || c.compiled == nil {
		return nil, ErrStage
	}
	if b := c.compiled.build; b != nil {
		image, err := b.Validate(c.ctx)
		if err != nil {
			return nil, err
		}
		if want := c.compiled.attested; want != nil && *want != image.CodeHash() {
			return nil, &AttestationError{*want, image.CodeHash()}
		}
	}
	return &Validated{c.compiled}, nil
}

// Manifest returns what the program can do.
func (v *Validated) Manifest() Manifest {
	if v == nil || v.validated == nil {
		return Manifest{}
	}
	return v.validated.manifest.clone()
}

// CheckCapabilities compares the manifest with the grants, to which those among the
// options are added. It refuses with a [*CapabilityError]. Nothing has been mapped for the program so far.
func (v *Validated) CheckCapabilities(grants Grants) (*Authorized, error) {
	if v == nil || v.validated == nil {
		return nil, ErrStage
	}
	all := v.validated.grants
	if len(grants) > 0 {
		all = Grants{}
		maps.Copy(all, v.validated.grants)
		maps.Copy(all, grants)
	}
	if err := refuseIdleGrants(v.validated.source, all); err != nil {
		return nil, err
	}
	var missing []string
	for _, host := range v.validated.manifest.Hosts {
		if all[host.Name] == nil {
			missing = append(missing, host.Name)
		}
	}
	if missing != nil {
		return nil, &CapabilityError{missing}
	}
	return &Authorized{v.validated, all}, nil
}

// Link checks the types of the granted functions, and maps the code.
func (a *Authorized) Link() (*Linked, error) {
	if a == nil || a.authorized == nil {
		return nil, ErrStage
	}
	c := a.authorized
	l, err := newLinkage(c, a.grants)
	if err != nil {
		return nil, err
	}
	linked := &Linked{linkage: l}
	if c.build != nil {
		c.stages().Measure("map", func() { linked.first, err = l.link(c.build, c.guards, nil) })
	}
	if err != nil {
		return nil, err
	}
	return linked, nil
}

// Publish returns a new unit, which can be called, or put in a [Slot].
func (l *Linked) Publish() (*Unit, error) {
	if l == nil || l.linkage == nil {
		return nil, ErrStage
	}
	return newFamily(l.linkage, l.first).units[0], nil
}
