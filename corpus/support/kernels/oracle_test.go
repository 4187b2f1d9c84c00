package kernels

import (
	"bytes"
	"hash/crc32"
	"hash/fnv"
	"math"
	"math/big"
	"math/cmplx"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// oracles compute by other means, for each entry, its result or else the final
// contents of its first argument.
var oracles = map[string]any{
	"BranchMix": func(x []float64, reps int) float64 {
		return sum(reps*len(x), func(i int) float64 {
			return x[i%len(x)] * math.Copysign(1, 47.5-float64(17*(i+1)%97))
		})
	},
	"Formula": func(out, x, y []float64, a float64) []float64 {
		return tabulate(len(out), func(i int) float64 { return math.FMA(a, x[i], math.Pow(y[i], 2)-1.5) })
	},
	"Filter": func(x, y []float64, t, u float64) int {
		return len(x) - count(len(x), func(i int) bool { return x[i] <= t || y[i] >= u })
	},
	"MatMul":     products,
	"MatBatch":   products,
	"NBody":      orbit,
	"Mandelbrot": escapeTimes,
	"Sieve": func(flags []bool) int {
		return count(len(flags), func(i int) bool { return big.NewInt(int64(i)).ProbablyPrime(0) })
	},
	"Fib":       func(n int) int { return int(math.Round(math.Pow(math.Phi, float64(n)) / math.Sqrt(5))) },
	"Quicksort": func(a []int64) []int64 { return slices.Sorted(slices.Values(a)) },
	"FNV": func(data []byte) uint64 {
		h := fnv.New64a()
		h.Write(data)
		return h.Sum64()
	},
	"Upper": func(_, src []byte) []byte { return bytes.ToUpper(src) },
	"Blend": func(out, a, b []byte, alpha uint8) []byte {
		return tabulate(len(out), func(i int) byte {
			return byte(math.Round(float64(b[i]) + (float64(a[i])-float64(b[i]))*float64(alpha)/256))
		})
	},
	"Spread": func(x []int32) int64 { return int64(slices.Max(x)) - int64(slices.Min(x)) },
	"ReLU": func(_, x []float32, scale, bias float32) []float32 {
		return tabulate(len(x), func(i int) float32 { return max(0, bias+scale*x[i]) })
	},
	"Jacobi": func(_, grid []float64, n int) []float64 {
		rows := slices.Collect(slices.Chunk(grid, n))
		return tabulate(n*n, func(i int) float64 {
			r, c := i/n, i%n
			if min(r, c) == 0 || max(r, c) == n-1 {
				return 0
			}
			return (rows[r-1][c] + rows[r+1][c] + rows[r][c-1] + rows[r][c+1]) / 4
		})
	},
	"CRC":          func(data []byte, _ []uint32) uint32 { return crc32.ChecksumIEEE(data) },
	"EditDistance": levenshtein,
	"Search": func(_, sorted, keys []int32) []int32 {
		return tabulate(len(keys), func(i int) int32 {
			return int32(count(len(sorted), func(j int) bool { return sorted[j] < keys[i] }))
		})
	},
	"FIR": func(out, x, taps []float32) []float32 {
		return tabulate(len(out), func(i int) float32 {
			return float32(sum(len(taps), func(k int) float64 { return float64(taps[k]) * float64(x[i+k]) }))
		})
	},
	"Bucket": func(_, hashes []uint32, n uint32) []uint32 {
		return tabulate(len(hashes), func(i int) uint32 { return uint32(math.Mod(float64(hashes[i]), float64(n))) })
	},
	"Occurrences": func(text, pattern []byte) int {
		return count(len(text), func(i int) bool { return bytes.HasPrefix(text[i:], pattern) })
	},
	"Distinct":    func(keys, _ []uint32) int { return len(slices.Compact(slices.Sorted(slices.Values(keys)))) },
	"MergeSort":   func(a, _ []int32) []int32 { return slices.Sorted(slices.Values(a)) },
	"Subsequence": longestChain,
}

func TestAgainstOracles(t *testing.T) {
	for _, k := range All() {
		t.Run(k.Name, func(t *testing.T) {
			want := Kernel{Func: oracles[k.Entry]}.Call(k.Args(Small))[0]
			args := k.Args(Small)
			got := append(k.Call(args), args[0])[0]
			margin := 1e-11
			if _, single := got.([]float32); single {
				margin = 1e-6
			}
			if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, margin)); diff != "" {
				t.Errorf("-want +got:\n%s", diff)
			}
		})
	}
}

func tabulate[T any](n int, f func(int) T) (list []T) {
	for i := range n {
		list = append(list, f(i))
	}
	return list
}

func sum(n int, term func(int) float64) (total float64) {
	for i := range n {
		total += term(i)
	}
	return total
}

func count(n int, holds func(int) bool) int {
	return len(slices.DeleteFunc(tabulate(n, holds), func(b bool) bool { return !b }))
}

func products(c, a, b []float64, n int) []float64 {
	return tabulate(len(c), func(at int) float64 {
		row, column := at-at%n, at-at%(n*n)+at%n
		return sum(n, func(k int) float64 { return a[row+k] * b[column+k*n] })
	})
}

// orbit sums the forces on each body separately, without using their symmetry.
func orbit(bodies []Body, steps int, dt float64) []Body {
	for range steps {
		bodies = tabulate(len(bodies), func(i int) Body {
			p := bodies[i]
			for _, q := range slices.Concat(bodies[:i], bodies[i+1:]) {
				dx, dy, dz := q.X-p.X, q.Y-p.Y, q.Z-p.Z
				g := dt * q.Mass / math.Pow(math.Hypot(dx, math.Hypot(dy, dz)), 3)
				p.VX, p.VY, p.VZ = p.VX+g*dx, p.VY+g*dy, p.VZ+g*dz
			}
			p.X, p.Y, p.Z = p.X+dt*p.VX, p.Y+dt*p.VY, p.Z+dt*p.VZ
			return p
		})
	}
	return bodies
}

func escapeTimes(out []int32, width, height, limit int) []int32 {
	return tabulate(len(out), func(at int) (n int32) {
		c := complex(3*float64(at%width)/float64(width)-2, 2*float64(at/width)/float64(height)-1)
		for z := 0i; int(n) < limit && cmplx.Abs(z) <= 2; z = z*z + c {
			n++
		}
		return n
	})
}

func levenshtein(a, b []byte, _ []int32) int32 {
	known := map[[2]int]int{}
	var distance func(i, j int) int
	distance = func(i, j int) int {
		if i == 0 || j == 0 {
			return i + j
		}
		if a[i-1] == b[j-1] {
			return distance(i-1, j-1)
		}
		key := [2]int{i, j}
		if known[key] == 0 {
			known[key] = 1 + min(distance(i-1, j), distance(i, j-1), distance(i-1, j-1))
		}
		return known[key]
	}
	return int32(distance(len(a), len(b)))
}

// longestChain finds the longest increasing sequence among the places in b of each byte of a, taken from the right.
func longestChain(a, b []byte, _ []int32) int32 {
	var ends []int // the least last place of a chain of each length
	for _, x := range a {
		for place, y := range slices.Backward(b) {
			if at, _ := slices.BinarySearch(ends, place); x == y {
				ends = slices.Replace(ends, at, min(at+1, len(ends)), place)
			}
		}
	}
	return int32(len(ends))
}
