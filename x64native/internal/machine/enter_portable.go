//go:build !linux || !amd64 || residua_portable

package machine

import (
	"context"
	"unsafe"

	"github.com/residua/residua/x64native/internal/wx"
)

// Nothing is ever mapped on this platform, so nothing reaches these.

var _ = [...]any{serve, trapped, failed, cancelled}

func enterInline(*Entry, *State, unsafe.Pointer, unsafe.Pointer) { panic(wx.ErrUnsupported) }

func enterPooled(*Entry, *State, unsafe.Pointer, unsafe.Pointer, *roots, unsafe.Pointer) {
	panic(wx.ErrUnsupported)
}

func goroutine() uintptr { panic(wx.ErrUnsupported) }

func leaf(*Entry, unsafe.Pointer, context.Context) (_, _ uint64, _ error) { panic(wx.ErrUnsupported) }

func packed(*Entry, unsafe.Pointer, unsafe.Pointer) error { panic(wx.ErrUnsupported) }

func probe(uintptr, uintptr, *[5]uint64, int, *uint64, uint32, *Outcome) { panic(wx.ErrUnsupported) }

func routines() (_, _, _, _ uintptr) { return }

func catchFaults() {}

func faulted(unsafe.Pointer) { panic(wx.ErrUnsupported) }

func callInRegisters(unsafe.Pointer, *registers) { panic(wx.ErrUnsupported) }
