package jit

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/support/link"
	"github.com/residua/residua/x64native/internal/rewrite"
)

// Callee makes a unit stand for the host function that a program declares under the name, with the same signature. The
// unit's specialized program is compiled into the caller's, so a call stays in native code and may be inlined.
//
// The unit brings its grants and externs, as name.host, and its types and errors. The caller's fuel, stack and
// heap limit cover both, and closing the unit later does not affect the caller.
func Callee(name string, unit *Unit) Option {
	return option(func(c *config) { c.callees = with(c.callees, name, unit) })
}

// linkCallees replaces the source with a copy that calls the callees' programs.
func (r *request) linkCallees() error {
	if len(r.callees) == 0 {
		return nil
	}
	checked, err := core.CheckWithin(r.limits, r.source.Clone())
	if err != nil {
		return err
	}
	p, records := checked.Program, new(link.Records)
	entries := map[uint64]int{} // by host
	for i, host := range p.Hosts {
		unit, ok := r.callees[host.Name]
		if !ok || host.Kind != core.Granted {
			continue
		}
		entries[uint64(i)], err = r.linkCallee(p, records, &host, unit)
		if err != nil {
			return &ArgumentError{Func: host.Name, Err: err}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.callees)) {
		if err := refuseIdleGrants(r.source, Grants{name: r.callees[name]}); err != nil {
			return err
		}
	}
	for _, in := range rewrite.Instrs(p) {
		if entry, ok := entries[in.Imm]; ok && in.Op == op.CallHost {
			in.Op, in.Imm = op.Call, uint64(entry)
		}
	}
	r.source, r.callees = p, nil
	return nil
}

// linkCallee copies a unit's entry into p, and returns its index there.
func (r *request) linkCallee(p *core.Program, records *link.Records, host *core.Host, u *Unit) (int, error) {
	if err := u.checkCallable(); err != nil {
		return 0, err
	}
	records.Adopt(core.TupleOf(slices.Concat(host.Params, host.Results)...)) // The caller's come first, and so are kept.
	prefix, hosts, externs := host.Name+".", len(p.Hosts), len(p.Externs)
	linker := link.New(p, u.residual.unguarded.Clone(), records, prefix)
	linker.Locate = u.linked.Locate
	entry, err := linker.Func(u.residual.entries[u.index])
	if err != nil {
		return 0, err
	}
	f := p.Funcs[entry]
	sameParam := func(v core.Value, t *core.Type) bool { return isSameToGo(f.Types[v], t) }
	if !slices.EqualFunc(f.Params(), host.Params, sameParam) || !slices.EqualFunc(f.Results, host.Results, isSameToGo) {
		return 0, fmt.Errorf("the program declares %v, but the callee is %v", hostSignature(*host), u.Signature())
	}
	for i := hosts; i < len(p.Hosts); i++ {
		if h := &p.Hosts[i]; h.Kind == core.Granted {
			r.grants = with(r.grants, prefix+h.Name, u.granted[h.Name])
			h.Name = prefix + h.Name
		}
	}
	for i := externs; i < len(p.Externs); i++ {
		e := &p.Externs[i]
		r.externs = with(r.externs, prefix+e.Name, u.linked.Bindings.Externs[e.Name].Interface())
		e.Name = prefix + e.Name
	}
	return entry, errors.Join(inherit(&r.types, u.types, "type"), inherit(&r.errors, u.errors, "error"))
}

// isSameToGo is Equal, but for telling an error from a u32.
func isSameToGo(a, b *core.Type) bool { return a.Equal(b) && (a == core.Error) == (b == core.Error) }

// checkCallable refuses a unit that cannot be a callee.
func (u *Unit) checkCallable() error {
	switch {
	case !u.exists():
		return ErrNoUnit
	case u.current.Load() == nil:
		return ErrClosed
	case u.metered:
		return errors.New("the callee counts fuel of its own: give jit.Fuel to the caller alone")
	case u.screens[u.index] != nil:
		return errors.New("each call of the callee must be checked against its static values, which only Go can do: grant a function that calls it")
	}
	return nil
}

// inherit adds a callee's bindings to the caller's.
func inherit[V any](own *map[string]V, callee map[string]V, kind string) error {
	for _, name := range slices.Sorted(maps.Keys(callee)) {
		if bound, ok := (*own)[name]; ok && !isIdentical(bound, callee[name]) {
			return fmt.Errorf("the caller and the callee bind the %s %s differently", kind, name)
		}
		*own = with(*own, name, callee[name])
	}
	return nil
}

func isIdentical(a, b any) bool {
	return a == nil && b == nil || reflect.ValueOf(a).Comparable() && a == b
}
