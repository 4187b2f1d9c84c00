package legalize_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/eval"
	"github.com/residua/residua/x64target"
	"github.com/residua/residua/x64target/codegen"
	"github.com/residua/residua/x64target/legalize"
)

func Example() {
	p, _ := machineir.Parse([]byte(`func "f"
b0(v1: i64, v2: i64):
	v3: i64 = andnot v1, v2
	ctxstore v3 #0
	return
`))
	legalize.Program(p, x64target.Baseline)
	fmt.Print(p)
	// Output:
	// func "f"
	// b0(v1: i64, v2: i64):
	// 	v5: i64 = not v2
	// 	v3: i64 = and v1, v5
	// 	ctxstore v3 #0
	// 	return
}

// versions returns a program of three lanes as it is written, and then legalized for each target.
func versions(t *testing.T, body string) []*machineir.Program {
	t.Helper()
	p, err := machineir.Parse([]byte("trap bounds\nfunc \"f\"\nb0(v1: i64, v2: i64, v3: i64):\n" + body + "\nreturn\n"))
	if err != nil {
		t.Fatal(body, err)
	}
	all := []*machineir.Program{p}
	for _, target := range x64target.Targets() {
		q := p.Clone()
		legalize.Program(q, target)
		if err := q.Check(); err != nil {
			t.Fatal(body, err)
		}
		if _, err := codegen.Compile(q, codegen.Options{Target: target}); err != nil {
			t.Fatal(body, err)
		}
		all = append(all, q)
	}
	return all
}

// agree runs every version on every pair of inputs.
func agree(t *testing.T, body string, inputs []uint64) {
	t.Helper()
	all := versions(t, body)
	run := func(p *machineir.Program, x, y uint64) string {
		var result [1]uint64
		err := eval.Run(p, new(eval.Env), []uint64{x, y, 0}, result[:])
		return fmt.Sprint(result, err)
	}
	for _, x := range inputs {
		for i := 0; i == 0 || i < len(inputs) && strings.Contains(body, "v2"); i++ {
			want := run(all[0], x, inputs[i])
			for _, p := range all[1:] {
				if got := run(p, x, inputs[i]); got != want {
					t.Fatalf("%v\non %#x, %#x gives %s, not %s", p, x, inputs[i], got, want)
				}
			}
		}
	}
}

func TestIntegers(t *testing.T) {
	inputs := []uint64{0, math.MaxUint64, 0x0123456789abcdef}
	for i := 0; i < 64; i += 7 {
		inputs = append(inputs, 1<<i, 1<<i-1, ^uint64(1<<i))
	}
	agree(t, "v4: i64 = not v1\nv5: i64 = and v4, v2\nv6: i64 = and v5, v4\nctxstore v6 #0", inputs)
	for c := range 140 {
		agree(t, fmt.Sprintf("v4: i64 = const #%d\nv5: i64 = mul v1, v4\nctxstore v5 #0", c), inputs[:3])
	}
	for _, op := range []string{"clz X", "ctz X", "popcount X", "andnot X, Y", "mask.lt X, Y"} {
		agree(t, "v4: i64 = "+strings.NewReplacer("X", "v1", "Y", "v2").Replace(op)+"\nctxstore v4 #0", inputs)
		agree(t, "v4: i32 = narrow v1\nv5: i32 = narrow v2\nv6: i32 = "+strings.NewReplacer("X", "v4", "Y", "v5").Replace(op)+"\nctxstore v6 #0", inputs)
	}
}

