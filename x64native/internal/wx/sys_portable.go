//go:build !linux || !amd64 || residua_portable

package wx

// Supported is whether this build can run native code.
const Supported = false

func allocate(int) ([]byte, error) { return nil, ErrUnsupported }

func protect([]byte) error { return ErrUnsupported }

// Stack maps memory that is never executable, and whose pages cost nothing until they are used.
func Stack(int) ([]byte, error) { return nil, ErrUnsupported }

// Discard gives back the pages of part of a stack, which then reads as zero.
func Discard([]byte) error { return ErrUnsupported }

// Free unmaps memory.
func Free([]byte) error { return ErrUnsupported }

func maxMappings() int { return 0 }
