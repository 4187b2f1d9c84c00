package jit

import (
	"fmt"
	"slices"
	"sync"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/core/specialize"
	"github.com/residua/residua/x64native/internal/marshal"
)

// A request is a caller's program and options, checked, with the static values copied.
// It is all that belongs to one unit; the rest may be shared with others.
type request struct {
	config
	source     *core.Program
	checked    *core.Checked // nil if the cache vouched for the source
	signatures []Signature   // of each entry
	lists      []lists
	sentinels  []error
	snapshots  []specialize.Static
	camera     *marshal.Camera // while they are taken
	resliced   []*core.Type    // the elements of the slices whose capacity matters, once that has been asked
	guards     guards
	knownKey   key
	keyOnce    sync.Once
}

func newRequest(prog *core.Program, entry string, options []Option) (r *request, err error) {
	r = &request{source: prog}
	if err := r.configure(entry, options); err != nil {
		return nil, err
	}
	if err := r.limits.Err(); err != nil {
		return nil, err
	}
	if r.trace != nil {
		*r.trace = Stages{}
	}
	if r.trace != nil || r.rewrite != nil {
		r.cache = nil
	}
	var hash seal.Hash
	if r.cache != nil && prog != nil {
		hash = prog.Hash()
	}
	if r.cache == nil || !r.cache.knows(hash) {
		if err := r.check(); err != nil {
			return nil, err
		}
	}
	if err := r.findEntries(); err != nil {
		return nil, err
	}
	if r.sentinels, err = marshal.Declare(prog.Errors, r.errors); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrOption, err)
	}
	if err := r.takeSnapshots(); err != nil {
		return nil, err
	}
	if r.guards, err = resolve(r.assumptions, r.signatures); err != nil {
		return nil, err
	}
	if r.cache != nil {
		r.knownKey = r.newKey(hash)
	}
	return r, nil
}

// check checks the program, unless that has been done.
func (r *request) check() (err error) {
	if r.checked == nil {
		r.stages().Measure("check", func() { r.checked, err = core.CheckWithin(r.limits, r.source) })
	}
	return err
}

// key returns the key of the first compilation. Without a cache, nothing is hashed until someone asks.
func (r *request) key() key {
	r.keyOnce.Do(func() {
		if r.knownKey == (key{}) {
			r.knownKey = r.newKey(r.source.Hash())
		}
	})
	return r.knownKey
}

func (r *request) findEntries() error {
	seen := map[string]bool{}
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
		r.lists = append(r.lists, entryLists(r.signatures[i], r.source.Funcs[fn]))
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