func TestFloats(t *testing.T) {
	for _, c := range []struct {
		operands, name string
		bits           func(float64) uint64
	}{
		{"v4: T = bitcast v1\nv5: T = bitcast v2\n", "f64", math.Float64bits},
		{"v8: i32 = narrow v1\nv9: i32 = narrow v2\nv4: T = bitcast v8\nv5: T = bitcast v9\n", "f32", func(x float64) uint64 { return uint64(math.Float32bits(float32(x))) }},
	} {
		var inputs []uint64
		for _, x := range []float64{0, 1e-40, 0.49999999999999994, 0.5, 0.7, 1, 1.5, 2.5, 1<<23 - 0.5, 1<<23 + 1, 1<<52 - 0.5, 1<<52 + 1, 1e38, math.Inf(1), math.NaN()} {
			inputs = append(inputs, c.bits(x), c.bits(-x))
		}
		const zero, show = "v7: T = const #0\n", "\nctxstore v6 #0"
		bodies := []string{
			"v6: i32 = cmp.feq v4, v5" + show, "v6: i64 = select.fne v4, v5, v1, v2" + show, "check.feq v4, v5 #0",
			"v6: T = select.flt v4, v5, v5, v4" + show, "v6: T = select.ult v1, v2, v5, v4" + show,
			"v7: T = and v4, v5\nv6: T = select.ult v1, v2, v7, v4" + show,
			zero + "v6: T = select.fge v4, v5, v7, v4" + show, zero + "v6: T = select.fngt v4, v5, v5, v7" + show,
			"branch.fne v4, v5 -> b1, b2\nb1:\nraise #0\nb2:",
		}
		for _, op := range []string{"floor", "ceil", "trunc", "nearest"} {
			bodies = append(bodies, "v10: T = "+op+" v4\nv6: T = select.feq v10, v10, v10, v4"+show)
		}
		for _, body := range bodies {
			agree(t, strings.ReplaceAll(c.operands+body, "T", c.name), inputs)
		}
	}
}

func TestSwitches(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for i := range 150 {
		body, on, lowest := "", "v1", int64(math.MinInt64)
		if i%2 == 0 {
			body, on, lowest = "v4: i32 = narrow v1\n", "v4", math.MinInt32
		}
		var keys, edges []string
		var inputs []uint64
		key := []int64{lowest, -5, 0, 3, 1000, ^lowest - 8}[r.IntN(6)]
		run := 1 + i%3*i%11 // of cases with one edge
		for n := 1 + r.IntN(30); n > 0; n-- {
			body += fmt.Sprintf("v%d: i64 = const #%d\n", 10+n, n)
			arg := min(n/run*run+run, n+len(keys))
			keys, edges = append(keys, fmt.Sprint(key)), append(edges, fmt.Sprintf("b1(v%d)*%d", 10+arg, r.IntN(9)))
			inputs = append(inputs, uint64(key-1), uint64(key), uint64(key+1))
			step := []int64{1, 1, 1, 1, 1, 2, 7, 900}[r.IntN(8)]
			if key > ^lowest-step {
				break
			}
			key += step
		}
		agree(t, fmt.Sprintf("%sswitch %s [%s] -> %s, b1(v3)\nb1(v5: i64):\nctxstore v5 #0", body, on, strings.Join(keys, ", "), strings.Join(edges, ", ")), inputs)
	}
}

// memory is on the heap, where its address stays the same.
var memory = make([]byte, 1024)

func TestBlockOperations(t *testing.T) {
	const middle, pointers = 350, "v5: ptr = argptr v1\nv6: ptr = argptr v2\n"
	run := func(p *machineir.Program, shift, size int) []byte {
		for i := range memory {
			memory[i] = byte(i%251 + 1)
		}
		at := uint64(uintptr(unsafe.Pointer(&memory[middle])))
		if err := eval.Run(p, new(eval.Env), []uint64{at, at + uint64(shift), uint64(size)}, nil); err != nil {
			t.Fatal(err)
		}
		runtime.KeepAlive(memory)
		return bytes.Clone(memory)
	}
	for _, op := range []string{pointers + "memzero v5", pointers + "memmove v5, v6"} {
		anySize := versions(t, op+", v3")
		for size := range 270 {
			all := append(versions(t, fmt.Sprintf("v4: i64 = const #%d\n%s, v4", size, op)), anySize...)
			for _, shift := range []int{-300, -33, -1, 0, 1, 40, 300} {
				want := run(all[0], shift, size)
				for _, p := range all[1:] {
					if !bytes.Equal(run(p, shift, size), want) {
						t.Fatalf("%v\nis wrong for %d bytes from %d bytes away", p, size, shift)
					}
				}
			}
		}
	}
}
