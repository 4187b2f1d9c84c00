package machine

import (
	"slices"
	"unsafe"

	"github.com/residua/residua/machineir/abi"
	"github.com/residua/residua/x64image"
)

// Stop is a run that has trapped, or that is suspended at an exit.
type Stop struct {
	*State // nil for the trap of a leaf
	entry  *Entry
	ctx    unsafe.Pointer
}

// Words returns the transfer area.
func (at Stop) Words() []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Add(at.ctx, abi.Transfer)), at.entry.transfer)
}

// stackOffset returns the native stack pointer, less the context's address.
func (at Stop) stackOffset() int { return *(*int)(unsafe.Add(at.ctx, linkNative)) }

// frames returns the native stack, which starts with the return address of the
// trap or exit. No register holds anything else of the run.
func (at Stop) frames() []uint64 {
	start, top := at.stackOffset(), at.entry.top
	if at.State != nil && at.block != nil {
		top = at.top
	}
	return unsafe.Slice((*uint64)(unsafe.Add(at.ctx, start)), (top-start)/8)
}

// Site describes the trap or exit.
func (at Stop) Site() x64image.ReturnSite {
	site, _ := at.site(at.frames()[0])
	return site
}

// failedStackCheck reports whether a yield comes from a stack check, and not from a poll.
func (at Stop) failedStackCheck() bool { return at.entry.slack >= 0 && at.Site().Trap >= 0 }

// Sites returns at most limit sites: that of the trap or exit, then those of the calls that led there.
func (at Stop) Sites(limit int) (sites []x64image.ReturnSite) {
	for frames := at.frames(); len(sites) < limit; {
		site, ok := at.site(frames[0])
		if !ok {
			break // at the trampoline
		}
		sites, frames = append(sites, site), frames[1+site.Frame/8:]
	}
	return sites
}

func (at Stop) site(address uint64) (x64image.ReturnSite, bool) {
	return at.entry.code.Image.ReturnSite(int(address - uint64(at.entry.address)))
}

// Detach returns the native stack in a form that may be kept in the heap: a copy if
// it may move, in which case nothing can change it during the exit.
func (at Stop) Detach() []uint64 {
	if at.block == nil {
		return slices.Clone(at.frames())
	}
	return at.frames()
}
