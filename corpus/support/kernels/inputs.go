package kernels

import "math/rand/v2"

// inputs generates the arguments of one kernel from a fixed seed.
type inputs struct {
	size   Size
	random *rand.Rand
}

func newInputs(size Size) *inputs {
	return &inputs{size, rand.New(rand.NewPCG(1, 2))}
}

// pick returns the value that goes with the requested size.
func (in *inputs) pick(small, bench int) int {
	if in.size == Small {
		return small
	}
	return bench
}

func fill[T any](n int, next func() T) []T {
	list := make([]T, n)
	for i := range list {
		list[i] = next()
	}
	return list
}

// float64 returns a value between -1 and 1.
func (in *inputs) float64() float64 { return 2*in.random.Float64() - 1 }

func (in *inputs) int32() int32 { return int32(in.random.Uint32()) }

func (in *inputs) float64s(n int) []float64 { return fill(n, in.float64) }

func (in *inputs) float32s(n int) []float32 {
	return fill(n, func() float32 { return float32(in.float64()) })
}

func (in *inputs) bytes(n int) []byte {
	return fill(n, func() byte { return byte(in.random.Uint32()) })
}

func (in *inputs) text(n int, alphabet string) []byte {
	return fill(n, func() byte { return alphabet[in.random.IntN(len(alphabet))] })
}

func (in *inputs) body() Body {
	v := in.float64s(7)
	return Body{X: 8 * v[0], Y: 8 * v[1], Z: 8 * v[2], VX: v[3], VY: v[4], VZ: v[5], Mass: 2 + v[6]}
}
