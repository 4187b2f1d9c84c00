package pipeline

import (
	"slices"

	"github.com/residua/residua/machineir"
)

// An effort says how far a program is optimized. The zero effort is the full one.
type effort struct {
	keepChecks []string // as in opt.Options
	minimal    bool
}

// maxSingledOut is how many functions fall back one by one, before all do. Each costs another compilation.
const maxSingledOut = 2

// fallback returns the effort to try after a function of a program has not been proved.
func (e effort) fallback(p *machineir.Program, unproved string, hurried bool) effort {
	entry := p.Funcs[0].Name
	if hurried || slices.Contains(e.keepChecks, entry) {
		return effort{minimal: true}
	}
	isHelper := func(f *machineir.Func) bool { return f.Name == unproved && f.Implements != machineir.Nop }
	if len(e.keepChecks) == maxSingledOut || slices.Contains(e.keepChecks, unproved) || slices.ContainsFunc(p.Funcs, isHelper) {
		unproved = entry
	}
	return effort{keepChecks: append(e.keepChecks, unproved)}
}
