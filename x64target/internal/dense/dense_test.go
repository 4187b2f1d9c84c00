package dense

import (
	"slices"
	"testing"
)

func TestZeroed(t *testing.T) {
	old := []int{1, 2, 3}
	if got := Zeroed(old[:1], 2); !slices.Equal(got, []int{0, 0}) || &got[0] != &old[0] {
		t.Errorf("a slice that fits became %v", got)
	}
	if got := Zeroed(old, 4); !slices.Equal(got, []int{0, 0, 0, 0}) {
		t.Errorf("a slice that grew became %v", got)
	}
}

func TestReserve(t *testing.T) {
	old := make([]int, 1000, 1001)
	s := old
	Reserve(&s, 1)
	if &s[0] != &old[0] {
		t.Error("a slice with room was moved")
	}
	Reserve(&s, 2)
	if !slices.Equal(s, old) || cap(s) < 2*len(old) {
		t.Errorf("a full slice has %d elements of %d", len(s), cap(s))
	}
	Empty(&s, 5000)
	if len(s) != 0 || cap(s) < 5000 {
		t.Errorf("an emptied slice has %d elements of %d", len(s), cap(s))
	}
}
