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
