// Package x64image checks that an image's bytes compute its Machine IR.
package x64image

import (
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64image/reject"
	"github.com/residua/residua/x64target/capsule"
)

// Verify decodes and validates an executable image.
func Verify(final *machineir.Program, set *capsule.Set, image *capsule.Image) (*Verified, error) {
	return nil, &reject.Error{Reason: reject.Program, Offset: -1, Detail: "the validator accepts nothing yet"}
}
