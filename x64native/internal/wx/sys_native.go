//go:build linux && amd64 && !residua_portable

package wx

import (
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Supported is whether this build can run native code.
const Supported = true

const private = unix.MAP_PRIVATE | unix.MAP_ANONYMOUS

func allocate(size int) ([]byte, error) {
	return unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, private|unix.MAP_POPULATE)
}

func protect(memory []byte) error { return unix.Mprotect(memory, unix.PROT_READ|unix.PROT_EXEC) }

// Stack maps memory that is never executable, and whose pages cost nothing until they are used.
func Stack(size int) ([]byte, error) {
	return unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, private|unix.MAP_NORESERVE|unix.MAP_STACK)
}

// Discard gives back the pages of part of a stack, which then reads as zero.
func Discard(memory []byte) error { return unix.Madvise(memory, unix.MADV_DONTNEED) }

// Free unmaps memory.
func Free(memory []byte) error { return unix.Munmap(memory) }

// maxMappings returns the number of mappings that the kernel allows a process.
func maxMappings() int {
	text, _ := os.ReadFile("/proc/sys/vm/max_map_count")
	if n, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
		return n
	}
	return 65530 // the kernel's default
}
