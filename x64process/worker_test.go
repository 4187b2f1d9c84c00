package x64process

import (
	"errors"
	"testing"

	"github.com/residua/residua/x64native/failure"
	"github.com/residua/residua/x64process/contain"
)

func TestHostWithoutContainmentIsUnsupported(t *testing.T) {
	if err := asFailure(&contain.Error{Kind: contain.ErrUnsupported}); !errors.Is(err, failure.UnsupportedHost) {
		t.Errorf("got %v", err)
	}
}
