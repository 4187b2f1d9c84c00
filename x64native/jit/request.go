package jit

import (
	"fmt"
	"slices"
	"sync"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/core/specialize"
	"github.com/residua/residua/x64native/internal/marshal"
	"github.com/residua/residua/x64native/internal/screen"
)

// A request is a caller's program and options, checked, with the static values copied.
// It is all that belongs to one unit; the rest may be shared with others.
type request struct {
	config
	source     *core.Program // the caller's, who may change it once Translate has returned
	checked    *core.Checked // of a copy, until then; nil if the cache vouched for the source
	declared   []core.Host
	signatures []Signature // of each entry
	lists      []lists
	sentinels  []error
	snapshots  []specialize.Static
	camera     *marshal.Camera // while they are taken
	resliced   []*core.Type    // the elements of the slices whose capacity matters, once that has been asked
	guards     guards
	screens    []*screen.Screen // of each entry, or nil
	losses     []loss
	key        key // of the first compilation; only a cache needs the program's hash in it
	hashOnce   sync.Once
	hash       seal.Hash
}

// programHash returns the hash of the source. Without a cache, it is computed when it is first asked for.
func (r *request) programHash() seal.Hash {
	r.hashOnce.Do(func() {
		r.hash = r.key.program
		if r.hash == (seal.Hash{}) {
			r.hash = r.source.Hash()
		}
	})
	return r.hash
}

// prepare completes a request that has been configured.
func (r *request) prepare() (err error) {
	if err := r.limits.Err(); err != nil {
		return err
	}
	if err := r.linkCallees(); err != nil {
		return err
	}
	prog := r.source
	if r.trace != nil || r.rewrite != nil {
		r.cache = nil
	}
	var hash seal.Hash
	if r.cache != nil && prog != nil {
		hash = prog.Hash()
	}
	if r.cache == nil || !r.cache.knows(hash) {
		if err := r.check(); err != nil {
			return err
		}
	}
	for _, h := range prog.Hosts {
		r.declared = append(r.declared, h.Clone())
	}
	if err := r.findEntries(); err != nil {
		return err
	}
	r.sentinels, err = marshal.Declare(prog.Errors, r.errors)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrOption, err)
	}
	if err := r.takeSnapshots(); err != nil {
		return err
	}
	r.guards, err = resolve(r.assumptions, r.signatures)
	if err != nil {
		return err
	}
	r.key = r.newKey(hash)
	return nil
}

// check checks a copy of the program, unless that has been done.
func (r *request) check() (err error) {
	if r.checked == nil {
		r.stages().Measure("check", func() { r.checked, err = core.CheckWithin(r.limits, r.source.Clone()) })
	}
	return err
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
	r.screens = make([]*screen.Screen, len(r.entries))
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
