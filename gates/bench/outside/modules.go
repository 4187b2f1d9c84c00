//go:build modules

package outside

// These imports are never built. They keep the modules whose source is read in go.mod.
import (
	_ "github.com/agnivade/levenshtein"
	_ "github.com/cespare/xxhash/v2"
	_ "github.com/holiman/uint256"
	_ "golang.org/x/crypto/blowfish"
	_ "golang.org/x/image/vector"
	_ "gonum.org/v1/gonum/blas/gonum"
)
