package values

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

// setNumber stores a JSON number, in time linear in its length.
func setNumber(v reflect.Value, text string) *Error {
	var err error
	switch bits := v.Type().Bits(); {
	case v.CanFloat():
		var f float64
		f, err = strconv.ParseFloat(text, bits)
		v.SetFloat(f)
	case v.CanInt():
		var n int64
		n, err = strconv.ParseInt(plainInteger(text), 10, bits)
		v.SetInt(n)
	default:
		var n uint64
		n, err = strconv.ParseUint(plainInteger(text), 10, bits)
		v.SetUint(n)
	}
	if err != nil {
		return &Error{Msg: fmt.Sprintf("%.40s does not fit type %v", text, v.Kind())}
	}
	return nil
}

// maxDigits is the length of the largest uint64.
const maxDigits = 20

// plainInteger rewrites a JSON number without its point and exponent: "-1.50e3" has the digits 15 and
// the scale 2, and becomes "-1500". It returns "" for a fraction, or for too many digits.
func plainInteger(number string) string {
	if len(number) <= maxDigits && number != "-0" && !strings.ContainsAny(number, ".eE") {
		return number
	}
	unsigned := strings.TrimPrefix(number, "-")
	mantissa, exponent, _ := strings.Cut(strings.ToLower(unsigned), "e")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	padded := strings.TrimLeft(whole+fraction, "0")
	digits := strings.TrimRight(padded, "0")
	if digits == "" {
		return "0"
	}
	scale, _ := strconv.ParseInt(exponent, 10, 48) // It is 0 if absent, and saturates if huge.
	scale += int64(len(padded) - len(digits) - len(fraction))
	if scale < 0 || scale+int64(len(digits)) > maxDigits {
		return ""
	}
	return number[:len(number)-len(unsigned)] + digits + strings.Repeat("0", int(scale))
}
