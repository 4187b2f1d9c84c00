//go:build amd64 || arm64

package subject

import (
	"errors"
	"slices"
	"testing"
)

func TestSpecLimitsTheTextOfStaticArguments(t *testing.T) {
	statics := []Static{{"a", "[1,2]"}, {"b", "[3]"}}
	s, err := Load(Spec{[]File{{"p.go", "package p; func F(a, b []int) int { return a[0] + b[0] }"}}, "F", statics})
	if err != nil {
		t.Fatal(err)
	}
	if spec, err := s.Spec(8); err != nil || !slices.Equal(spec.Static, statics) {
		t.Errorf("got %v, %v", spec.Static, err)
	}
	_, err = s.Spec(7)
	if refusal, ok := errors.AsType[*InputError](err); !ok || refusal.What != "static b" {
		t.Errorf("got %v", err)
	}
}
