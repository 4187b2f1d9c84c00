package jit

// Native code takes its arguments as words. A Go struct of narrow or many fields has to be turned into those by a
// table, which takes longer than all the rest of a short call. So for a short function Bind compiles a packed entry, which
// reads the caller's In and writes its Out itself. It serves for as long as the unit's first native code does.
//
// In and Out lie on the stack, so a packed entry cannot yield. A function with a loop has one only if its parameters hold no
// pointers. It then changes nothing, and a call that comes to a yield, after some microseconds, can start again by the
// ordinary entry. So do all later calls, as packing gains long ones nothing.

import (
	"context"
	"sync"

	"github.com/residua/residua/core"
	"github.com/residua/residua/x64native/internal/machine"
	"github.com/residua/residua/x64native/internal/rewrite"
	"github.com/residua/residua/x64native/internal/runner"
)

// maxPacked is the most instructions that are compiled again for a packed entry.
const maxPacked = 1000

// packedCodes holds the packed entries of a residual, for all the units that share it.
type packedCodes struct {
	mu      sync.Mutex
	byEntry map[int]*runner.Code
}

// canPack reports whether a packed entry would serve the Go types, and be the same in all but speed.
func (b *binding) canPack() bool {
	u := b.unit
	return u.admission == nil && u.tiers == nil && u.attested == nil && u.rewrite == nil && len(u.guards[u.index].bounds) == 0 &&
		b.in.HasLayout(tupleOf(u.params.values)) && b.out.HasLayout(tupleOf(u.results.values)) && !tupleOf(u.results.values).HasPointers()
}

func tupleOf(values []core.Field) *core.Type {
	types := make([]*core.Type, len(values))
	for i, v := range values {
		types[i] = v.Type
	}
	return core.TupleOf(types...)
}

// pack gives the unit a packed entry, and reports whether it has one. It can do without, so a failure is no error.
func (u *Unit) pack() bool {
	ready := u.ready.Load()
	if u.packed.Load() != nil || ready == nil || !u.maySkipYields(ready) {
		return u.packed.Load() != nil
	}
	code := u.packedCode()
	if code == nil {
		return false
	}
	entry, err := u.linked.Native(code, 0)
	// It is compiled apart from the ordinary entry, and so may poll where that does not.
	if err != nil || !entry.Machine.IsLeaf() || !u.maySkipYields(entry.Machine) {
		return false
	}
	if u.perfMap != nil && code.WritePerfMap(u.perfMap) != nil {
		return false
	}
	return u.installPacked(ready, entry.Machine)
}

// maySkipYields reports whether a run never yields, or may be abandoned when it does.
func (u *Unit) maySkipYields(e *machine.Entry) bool {
	return e.NeverStops() || e.OnlyYields() && !tupleOf(u.params.values).HasPointers()
}

func (u *Unit) installPacked(ready, packed *machine.Entry) bool {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.ready.Load() == ready {
		u.packed.Store(packed)
	}
	return u.packed.Load() != nil
}

// packedCode returns validated code, or nil.
func (u *Unit) packedCode() *runner.Code {
	codes := &u.residual.packed
	codes.mu.Lock()
	defer codes.mu.Unlock()
	if _, tried := codes.byEntry[u.index]; !tried {
		if codes.byEntry == nil {
			codes.byEntry = map[int]*runner.Code{}
		}
		codes.byEntry[u.index] = u.compilePacked()
	}
	return codes.byEntry[u.index]
}

func (u *Unit) compilePacked() *runner.Code {
	p, entry := u.residual.checked.Program, u.residual.entries[u.index]
	reached := core.Program{Funcs: reachedFuncs(p, []int{entry})}
	if reached.Size() > maxPacked {
		return nil
	}
	p, entry = rewrite.Pack(p, entry)
	checked, err := core.Check(p)
	if err != nil {
		return nil
	}
	code, err := runner.New(checked, []int{entry}).Compile(runner.Options{Target: u.target, Arena: u.arena})
	if err == nil {
		_, err = code.Validate(context.Background())
	}
	if err != nil {
		return nil
	}
	return code
}
