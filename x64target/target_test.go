package x64target_test

import (
	"fmt"
	"testing"

	"github.com/residua/residua/x64target"
)

func Example() {
	for _, t := range x64target.Targets() {
		fmt.Println(t, t.Features().VectorBytes)
	}
	// Output:
	// baseline 16
	// avx2 32
	// avx512 64
}

func TestText(t *testing.T) {
	for _, want := range x64target.Targets() {
		text, _ := want.MarshalText()
		var got x64target.Target
		if err := got.UnmarshalText(text); err != nil || got != want {
			t.Errorf("%s was read as %v, %v", text, got, err)
		}
	}
	bad := x64target.AVX512 + 1
	if bad.Valid() || bad.UnmarshalText([]byte(bad.String())) == nil {
		t.Errorf("%v passes for a target", bad)
	}
}
