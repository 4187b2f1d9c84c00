package trace

import (
	"runtime"
	"strings"
	"testing"
	"unsafe"
)

func TestOnlySmallMapsHaveSlots(t *testing.T) {
	if !strings.HasPrefix(runtime.Version(), "go1.26") || unsafe.Sizeof(0) != 8 {
		t.Skip("maps may be laid out otherwise")
	}
	if !knowsMaps() {
		t.Fatal("the layout of maps is not recognized")
	}
	var m map[int]int
	for n := range 2 * smallMapSlots {
		if got, want := SlotsOf(*(*unsafe.Pointer)(unsafe.Pointer(&m))) != nil, 0 < n && n <= smallMapSlots; got != want {
			t.Errorf("a map of %d entries has slots: %v", n, got)
		}
		if m == nil {
			m = map[int]int{}
		}
		m[n] = n
	}
}
