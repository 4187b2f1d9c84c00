package jit

import (
	"fmt"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/specialize"
)

// A request is a caller's program and options, checked, with the static values copied.
// It is all that belongs to one unit; the rest may be shared with others.
type request struct {
	*config
	source     *core.Program
	checked    *core.Checked
	signatures []Signature // of each entry
	sentinels  []error
	snapshots  []specialize.Static
	resliced   []*core.Type // the elements of the slices whose capacity matters, once that has been asked
	guards     guards
}

func newRequest(prog *core.Program, entry string, options []Option) (r *request, err error) {
	r = &request{source: prog}
	if r.config, err = newConfig(entry, options); err != nil {
		return nil, err
	}
	if r.trace != nil {
		*r.trace = Stages{}
	}
	if r.trace != nil || r.rewrite != nil {
		r.cache = nil
	}
	if r.stages().Measure("check", func() { r.checked, err = core.Check(prog) }); err != nil {
		return nil, err
	}
	if err := r.findEntries(); err != nil {
		return nil, err
	}
	r.findSentinels()
	for _, s := range r.statics {
		snapshot, err := r.snapshot(s)
		if err != nil {
			return nil, err
		}
		r.snapshots = append(r.snapshots, snapshot)
	}
	r.statics = nil
	r.guards, err = resolve(r.assumptions, r.signatures)
	return r, err
}

func (r *request) findEntries() error {
	seen := make(map[string]bool, len(r.entries))
	r.entries = slices.DeleteFunc(r.entries, func(name string) bool {
		repeated := seen[name]
		seen[name] = true
		return repeated
	})
	for i, fn := range indexes(r.source, r.entries) {
		if fn < 0 {
			return fmt.Errorf("%w: the program has no function %q", ErrNoEntry, r.entries[i])
		}
		r.signatures = append(r.signatures, entrySignature(r.source.Funcs[fn], r.statics))
	}
	return nil
}

// indexes returns the index of each named function, or -1.
func indexes(p *core.Program, names []string) []int {
	if len(names) == 1 {
		return []int{p.Func(names[0])}
	}
	after := make(map[string]int, len(p.Funcs))
	for i, f := range p.Funcs {
		after[f.Name] = i + 1
	}
	found := make([]int, len(names))
	for i, name := range names {
		found[i] = after[name] - 1
	}
	return found
}

func (r *request) findSentinels() {
	for _, e := range r.source.Errors {
		err := r.errors[e.Name]
		if err == nil {
			err = &Sentinel{Name: e.Name, Message: e.Message}
		}
		r.sentinels = append(r.sentinels, err)
	}
}
