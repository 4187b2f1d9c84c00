package guest

import (
	"errors"
	"testing"
)

func TestNormalize(t *testing.T) {
	if got := Normalize("\ufeffa\r\nb\rc\n"); got != "a\nb\nc\n" {
		t.Errorf("got %q", got)
	}
}

func TestCatch(t *testing.T) {
	kind := errors.New("fault")
	if err := Catch(kind, func() {}); err != nil {
		t.Errorf("without a panic: %v", err)
	}
	if err := Catch(kind, func() { panic("why") }); !errors.Is(err, kind) || err.Error() != "fault: why" {
		t.Errorf("with a panic: %v", err)
	}
}
