//go:build !linux || !amd64 || residua_portable

package wx

import (
	"math"
	"unsafe"
)

// Supported is whether this build can run native code.
const Supported = false

func codeAddress(uintptr, int) uintptr { return 0 }

func allocate(uintptr, int) ([]byte, error) { return nil, ErrUnsupported }

func protect([]byte) error { return ErrUnsupported }

func moveOver(_, _ []byte) error { return ErrUnsupported }

// Reserve maps memory that is never executable, and whose pages cost nothing until they are used.
func Reserve(int) ([]byte, error) { return nil, ErrUnsupported }

func reserveAt(unsafe.Pointer, int) error { return ErrUnsupported }

func reserveInSlot(_, _ int) unsafe.Pointer { return nil }

func discard([]byte) error { return ErrUnsupported }

// Free unmaps memory.
func Free([]byte) error { return ErrUnsupported }

func maxMappings() int { return 0 }

func maxAddressSpace() uint64 { return math.MaxUint64 }
