package jit

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/x64native/internal/machine"
	"github.com/residua/residua/x64target"
)

// Unit is a compiled entry. It is safe for concurrent use, and its host functions may call it again.
type Unit struct {
	current atomic.Pointer[version]       // nil once it is closed
	ready   atomic.Pointer[machine.Entry] // its native code, if Go has nothing to check first
	leaf    atomic.Pointer[machine.Entry] // the same, if it is a leaf
	packed  atomic.Pointer[machine.Entry] // a leaf that serves in its place, if Bind has made one
	*family
	index     int
	admission *admission // nil if there is nothing to check
	lists
}

// A family is the entries of one publication, which share their code and their fate.
type family struct {
	*linkage
	units  []*Unit
	counts struct{ interpreted, missed, deoptimized, compiled, failed, invalidated, fellBack atomic.Uint64 }

	mu     sync.Mutex // orders changes of version
	closed bool
	tiers  *tiers // nil without tiering
}

func newFamily(l *linkage, first []*version) *family {
	f := &family{linkage: l}
	for i, s := range l.lists {
		f.units = append(f.units, &Unit{family: f, index: i, admission: l.admissionOf(i), lists: s})
	}
	if first != nil {
		f.countCompilation(first[0])
	} else if l.unproved {
		f.counts.fellBack.Add(1)
	} else if l.hot > 0 && !l.interpret && l.residual.generic.RunsNatively() {
		f.tiers = newTiers(f)
	}
	f.install(first)
	return f
}

func (f *family) countCompilation(v *version) {
	f.counts.compiled.Add(1)
	if v.fellBack {
		f.counts.fellBack.Add(1)
	}
}

// install switches every entry to its version, or with nil to the interpreter. The caller holds the lock.
func (f *family) install(versions []*version) {
	if f.closed {
		return
	}
	if versions == nil {
		versions = slices.Repeat([]*version{{}}, len(f.units))
	}
	for i, u := range f.units {
		u.set(versions[i])
	}
}

func (u *Unit) set(v *version) {
	var ready, leaf *machine.Entry
	if v != nil && len(v.guard.alignments) == 0 {
		ready = v.entry.Machine
	}
	if ready != nil && ready.IsLeaf() {
		leaf = ready
	}
	u.ready.Store(ready)
	u.leaf.Store(leaf)
	u.packed.Store(nil)
	u.current.Store(v)
}

func (u *Unit) exists() bool { return u != nil && u.family != nil }

// Signature returns the parameters that remain after [Static], and the results.
func (u *Unit) Signature() Signature { return u.signatures[u.index].clone() }

// Entry returns another of the entries that were named by [Entries]. They are one
// unit in all but their signatures: to close or invalidate one does so to all.
func (u *Unit) Entry(name string) (*Unit, error) {
	i := slices.Index(u.entries, name)
	if i < 0 {
		return nil, fmt.Errorf("%w: the unit has no entry %q", ErrNoEntry, name)
	}
	return u.units[i], nil
}

// Close stops any background compilation, and makes every later call fail with [ErrClosed].
// Calls in progress finish,
// and the collector then unmaps the code, as it does for a unit that is dropped
// without Close. The error is always nil, even for a nil unit.
func (u *Unit) Close() error {
	if !u.exists() {
		return nil
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	u.closed = true
	u.tiers.stop()
	for _, entry := range u.units {
		entry.set(nil)
	}
	return nil
}

// Invalidate withdraws the native code. Later calls run on the interpreter,
// until a [Tiered] unit is hot again; calls in progress finish as they began.
func (u *Unit) Invalidate() {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.tiers != nil {
		u.tiers.queue.Forgive() // The caller's choice is no sign of a profile that does not settle.
	}
	u.invalidate()
}

func (f *family) invalidate() {
	f.counts.invalidated.Add(1)
	if f.tiers != nil {
		f.tiers.restart()
	}
	f.install(nil)
}

// Info describes how a unit runs.
type Info struct {
	Engine   Engine
	Target   x64target.Target // of the native code
	CodeHash seal.Hash        // the SHA-256 of the mapped bytes
	CodeSize int
	Identity Identity
	Manifest Manifest
	// Interprets says that the unit was specialized, but still fetches some of its guest's opcodes at run time.
	Interprets bool
	// Specialization is the specializer's report, which says why. It is empty if the unit was not specialized.
	Specialization string
}

// Engine reports what the next call will run on.
func (u *Unit) Engine() Engine {
	if v := u.current.Load(); v != nil && v.entry.Machine != nil {
		return Native
	}
	return Interpreter
}

// Info describes the unit as it is now. Once it is closed or invalidated it has no code.
func (u *Unit) Info() Info {
	info, key := Info{Manifest: u.residual.manifest.clone()}, u.key
	if v := u.current.Load(); v != nil && v.entry.Machine != nil {
		info.Engine, info.Target, info.CodeHash, info.CodeSize = Native, v.image.Target(), v.image.CodeHash(), v.image.Len()
		if v.key != nil {
			key = *v.key
		}
	}
	if report := u.residual.report; report != nil {
		info.Interprets, info.Specialization = report.Interprets(), report.String()
	}
	key.program = u.programHash()
	info.Identity = key.identity(u.signatures, u.residual.manifest)
	return info
}

// Stats counts the events in the life of a unit. Native calls are not counted, which would double their cost.
type Stats struct {
	Interpreted     uint64 // calls that ran on the interpreter from their start
	Missed          uint64 // those of them that broke an assumption
	Deoptimizations uint64 // safe points that failed
	Compilations    uint64 // versions of native code that were published
	Failures        uint64 // background compilations that failed; [Unit.Wait] gives the error
	Invalidations   uint64
	Fallbacks       uint64 // compilations whose optimized code was not proved safe, and that so kept their checks or left the unit to the interpreter
}

// Stats returns the counts so far.
func (u *Unit) Stats() Stats {
	c := &u.counts
	return Stats{c.interpreted.Load(), c.missed.Load(), c.deoptimized.Load(), c.compiled.Load(), c.failed.Load(), c.invalidated.Load(), c.fellBack.Load()}
}
