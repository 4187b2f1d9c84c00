package core

import (
	"errors"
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

// parseScalar reads a literal as the canonical bits of a scalar kind.
func parseScalar(k op.Kind, text string) (bits uint64, ok bool) {
	var err error
	switch payload, isNaN := strings.CutPrefix(text, "nan."); {
	case k == op.Bool && text == "true":
		return 1, true
	case k == op.Bool:
		return 0, text == "false"
	case k.IsSigned():
		n, err := strconv.ParseInt(text, 0, int(k.Bits()))
		return uint64(n), err == nil
	case k.IsInt():
		bits, err = strconv.ParseUint(text, 0, int(k.Bits()))
		return bits, err == nil
	case !k.IsFloat():
		return 0, false
	case text == "nan":
		return quietNaN(k), true
	case isNaN:
		bits, err = strconv.ParseUint(payload, 16, int(k.Bits()))
		return bits, err == nil && math.IsNaN(k.Float(bits))
	}
	x, err := strconv.ParseFloat(text, int(k.Bits()))
	return k.FloatBits(x), err == nil
}

// isLiteralWord reports whether a word is a scalar literal, and so cannot name a value.
func isLiteralWord(word string) bool {
	return word == "true" || word == "false" || word == "inf" || word == "nan" || strings.HasPrefix(word, "nan.")
}

// literalType returns the type of a scalar literal where nothing else settles it.
func literalType(text string) *Type {
	if text == "true" || text == "false" {
		return Bool
	}
	if _, err := strconv.ParseInt(text, 0, 64); !errors.Is(err, strconv.ErrSyntax) {
		return Int
	}
	return F64
}
