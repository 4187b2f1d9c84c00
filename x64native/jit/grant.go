package jit

import (
	"errors"
	"slices"

	"github.com/residua/residua/core"
)

// refuseIdleGrants refuses a grant that names a function whose own body runs, as
// whoever gave it expects it to be called. A grant that names nothing is only spare.
func refuseIdleGrants(p *core.Program, grants Grants) error {
	if len(grants) == 0 {
		return nil
	}
	names := slices.Clone(p.Bodies)
	for _, f := range p.Funcs {
		names = append(names, f.Name)
	}
	for _, name := range names {
		if grants[name] != nil && !slices.ContainsFunc(p.Hosts, func(h core.Host) bool { return h.Name == name }) {
			return &ArgumentError{Func: name, Err: errors.New("the grant names a function with a body; mark the function with //residua:host, or drop the grant")}
		}
	}
	return nil
}
