package programs

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"math/cmplx"
	"slices"
	"strings"
	"unicode"
)

func (Case) Constants() [17]float64 {
	return [...]float64{
		math.E, math.Pi, math.Phi, math.Sqrt2, math.SqrtE, math.SqrtPi, math.SqrtPhi, math.Ln2, math.Log2E, math.Ln10, math.Log10E,
		math.MaxFloat32, math.SmallestNonzeroFloat32, math.MaxFloat64, math.SmallestNonzeroFloat64, math.MaxUint - math.MinInt, math.Pi - 3.141592653589793,
	}
}

func (Case) Bessel(n int8, x float64) (float64, float64) {
	return math.Jn(int(n), x), math.Yn(int(n), x)
}

func (Case) Carries(x, y uint64, c uint8) (r [8]uint64) {
	carry := uint64(c & 1)
	r[0], r[1] = bits.Add64(x, y, carry)
	r[2], r[3] = bits.Sub64(x, y, carry)
	a, b := bits.Add32(uint32(x), uint32(y), uint32(carry))
	p, q := bits.Sub32(uint32(x), uint32(y), uint32(carry))
	s, t := bits.Add(uint(x), uint(y), uint(carry))
	u, v := bits.Sub(uint(x), uint(y), uint(carry))
	r[4], r[5], r[6], r[7] = uint64(a)<<1|uint64(b), uint64(p)<<1|uint64(q), uint64(s^t), uint64(u^v)
	return r
}

func (Case) Endian(b []byte, v uint64) uint64 {
	little, big := binary.LittleEndian, binary.BigEndian
	v += uint64(little.Uint16(b)) + uint64(big.Uint16(b))
	little.PutUint16(b, uint16(v))
	big.PutUint16(b[1:], uint16(v))
	v += uint64(little.Uint32(b)) + uint64(big.Uint32(b))
	little.PutUint32(b[1:], uint32(v))
	big.PutUint32(b[2:], uint32(v))
	v += binary.NativeEndian.Uint64(b) + big.Uint64(b)
	little.PutUint64(b, v)
	big.PutUint64(b[3:], v)
	return v
}

func (Case) Predicates(s string, b []byte, r rune) ([6]int, string, []byte, []byte, bool) {
	above := func(c rune) bool { return c > r&0x3ff }
	return [...]int{
			strings.IndexFunc(s, above), strings.LastIndexFunc(s, unicode.IsUpper), bytes.IndexFunc(b, above), bytes.LastIndexFunc(b, above),
			strings.Index(string(b), s), bytes.Index(b, []byte("ab")),
		},
		strings.TrimFunc(s, above), bytes.TrimFunc(b, above), bytes.TrimRightFunc(b, above), strings.ContainsFunc(s, above) != bytes.ContainsFunc(b, above)
}

func (Case) StringsAsBytes(s string, b []byte) (bool, bool, bool, int, int) {
	return bytes.Equal(b, []byte(s)), bytes.Equal([]byte(s), nil), bytes.HasPrefix([]byte(s), []byte("a")), bytes.Index(b, []byte(s)), bytes.IndexByte([]byte(s), 'a')
}

func (Case) LongSearch(a, b, c, needle string) (int, int, int) {
	var buffer [128]byte
	n := copy(buffer[:], a)
	n += copy(buffer[n:], b)
	n += copy(buffer[n:], c)
	return strings.Index(string(buffer[:n]), needle), strings.Index(string(buffer[:n]), c), bytes.IndexByte(buffer[:n], '7')
}

func (Case) Slices(a, b []float64, words []string, x float64) ([10]int, [7]bool, [4]float64) {
	i, found := slices.BinarySearch(a, x)
	j, there := slices.BinarySearchFunc(words, "b", strings.Compare)
	slices.Reverse(b)
	negative := func(f float64) bool { return f < 0 }
	return [...]int{
			i, j, slices.Index(a, x), slices.IndexFunc(a, negative), slices.Compare(a, b), slices.Compare(a, a),
			cmp.Compare(x, 1), cmp.Or(0, i, 7), cap(slices.Clip(a[:len(a)/2])), slices.Index(words, "a"),
		},
		[...]bool{found, there, slices.Contains(words, ""), slices.ContainsFunc(b, negative), slices.Equal(a, a), slices.IsSorted(a), cmp.Less(x, 0)},
		[...]float64{slices.Min(a), slices.Max(b), slices.MinFunc(a, cmp.Compare), slices.MaxFunc(a, cmp.Compare)}
}

func (Case) Complex(a, b, c, d float64) [9]float64 {
	z, w := complex(a, b), complex(c, d)
	quotient, product, narrow := z/w, z*cmplx.Conj(w), complex64(z)*complex64(w)
	r, angle := cmplx.Polar(z)
	return [...]float64{
		real(quotient), imag(quotient), real(product), imag(product), float64(real(narrow)), float64(imag(narrow)), r, angle, imag(cmplx.Rect(c, d)),
	}
}
