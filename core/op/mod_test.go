package op

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestModHasTheBitsOfGos(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	values := []float64{0, 1, 2, 3, 0.1, 1 << 53, 1e9 + 7, 0x1p-970, 0x1p-971, 0x1.8p-969, 0x1p-1022, 5e-324, math.MaxFloat64, math.Inf(1), math.NaN()}
	for range 60 {
		values = append(values, math.Float64frombits(rng.Uint64()), float64(rng.Int64()>>rng.IntN(63)), 100*rng.Float64())
	}
	for i, x := range values {
		for j, y := range values {
			x, y := math.Copysign(x, float64(j%2*2-1)), math.Copysign(y, float64(i%2*2-1))
			if got, want := mod(x, y), math.Mod(x, y); math.Float64bits(got) != math.Float64bits(want) {
				t.Fatalf("mod(%x, %x) is %x, want %x", x, y, got, want)
			}
		}
	}
}

func BenchmarkMod(b *testing.B) {
	for name, f := range map[string]func(x, y float64) float64{"go": math.Mod, "ours": mod} {
		b.Run(name, func(b *testing.B) {
			for x := 0.0; b.Loop(); x += 7919 {
				f(x, 1009)
			}
		})
	}
}
