package kernels

import (
	"embed"
	"hash/crc32"
	"slices"
	"strings"
)

//go:embed branchmix.go formula.go filter.go matmul.go nbody.go mandelbrot.go sieve.go fib.go quicksort.go fnv.go
//go:embed upper.go blend.go spread.go relu.go jacobi.go crc.go editdistance.go search.go
//go:embed fir.go matbatch.go bucket.go occurrences.go
//go:embed distinct.go mergesort.go subsequence.go
var sources embed.FS

// All returns every kernel, group by group.
func All() []Kernel {
	return slices.Concat(grouped(Classic, classic()), grouped(Varied, varied()), grouped(Specialized, specialized()), grouped(HeldOut, heldOut()))
}

func grouped(group Group, list []Kernel) []Kernel {
	for i := range list {
		list[i].Group = group
	}
	return list
}

// define describes a kernel. Its file is named for its entry, in lower case.
func define(entry string, f function, args func(*inputs) []any) Kernel {
	name := strings.ToLower(entry)
	source, err := sources.ReadFile(name + ".go")
	if err != nil {
		panic(err) // the file is missing from the embed list above
	}
	return Kernel{Name: name, File: name + ".go", Source: source, Entry: entry, Func: f.value, args: args, bind: f.bind}
}

func (k Kernel) named(name string) Kernel {
	k.Name = name
	return k
}

func (k Kernel) inPlace() Kernel {
	k.InPlace = true
	return k
}

func (k Kernel) static(index int, name string) Kernel {
	k.Static = append(k.Static, Param{index, name})
	return k
}

func classic() []Kernel {
	formula := func(small, bench int) Kernel {
		return define("Formula", proc4(Formula), func(in *inputs) []any {
			n := in.pick(small, bench)
			return []any{make([]float64, n), in.float64s(n), in.float64s(n), 2.5}
		})
	}
	return []Kernel{
		define("BranchMix", fn2(BranchMix), func(in *inputs) []any {
			return []any{in.float64s(in.pick(509, 4096)), in.pick(3, 64)}
		}),
		formula(1021, 4096),
		formula(4099, 4<<20).named("formula4m"),
		define("Filter", fn4(Filter), func(in *inputs) []any {
			n := in.pick(1021, 1<<20)
			return []any{in.float64s(n), in.float64s(n), 0.0, 0.25}
		}),
		define("MatMul", proc4(MatMul), func(in *inputs) []any {
			n := in.pick(19, 256)
			return []any{in.float64s(n * n), in.float64s(n * n), in.float64s(n * n), n}
		}),
		define("NBody", proc3(NBody), func(in *inputs) []any {
			return []any{fill(5, in.body), in.pick(50, 50_000), 0.001}
		}).inPlace(),
		define("Mandelbrot", proc4(Mandelbrot), func(in *inputs) []any {
			width, height := in.pick(23, 384), in.pick(13, 256)
			return []any{make([]int32, width*height), width, height, in.pick(30, 100)}
		}),
		define("Sieve", fn1(Sieve), func(in *inputs) []any {
			return []any{make([]bool, in.pick(2003, 10_000_000))}
		}),
		define("Fib", fn1(Fib), func(in *inputs) []any {
			return []any{in.pick(16, 35)}
		}),
		define("Quicksort", proc1(Quicksort), func(in *inputs) []any {
			return []any{fill(in.pick(509, 1<<20), func() int64 { return int64(in.int32()) })}
		}).inPlace(),
		define("FNV", fn1(FNV), func(in *inputs) []any {
			return []any{in.bytes(in.pick(1021, 1<<20))}
		}),
	}
}

func varied() []Kernel {
	return []Kernel{
		define("Upper", proc2(Upper), func(in *inputs) []any {
			n := in.pick(1021, 1<<18)
			return []any{make([]byte, n), in.text(n, "abcdefghijklmnopqrstuvwxyz    AMZ09.`{")}
		}),
		define("Blend", proc4(Blend), func(in *inputs) []any {
			n := in.pick(1021, 1<<16)
			return []any{make([]byte, n), in.bytes(n), in.bytes(n), uint8(77)}
		}),
		define("Spread", fn1(Spread), func(in *inputs) []any {
			return []any{fill(in.pick(1021, 1<<16), in.int32)}
		}),
		define("ReLU", proc4(ReLU), func(in *inputs) []any {
			n := in.pick(1021, 1<<16)
			return []any{make([]float32, n), in.float32s(n), float32(1.7), float32(0.3)}
		}),
		define("Jacobi", proc3(Jacobi), func(in *inputs) []any {
			n := in.pick(29, 200)
			return []any{make([]float64, n*n), in.float64s(n * n), n}
		}),
		define("CRC", fn2(CRC), func(in *inputs) []any {
			return []any{in.bytes(in.pick(1021, 1<<18)), slices.Clone(crc32.IEEETable[:])}
		}),
		define("EditDistance", fn3(EditDistance), func(in *inputs) []any {
			m, n := in.pick(31, 1000), in.pick(37, 1100)
			return []any{in.text(m, "ACGT"), in.text(n, "ACGT"), make([]int32, n+1)}
		}),
		define("Search", proc3(Search), func(in *inputs) []any {
			sorted := fill(in.pick(509, 1<<16), in.int32)
			slices.Sort(sorted)
			keys := fill(in.pick(101, 1<<15), in.int32)
			keys[0] = sorted[len(sorted)/3]
			return []any{make([]int32, len(keys)), sorted, keys}
		}),
	}
}

func specialized() []Kernel {
	return []Kernel{
		define("FIR", proc3(FIR), func(in *inputs) []any {
			taps := []float32{-0.03, 0.02, 0.29, 0.45, 0.27, 0.04, -0.04}
			n := in.pick(251, 1<<14)
			return []any{make([]float32, n), in.float32s(n + len(taps) - 1), taps}
		}).static(2, "taps"),
		define("MatBatch", proc4(MatBatch), func(in *inputs) []any {
			const n = 4
			cells := n * n * in.pick(13, 1024)
			return []any{make([]float64, cells), in.float64s(cells), in.float64s(cells), n}
		}).static(3, "n"),
		define("Bucket", proc3(Bucket), func(in *inputs) []any {
			n := in.pick(1021, 1<<14)
			return []any{make([]uint32, n), fill(n, in.random.Uint32), uint32(1009)}
		}).static(2, "count"),
		define("Occurrences", fn2(Occurrences), func(in *inputs) []any {
			return []any{in.text(in.pick(2039, 1<<18), "ACGT"), []byte("GATA")}
		}).static(1, "pattern"),
	}
}

func heldOut() []Kernel {
	return []Kernel{
		define("Distinct", fn2(Distinct), func(in *inputs) []any {
			n := in.pick(512, 1<<17)
			pool := fill(n, func() uint32 { return in.random.Uint32() | 1 })
			return []any{fill(n, func() uint32 { return pool[in.random.IntN(n)] }), make([]uint32, 2*n)}
		}),
		define("MergeSort", proc2(MergeSort), func(in *inputs) []any {
			n := in.pick(251, 1<<17)
			return []any{fill(n, in.int32), make([]int32, n)}
		}).inPlace(),
		define("Subsequence", fn3(Subsequence), func(in *inputs) []any {
			m, n := in.pick(31, 700), in.pick(37, 800)
			return []any{in.text(m, "ACGT"), in.text(n, "ACGT"), make([]int32, (m+1)*(n+1))}
		}),
	}
}
