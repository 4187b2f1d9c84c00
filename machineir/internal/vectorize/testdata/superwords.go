package scans

import "math/bits"

func GroupSums(sums []int64, group []uint8, x, y []int64) {
	for i, g := range group { // it does not access consecutive elements, packs 2
		s, a, b := (*[4]int64)(sums[4*int(g&7):]), x[i], y[i]
		s[0] += a
		s[1] += b
		s[2] += a * b
		s[3]++
	}
}

func WeightedPixels(pixels []uint8, at []uint8, weights []float64) (r, g, b, a float64) {
	for i, k := range at { // it does not access consecutive elements | it does not access consecutive elements, packs 4
		p, w := (*[4]uint8)(pixels[k:]), weights[i]
		r += float64(float64(p[0]) * w)
		g += float64(float64(p[1]) * w)
		b += float64(float64(p[2]) * w)
		a += float64(float64(p[3]) * w)
	}
	return
}

func ClampedPixels(out []uint8, at []uint8, in []int32) {
	for _, k := range at { // it does not access consecutive elements, packs 4
		o, p := (*[4]uint8)(out[k:]), (*[4]int32)(in[k:])
		o[0], o[1], o[2], o[3] = uint8(min(max(p[0]>>2, 0), 255)), uint8(min(max(p[1]>>2, 0), 255)), uint8(min(max(p[2]>>2, 0), 255)), uint8(min(max(p[3]>>2, 0), 255))
	}
}

func Swizzled(out []float32, at []uint8, in []float32) {
	for _, k := range at { // it does not access consecutive elements, packs 4
		o, p := (*[4]float32)(out[k:]), (*[4]float32)(in[k:])
		o[0], o[1], o[2], o[3] = p[2]*0.5, 3*p[1], p[0]*7, p[3]*9
	}
}

func StoresBetweenLoadsOfAnother(out []float64, at []uint8, in []float64) {
	for _, k := range at { // it does not access consecutive elements
		o, p := (*[2]float64)(out[k:]), (*[2]float64)(in[k:])
		o[0] = p[0]*3 + 1
		o[1] = p[1]*3 + 1
	}
}

func StoresThatMayTrap(out []float64, at []uint8, in []float64) {
	for _, k := range at { // it does not access consecutive elements
		p := *(*[2]float64)(in[k:])
		out[int(k)] = p[0]*3 + 1
		out[int(k)+1] = p[1]*3 + 1
	}
}

func SumsInMemory(sums []int64, at []uint8, in []int64) {
	s := (*[2]int64)(sums)
	for _, k := range at { // it does not access consecutive elements
		p := (*[2]int64)(in[k:])
		s[0], s[1] = s[0]+p[0], s[1]+p[1]
	}
}

func LongChain(a, b, c, d uint32, n uint8) uint32 {
	for range n { // its iterations cannot be counted
		a, b, c, d = bits.RotateLeft32(a, 7)^1, bits.RotateLeft32(b, 7)^2, bits.RotateLeft32(c, 7)^3, bits.RotateLeft32(d, 7)^4
		a, b, c, d = bits.RotateLeft32(a, 9)+1, bits.RotateLeft32(b, 9)+2, bits.RotateLeft32(c, 9)+3, bits.RotateLeft32(d, 9)+4
	}
	return a ^ b ^ c ^ d
}
