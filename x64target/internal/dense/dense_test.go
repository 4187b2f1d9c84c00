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

func TestRoom(t *testing.T) {
	s := make([]int, 1000, 1001)
	if got := Room(s, 1); &got[0] != &s[0] {
		t.Error("a slice with room was moved")
	}
	if got := Room(s, 2); !slices.Equal(got, s) || cap(got) < 2*len(s) {
		t.Errorf("a full slice has %d elements of %d", len(got), cap(got))
	}
}
