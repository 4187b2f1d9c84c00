//go:build !linux

package contain

import (
	"errors"
	"testing"
)

func TestUnsupported(t *testing.T) {
	if _, err := Run(t.Context(), Command{Path: "worker"}); !errors.Is(err, ErrUnsupported) {
		t.Errorf("got %v, want %v", err, ErrUnsupported)
	}
}
