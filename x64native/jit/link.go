package jit

import (
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/residua/residua/core"
	"github.com/residua/residua/x64image"
	"github.com/residua/residua/x64native/internal/machine"
	"github.com/residua/residua/x64native/internal/marshal"
	"github.com/residua/residua/x64native/internal/rewrite"
	"github.com/residua/residua/x64native/internal/wx"
)

// A linkage ties a residual to one caller's types, host functions, errors and positions.
// It holds no native code, so that closing a unit lets go of that.
type linkage struct {
	*request
	residual   *residual
	realm      *marshal.Realm
	hosts      []host     // by their index in the program
	places     []core.Pos // made when it is first needed, if the residual is from a cache
	placesOnce sync.Once
}

func newLinkage(c *compilation, grants Grants) (*linkage, error) {
	l := &linkage{
		request: c.request, residual: c.residual, hosts: make([]host, len(c.declared)),
		realm: &marshal.Realm{Errors: c.sentinels, Constants: c.data, MutableStrings: c.mutableStrings},
	}
	for _, i := range c.residual.hosts {
		var err error
		if l.hosts[i], err = newHost(l.realm, l.declared[i], grants[l.declared[i].Name]); err != nil {
			return nil, err
		}
		l.watchStatics(&l.hosts[i])
	}
	return l, nil
}

// A version is how one entry runs for now.
type version struct {
	native *machine.Entry // nil on the interpreter
	guard  guard
	image  *x64image.Verified
	key    *key // nil for the first compilation
}

// speculativeSlack is how many times the unit's stack speculative code may use, so that it recurses no less
// deeply than plain code. Its frames hold the state of its safe points, and a profile changes what it inlines.
const speculativeSlack = 4

// link maps a build, and returns a version of each entry. Where executable memory is denied there are none, and the interpreter serves.
func (l *linkage) link(b *build, g guards, key *key) ([]*version, error) {
	image, err := b.verify()
	if err != nil {
		return nil, err
	}
	code, err := b.load(l.arena)
	denied := errors.Is(err, wx.ErrDenied)
	switch {
	case denied && l.native:
		return nil, fmt.Errorf("%w: %w", ErrUnsupported, err)
	case denied:
		return nil, nil
	case err != nil:
		return nil, err
	}
	if l.perfMap != nil {
		if err := b.writePerfMap(l.perfMap, code.Address()); err != nil {
			return nil, err
		}
	}
	c := machine.Config{Transfer: b.transfer, Data: l.residual.data, Stack: l.stack, Metered: l.metered, Handler: &handler{l, b}, Unary: b.unary, TrapViews: b.trapViews}
	if b.speculative {
		c.Stack = min(c.Stack, math.MaxInt/speculativeSlack) * speculativeSlack
	}
	versions := make([]*version, len(l.signatures))
	for i, s := range l.lists {
		c.Selector, c.Args, c.Results = i, s.params.lanes, s.results.lanes
		v := &version{guard: g[i], image: image, key: key}
		if v.native, err = machine.NewEntry(code, c); err != nil {
			return nil, err
		}
		versions[i] = v
	}
	return versions, nil
}

// locate puts a stack of the residual's positions in the caller's terms.
func (l *linkage) locate(stack []core.Position) []core.Position {
	if l.cache == nil {
		return stack
	}
	l.placesOnce.Do(func() { l.places = rewrite.Places(l.source) })
	var own []core.Position
	for _, p := range stack {
		if p.Line < len(l.places) { // The caller may have changed the source.
			own = l.source.Positions.AppendChain(own, l.places[p.Line])
		}
	}
	return own
}

// withStack completes a trap.
func withStack(t *core.Trap, stack []core.Position) *core.Trap {
	if t.Pos, t.Stack = (core.Position{}), stack[:min(len(stack), core.MaxTrapStack)]; len(stack) > 0 {
		t.Pos = stack[0]
	}
	return t
}
