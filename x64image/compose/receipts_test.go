package compose

import (
	"errors"
	"slices"
	"testing"

	"github.com/residua/residua/x64target/capsule"
)

// The other limits keep a composed image below this one, so the receipts are made up: each of these takes 19 bytes.
func TestReceiptsAreLimited(t *testing.T) {
	far := capsule.Relocation{Link: 255, Width: 255, At: 1 << 30, Owner: 1 << 30, Target: 1 << 30}
	m := &capsule.Image{Relocations: slices.Repeat([]capsule.Relocation{far}, capsule.MaxRecordBytes/19+1)}
	if err := sealReceipts(m); !errors.Is(err, ErrLimit) {
		t.Errorf("got %v", err)
	}
}
