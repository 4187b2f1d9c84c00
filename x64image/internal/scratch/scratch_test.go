package scratch

import (
	"slices"
	"testing"
)

func TestZeroed(t *testing.T) {
	old := []int{1, 2, 3}
	if reused := Zeroed(old[:1], 2); !slices.Equal(reused, []int{0, 0}) || &reused[0] != &old[0] {
		t.Errorf("got %v, or a new array", reused)
	}
	if grown := Zeroed(old, 4); !slices.Equal(grown, make([]int, 4)) {
		t.Errorf("got %v", grown)
	}
}
