package wx_test

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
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
		if fmt.Sscanf(line, "%x-%x %s", &from, &to, &mode); from <= address && address < to {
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

func TestBudget(t *testing.T) {
	budget, failure := &wx.Budget{Limit: 1}, errors.New("no memory")
	own := func(owner *[64]byte, err error) error {
		return wx.Own(budget, owner, func() (func() error, error) { return func() error { return nil }, err })
	}
	first := new([64]byte)
	got := []error{own(first, failure), own(first, nil), own(new([64]byte), nil)}
	runtime.KeepAlive(first)
	if got = append(got, own(new([64]byte), nil)); !slices.Equal(got, []error{failure, nil, wx.ErrBudget, nil}) {
		t.Errorf("got %v", got)
	}
}
