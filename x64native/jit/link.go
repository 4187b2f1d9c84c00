package jit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/residua/residua/core"
	"github.com/residua/residua/x64image"
	"github.com/residua/residua/x64native/internal/machine"
	"github.com/residua/residua/x64native/internal/marshal"
	"github.com/residua/residua/x64native/internal/rewrite"
	"github.com/residua/residua/x64native/internal/runner"
	"github.com/residua/residua/x64native/internal/screen"
	"github.com/residua/residua/x64native/internal/wx"
)

// A linkage ties a residual to one caller's types, host functions, errors and positions.
// It holds no native code, so that closing a unit lets go of that.
type linkage struct {
	*request
	residual   *residual
	granted    Grants
	realm      *marshal.Realm
	linked     *runner.Linked
	screens    []*screen.Screen // the request's, with this caller's types
	places     []core.Pos       // made when it is first needed, if the residual is from a cache
	placesOnce sync.Once
	unproved   bool // as in the artifact
}

func newLinkage(c *compilation, grants Grants) (*linkage, error) {
	l := &linkage{
		request: c.request, residual: c.residual, unproved: c.unproved, granted: grants, screens: slices.Clone(c.screens),
		realm: &marshal.Realm{Errors: c.sentinels, Constants: c.data, MutableStrings: c.mutableStrings},
	}
	if c.names != nil {
		l.realm.Types = marshal.NewTypes(c.types, c.declared)
	}
	links := runner.Links{Funcs: make([]any, len(c.declared)), Data: c.data, Stack: max(c.stack, 1), Budget: c.heapBudget, Metered: c.metered}
	links.Cancels, links.Wrap = true, func(host string, err error) error { return &HostError{host, err} }
	for _, i := range c.residual.hosts {
		function, err := l.newHost(&l.declared[i], grants[l.declared[i].Name], &links)
		if err != nil {
			return nil, err
		}
		links.Funcs[i] = function
	}
	if c.comparesErrors { // rewrite.CompareErrors follows the program's own hosts.
		links.Funcs = append(links.Funcs, runner.WordFunc(func(s *machine.State, args, _ []uint64) error {
			return l.realm.CheckComparison(&s.Scope, args[0], args[1])
		}))
	}
	if c.cache != nil {
		links.Locate = l.locate
	}
	var err error
	if c.names != nil {
		links.Bindings, links.Data, err = l.bindNames(c.names)
		if err != nil {
			return nil, err
		}
		l.realm.Constants = links.Data
		for i, s := range l.screens {
			l.screens[i] = s.WithBindings(links.Bindings)
		}
	}
	l.linked, err = c.generic.Link(links)
	return l, err
}

// A version is how one entry runs for now.
type version struct {
	entry runner.Entry // without a machine on the interpreter
	guard guard
	image *x64image.Verified
	key   *key // nil for the first compilation

	fellBack bool // whether the optimized code was not proved safe
}

// link maps a build, and returns a version of each entry. Where executable memory is denied there are none, and the interpreter serves.
func (l *linkage) link(b *runner.Code, g guards, key *key) ([]*version, error) {
	image, err := b.Validate(context.Background())
	if err != nil {
		return nil, err
	}
	versions := make([]*version, len(l.signatures))
	for i := range versions {
		entry, err := l.linked.Native(b, i)
		denied := errors.Is(err, wx.ErrDenied)
		switch {
		case denied && l.native:
			return nil, fmt.Errorf("%w: %w", ErrUnsupported, err)
		case denied:
			return nil, nil
		case err != nil:
			return nil, err
		}
		versions[i] = &version{entry, g[i], image, key, b.Unproved() != nil}
	}
	if l.perfMap != nil {
		if err := b.WritePerfMap(l.perfMap); err != nil {
			return nil, fmt.Errorf("jit: writing the perf map: %w", err)
		}
	}
	return versions, nil
}

// locate puts a stack of a cached residual's positions in the caller's terms.
func (l *linkage) locate(stack []core.Position) []core.Position {
	l.placesOnce.Do(func() { l.places = rewrite.Places(l.source) })
	var own []core.Position
	for _, p := range stack {
		if p.Line < len(l.places) { // The caller may have changed the source.
			own = l.source.Positions.AppendChain(own, l.places[p.Line])
		}
	}
	return own
}
