package wx_test

import (
	"errors"
	"fmt"
	"math/bits"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/x64image"
	"github.com/residua/residua/x64native/internal/wx"
	"github.com/residua/residua/x64native/pipeline"
)

func image(t *testing.T) *x64image.Verified {
	p, err := core.Parse("f.core", []byte("core 1\nfunc f(x int) -> int {\n\treturn x\n}"))
	if err != nil {
		t.Fatal(err)
	}
	checked, _ := core.Check(p)
	_, verified, err := pipeline.Compile(checked, []int{0}, pipeline.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if !wx.Supported {
		if _, err := wx.Map(verified, nil); !errors.Is(err, wx.ErrUnsupported) {
			t.Fatalf("mapping gave %v", err)
		}
		t.Skip("no native code on this platform")
	}
	return verified
}

// protection returns what the kernel says of an address.
func protection(t *testing.T, address uintptr) string {
	maps, err := os.ReadFile("/proc/self/maps")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(maps)) {
		var from, to uintptr
		var mode string
		fmt.Sscanf(line, "%x-%x %s", &from, &to, &mode)
		if from <= address && address < to {
			return mode
		}
	}
	return "none"
}

func TestStates(t *testing.T) {
	verified := image(t)
	var modes []string
	m, err := wx.Map(verified, func(_ wx.Step, memory []byte) error {
		modes = append(modes, protection(t, uintptr(unsafe.Pointer(unsafe.SliceData(memory)))))
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	address := m.Address()
	if err := m.Unmap(); err != nil || m.Address() != 0 || protection(t, address) == "r-xp" {
		t.Errorf("unmapping gave %v, and left %s", err, protection(t, address))
	}
	if !slices.Equal(modes, []string{"none", "rw-p", "rw-p", "r-xp", "r-xp"}) ||
		!slices.Equal(m.Trace, []wx.State{wx.Unmapped, wx.ReadWrite, wx.ReadExecute, wx.Unmapped}) {
		t.Errorf("the kernel saw %v, and the trace is %v", modes, m.Trace)
	}
	if m.Copied != verified.CodeHash() || m.Protected != verified.CodeHash() || !errors.Is(m.Unmap(), wx.ErrUnmapped) {
		t.Errorf("the mapping is %+v", m)
	}
	if _, err := wx.Map(new(x64image.Verified), nil); !errors.Is(err, wx.ErrUnverified) {
		t.Errorf("mapping an unverified image gave %v", err)
	}
}

func TestChangedBytesAreCaught(t *testing.T) {
	for changed, caught := range map[wx.Step]wx.Step{wx.HashCopy: wx.HashCopy, wx.Protect: wx.HashProtected} {
		var address uintptr
		_, err := wx.Map(image(t), func(step wx.Step, memory []byte) error {
			if step == changed {
				memory[len(memory)-1] ^= 1
				address = uintptr(unsafe.Pointer(&memory[0]))
			}
			return nil
		})
		if e, _ := errors.AsType[*wx.Error](err); !errors.Is(err, wx.ErrHash) || e.Step != caught || protection(t, address) == "r-xp" {
			t.Errorf("a change before %v gave %v, and left %s", changed, err, protection(t, address))
		}
	}
}

func TestArenaPacksAndReleases(t *testing.T) {
	verified, arena := image(t), &wx.Arena{Limit: 3}
	var codes []*wx.Code
	code, err := arena.Add(verified)
	for ; err == nil; code, err = arena.Add(verified) {
		codes = append(codes, code)
	}
	// The chunks have 1, 4 and 32 pages, and an image takes 64 bytes.
	if len(codes) != 37*64 || err != wx.ErrBudget || protection(t, codes[0].Address()) != "r-xp" {
		t.Fatalf("the arena took %d images, and then gave %v", len(codes), err)
	}
	for i := 0; i < len(codes); i += 2 {
		codes[i] = nil
	}
	for i := 0; i < len(codes); i += 2 {
		codes[i], err = arena.Add(verified)
		if err != nil {
			t.Fatalf("gap %d was not used again: %v", i/2, err)
		}
	}
	seen := map[uintptr]bool{}
	for _, c := range codes {
		mapped := unsafe.Slice((*byte)(unsafe.Add(nil, c.Address())), verified.Len())
		if seen[c.Address()] || !slices.Equal(mapped, verified.Code()) {
			t.Fatalf("%#x is shared, or holds %x", c.Address(), mapped)
		}
		seen[c.Address()] = true
	}
	runtime.KeepAlive(codes)
	for i := 0; i < 500 && arena.Chunks() > 0; i++ {
		runtime.GC()
		time.Sleep(10 * time.Millisecond)
	}
	if n := arena.Chunks(); n > 0 {
		t.Errorf("%d chunks are left", n)
	}
}

func TestArenaPacksOnlyWithManyChunks(t *testing.T) {
	const unpacked = 10
	verified, arena := image(t), &wx.Arena{Limit: 16 * unpacked}
	var codes []*wx.Code
	for i := range 2 * unpacked {
		c, err := arena.Add(verified)
		if err != nil {
			t.Fatal(err)
		}
		codes = append(codes, c)
		if got, want := arena.Chunks(), min(i+1, unpacked); got != want {
			t.Fatalf("%d images are in %d chunks, not %d", i+1, got, want)
		}
	}
	for _, c := range codes {
		mapped := unsafe.Slice((*byte)(unsafe.Add(nil, c.Address())), verified.Len())
		if mode := protection(t, c.Address()); mode != "r-xp" || !slices.Equal(mapped, verified.Code()) {
			t.Errorf("%#x is %s, and holds %x", c.Address(), mode, mapped)
		}
	}
	runtime.KeepAlive(codes)
}

func TestStacksKeepToTheirLimit(t *testing.T) {
	image(t)
	stacks := &wx.Stacks{Limit: 1}
	first, err := stacks.New(4096, 1<<20)
	if err != nil {
		t.Fatal(err)
	}
	bottom := uintptr(first.Top()) - 1<<20
	modes := []string{protection(t, bottom)}
	err = first.Grow(1 << 20)
	modes = append(modes, protection(t, bottom))
	first.Shrink(8192)
	modes = append(modes, protection(t, bottom))
	if err != nil || !slices.Equal(modes, []string{"none", "rw-p", "none"}) {
		t.Errorf("growing gave %v, and the kernel saw %v", err, modes)
	}
	if _, err := stacks.New(4096, 4096); err != wx.ErrBudget {
		t.Errorf("a second stack gave %v", err)
	}
	runtime.KeepAlive(first)
	if _, err := stacks.New(4096, 1<<(bits.UintSize/2+2)); err != nil { // No slot is so large.
		t.Errorf("once the first was dropped, a stack gave %v", err)
	}
}
