//go:build amd64 || arm64

package differential

import (
	"fmt"
	"slices"
	"testing"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/x64native/jit"
	"github.com/residua/residua/x64target"
)

// In each of these loops the optimizer can drop the check of a load that never
// runs. Vector code that did the load all the same would touch unmapped memory.
func TestLoadsThatNeverRun(t *testing.T) {
	ints := func(x int) []int { return slices.Repeat([]int{x}, 100) }
	for _, test := range []struct {
		name, source string
		args         []any
	}{
		{"index equal to data", `func F(x, out []int, table *[1 << 17]int, k int) (sum int) {
			for i := range x { if x[i]&0x1ffff == k { out[i] = 1; sum += table[k] } }
			return
		}`, []any{ints(0), ints(0), new([1 << 17]int), 1<<32 - 1}},
		{"length above data", `func F(x, out, table []int) (sum int) {
			for i, v := range x { if v >= len(table) { break }; if v > 3 { out[i] = 1; sum += table[3] } }
			return
		}`, []any{ints(-1), ints(0), nil}},
		{"two exits", `func F(x, y, table []int) (sum int) {
			for i, v := range x { if v >= len(table) { break }; sum += y[i]; if v <= 3 { break }; sum += table[3] }
			return
		}`, []any{ints(-1), ints(0), nil}},
		{"number checked in an inner loop", `func F(out, x, w []int, n int) {
			for i := range out { s, j := 0, 0; for { s += w[j] ^ x[i+j]; if j++; j >= n { break } }; out[i] = s + w[0] }
		}`, []any{ints(0), ints(0), nil, 5}},
		{"row checked in an inner loop", `func F(x []int, rows [][]int, n int) {
			for i := range x { s, j := 0, 0; for { s += len(rows[j]) ^ x[i]; if j++; j >= n { break } }; rows[0][i] = s }
		}`, []any{ints(0), nil, 5}},
		{"row stored after an inner loop", `func F(x []int, rows [][]int, n int) int {
			for i := range x { s, j := 0, 0; for { s += len(rows[j]) ^ x[i]; if j++; j >= n { break } }; rows[0][i] = s }
			return rows[0][0] + rows[0][1] + rows[0][99]
		}`, []any{ints(3), [][]int{ints(0), nil}, 2}},
	} {
		t.Run(test.name, func(t *testing.T) {
			program, err := gosrc.Compile("loop.go", []byte("package p; "+test.source))
			if err != nil {
				t.Fatal(err)
			}
			outcome := func(engine jit.Option) string {
				unit, err := jit.Compile(program, "F", engine)
				if err != nil {
					t.Fatal(err)
				}
				defer unit.Close()
				return fmt.Sprint(unit.Call(t.Context(), test.args...))
			}
			want := outcome(jit.Interpret())
			for _, target := range x64target.Targets() {
				if got := outcome(jit.Target(target)); got != want {
					t.Errorf("%v: got %s, want %s", target, got, want)
				}
			}
		})
	}
}
