package core

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/residua/residua/core/op"
)

// scalarText writes canonical bits as a literal that parseScalar reads back exactly.
func scalarText(k op.Kind, bits uint64) string {
	switch {
	case k == op.Bool:
		return strconv.FormatBool(bits != 0)
	case k.IsSigned():
		return strconv.FormatInt(int64(bits), 10)
	case !k.IsFloat():
		return strconv.FormatUint(bits, 10)
	case bits == quietNaN(k):
		return "nan"
	case math.IsNaN(k.Float(bits)):
		return fmt.Sprintf("nan.%x", bits)
	}
	return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(k.Float(bits), 'g', -1, int(k.Bits())), "+"))
}

func quietNaN(k op.Kind) uint64 {
	if k == op.F32 {
		return 0x7fc00000
	}
	return 0x7ff8000000000000
}
