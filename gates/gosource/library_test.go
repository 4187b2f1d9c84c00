//go:build amd64 || arm64

package gosource

import (
	"bytes"
	"encoding/binary"
	"flag"
	"fmt"
	"math"
	"math/bits"
	"path"
	"reflect"
	"sort"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/residua/residua/core/gosrc"
)

var rounds = flag.Int("rounds", 200, "how many calls to compare for each built-in function and program")

// The built-in functions that take any plain values. The others are in testdata/programs/library.go.
var builtIn = []any{
	math.Abs, math.Acos, math.Acosh, math.Asin, math.Asinh, math.Atan, math.Atan2, math.Atanh, math.Cbrt, math.Ceil, math.Copysign,
	math.Cos, math.Cosh, math.Dim, math.Erf, math.Erfc, math.Erfcinv, math.Erfinv, math.Exp, math.Exp2, math.Expm1, math.FMA,
	math.Float32bits, math.Float32frombits, math.Float64bits, math.Float64frombits, math.Floor, math.Frexp, math.Gamma, math.Hypot,
	math.Ilogb, math.Inf, math.IsInf, math.IsNaN, math.J0, math.J1, math.Ldexp, math.Lgamma, math.Log, math.Log10, math.Log1p,
	math.Log2, math.Logb, math.Max, math.Min, math.Mod, math.Modf, math.NaN, math.Nextafter, math.Pow, math.Pow10, math.Remainder,
	math.Round, math.RoundToEven, math.Signbit, math.Sin, math.Sincos, math.Sinh, math.Sqrt, math.Tan, math.Tanh, math.Trunc,
	math.Y0, math.Y1,
	bits.Div, bits.Div32, bits.Div64, bits.LeadingZeros, bits.LeadingZeros16, bits.LeadingZeros32, bits.LeadingZeros64,
	bits.LeadingZeros8, bits.Len, bits.Len16, bits.Len32, bits.Len64, bits.Len8, bits.Mul, bits.Mul32, bits.Mul64, bits.OnesCount,
	bits.OnesCount16, bits.OnesCount32, bits.OnesCount64, bits.OnesCount8, bits.Rem, bits.Rem32, bits.Rem64, bits.Reverse,
	bits.Reverse16, bits.Reverse32, bits.Reverse64, bits.Reverse8, bits.ReverseBytes, bits.ReverseBytes16, bits.ReverseBytes32,
	bits.ReverseBytes64, bits.RotateLeft, bits.RotateLeft16, bits.RotateLeft32, bits.RotateLeft64, bits.RotateLeft8,
	bits.TrailingZeros, bits.TrailingZeros16, bits.TrailingZeros32, bits.TrailingZeros64, bits.TrailingZeros8,
	binary.PutUvarint, binary.PutVarint, binary.Uvarint, binary.Varint,
	strings.Compare, strings.Contains, strings.ContainsAny, strings.ContainsRune, strings.Count, strings.Cut, strings.CutPrefix,
	strings.CutSuffix, strings.EqualFold, strings.HasPrefix, strings.HasSuffix, strings.Index, strings.IndexAny, strings.IndexByte,
	strings.IndexRune, strings.LastIndex, strings.LastIndexAny, strings.LastIndexByte, strings.Trim, strings.TrimLeft,
	strings.TrimPrefix, strings.TrimRight, strings.TrimSpace, strings.TrimSuffix,
	bytes.Compare, bytes.Contains, bytes.ContainsAny, bytes.ContainsRune, bytes.Count, bytes.Cut, bytes.CutPrefix, bytes.CutSuffix,
	bytes.Equal, bytes.EqualFold, bytes.HasPrefix, bytes.HasSuffix, bytes.Index, bytes.IndexAny, bytes.IndexByte, bytes.IndexRune,
	bytes.LastIndex, bytes.LastIndexAny, bytes.LastIndexByte, bytes.Trim, bytes.TrimLeft, bytes.TrimPrefix, bytes.TrimRight,
	bytes.TrimSpace, bytes.TrimSuffix,
	unicode.IsControl, unicode.IsDigit, unicode.IsGraphic, unicode.IsLetter, unicode.IsLower, unicode.IsMark, unicode.IsNumber,
	unicode.IsPrint, unicode.IsPunct, unicode.IsSpace, unicode.IsSymbol, unicode.IsTitle, unicode.IsUpper, unicode.SimpleFold,
	unicode.ToLower, unicode.ToTitle, unicode.ToUpper,
	utf8.DecodeLastRune, utf8.DecodeLastRuneInString, utf8.DecodeRune, utf8.DecodeRuneInString, utf8.EncodeRune, utf8.FullRune,
	utf8.FullRuneInString, utf8.RuneCount, utf8.RuneCountInString, utf8.RuneLen, utf8.RuneStart, utf8.Valid, utf8.ValidRune,
	utf8.ValidString,
	sort.SearchFloat64s, sort.SearchInts, sort.SearchStrings,
}

func TestBuiltInPackagesAgreeWithGos(t *testing.T) {
	needAMD64(t)
	for _, fn := range builtIn {
		importPath, name := nameOf(fn)
		name = path.Base(importPath) + "." + name
		t.Run(name, func(t *testing.T) {
			var params, args, results []string
			for in := range reflect.TypeOf(fn).Ins() {
				args = append(args, fmt.Sprint("a", len(args)))
				params = append(params, args[len(params)]+" "+in.String())
			}
			for out := range reflect.TypeOf(fn).Outs() {
				results = append(results, out.String())
			}
			src := fmt.Sprintf("package p; import %q; func F(%s) (%s) { return %s(%s) }",
				importPath, strings.Join(params, ","), strings.Join(results, ","), name, strings.Join(args, ","))
			prog, err := gosrc.Compile("f.go", []byte(src), "F")
			if err != nil {
				t.Fatal(err)
			}
			agree(t, prog, "F", reflect.ValueOf(fn), *rounds)
		})
	}
}
