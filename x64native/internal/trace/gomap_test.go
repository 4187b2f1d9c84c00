package trace

import (
	"math/rand/v2"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"unsafe"
)

func requireMaps(t *testing.T) {
	if !strings.HasPrefix(runtime.Version(), "go1.26") || unsafe.Sizeof(0) != 8 {
		t.Skip("maps may be laid out otherwise")
	}
	if !knowsMaps() {
		t.Fatal("the layout of maps is not recognized")
	}
}

func TestOnlySmallMapsHaveSlots(t *testing.T) {
	requireMaps(t)
	var m map[int]int
	for n := range 2 * groupSlots {
		if got, want := SlotsOf(*(*unsafe.Pointer)(unsafe.Pointer(&m))) != nil, 0 < n && n <= groupSlots; got != want {
			t.Errorf("a map of %d entries has slots: %v", n, got)
		}
		if m == nil {
			m = map[int]int{}
		}
		m[n] = n
	}
}

// The map grows to several tables, and its deletions leave tombstones.
func TestElementOfAgreesWithTheMap(t *testing.T) {
	requireMaps(t)
	r := rand.New(rand.NewPCG(1, 2))
	m := map[string][3]int{}
	for i := range 30_000 {
		key := func() string { return strconv.Itoa(r.IntN(4+i/4)) + strings.Repeat("x", 150*r.IntN(2)) }
		m[key()] = [3]int{i}
		delete(m, key())
		sought := key()
		want, present := m[sought]
		got := (*[3]int)(ElementOf(*(*unsafe.Pointer)(unsafe.Pointer(&m)), sought, int(unsafe.Sizeof(sought)+unsafe.Sizeof(want))))
		if (got != nil) != present || present && *got != want {
			t.Fatalf("among %d keys, %q has %v and not %v", len(m), sought, got, want)
		}
	}
}
