//go:build linux && amd64 && !residua_portable

package wx

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Supported is whether this build can run native code.
const Supported = true

// Code and stacks ask for addresses between 65 and 85 TiB. Go starts its heap below 64 TiB, and
// the kernel puts programs, and any mapping that names no address, above 85 TiB.
const (
	tebibyte = 1 << 40

	// CodeZone is the address of the code of every arena, shifted right by CodeZoneShift.
	CodeZone, CodeZoneShift = 65, 40

	smallSlot, smallSlotsStart, smallSlotsEnd = 256 << 20, 66 * tebibyte, 82 * tebibyte
	largeSlot, largeSlotsStart, largeSlotsEnd = 8 << 30, smallSlotsEnd, 85 * tebibyte

	slotAttempts = 16
)

const stackFlags = unix.MAP_NORESERVE | unix.MAP_STACK

func mapWritable(at unsafe.Pointer, size, flags int) ([]byte, error) {
	start, err := unix.MmapPtr(-1, 0, at, uintptr(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS|flags)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(start), size), nil
}

// codeAddress returns next if a chunk fits there, and else a random address in the first half of the code's zone.
func codeAddress(next uintptr, size int) uintptr {
	if (next+uintptr(size))>>CodeZoneShift == CodeZone {
		return next
	}
	return CodeZone<<CodeZoneShift + rand.N[uintptr](tebibyte/2)&^(pageSize-1)
}

// allocate maps memory for code. The kernel takes the hint unless it is 0, or the address is in use.
func allocate(hint uintptr, size int) ([]byte, error) {
	return mapWritable(unsafe.Add(nil, hint), size, unix.MAP_POPULATE)
}

func protect(memory []byte) error {
	return markDenial(unix.Mprotect(memory, unix.PROT_READ|unix.PROT_EXEC))
}

// moveOver replaces the pages of one mapping with those of another of the same size, which it unmaps.
func moveOver(to, from []byte) error {
	size := uintptr(len(to))
	_, err := unix.MremapPtr(unsafe.Pointer(&from[0]), size, unsafe.Pointer(&to[0]), size, unix.MREMAP_MAYMOVE|unix.MREMAP_FIXED)
	return markDenial(err)
}

// markDenial adds ErrDenied to the error of a call that a policy forbids. PR_SET_MDWE and SELinux give
// EACCES, and a seccomp filter whatever its author chose. With good arguments, only a shortage is anything else.
func markDenial(err error) error {
	if err == nil || err == unix.ENOMEM || err == unix.EAGAIN {
		return err
	}
	return fmt.Errorf("%w: %w", ErrDenied, err)
}

// Reserve maps memory that is never executable, and whose pages cost nothing until they are used.
func Reserve(size int) ([]byte, error) { return mapWritable(nil, size, stackFlags) }

// reserveAt is Reserve at an address that must be free.
func reserveAt(at unsafe.Pointer, size int) error {
	memory, err := mapWritable(at, size, stackFlags|unix.MAP_FIXED_NOREPLACE)
	if err == nil && unsafe.Pointer(&memory[0]) != at { // A kernel before 4.17 takes the address as a hint.
		_ = Free(memory)
		return unix.EEXIST
	}
	return err
}

// reserveInSlot maps the top of a free slot of at least most bytes, and returns the slot's end, or nil.
// The top of a slot in use is always mapped, so the kernel is the only record of which are free.
func reserveInSlot(size, most int) unsafe.Pointer {
	slot, start, end := smallSlot, smallSlotsStart, smallSlotsEnd
	if most > smallSlot {
		slot, start, end = largeSlot, largeSlotsStart, largeSlotsEnd
	}
	for attempt := 0; attempt < slotAttempts && most <= slot; attempt++ {
		top := unsafe.Add(nil, end-slot*rand.N((end-start)/slot))
		if reserveAt(unsafe.Add(top, -size), size) == nil {
			return top
		}
	}
	return nil
}

// discard gives back pages, which then read as zero.
func discard(memory []byte) error { return unix.Madvise(memory, unix.MADV_DONTNEED) }

// Free unmaps memory.
func Free(memory []byte) error {
	return unix.MunmapPtr(unsafe.Pointer(&memory[0]), uintptr(len(memory)))
}

// maxMappings returns the number of mappings that the kernel allows a process.
func maxMappings() int {
	text, _ := os.ReadFile("/proc/sys/vm/max_map_count")
	if n, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
		return n
	}
	return 65530 // the kernel's default
}

// maxAddressSpace returns the bytes that the process may map.
func maxAddressSpace() uint64 {
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_AS, &limit) != nil {
		return math.MaxUint64
	}
	return limit.Cur
}
