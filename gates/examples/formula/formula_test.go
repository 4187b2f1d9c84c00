//go:build amd64 || arm64

package formula_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/residua/residua/gates/examples/formula"
	"github.com/residua/residua/x64native/jit"
)

func Example() {
	price, discount := formula.NewColumn(3), formula.NewColumn(3)
	price.Set(0, 10)
	price.Set(1, 20)
	discount.Set(1, 5)

	f, err := formula.Compile("price*2 - coalesce(discount, 0)", []string{"price", "discount"})
	if err != nil {
		log.Fatal(err)
	}
	defer f.Close()
	total := formula.NewColumn(3)
	if err := f.Eval(context.Background(), total, []formula.Column{price, discount}); err != nil {
		log.Fatal(err)
	}
	for row := range 3 {
		fmt.Println(total.Get(row))
	}
	// Output:
	// 20 true
	// 35 true
	// 0 false
}

func randomColumn(rng *rand.Rand, rows int) formula.Column {
	c := formula.NewColumn(rows)
	for row := range rows {
		if rng.IntN(4) > 0 {
			c.Set(row, 1+rng.Float64())
		}
	}
	return c
}

func TestAgainstGo(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, options := range [][]jit.Option{nil, {jit.Interpret()}} {
		f, err := formula.Compile("-sqrt(a) / coalesce(b + 1.5, (c))", []string{"a", "b", "c"}, options...)
		if err != nil {
			t.Fatal(err)
		}
		for _, rows := range []int{0, 1, 63, 64, 65, 1000} {
			table, out := []formula.Column{randomColumn(rng, rows), randomColumn(rng, rows), randomColumn(rng, rows)}, formula.NewColumn(rows)
			if err := f.Eval(t.Context(), out, table); err != nil {
				t.Fatal(err)
			}
			for row := range rows {
				a, hasA := table[0].Get(row)
				divisor, hasDivisor := table[2].Get(row)
				if b, ok := table[1].Get(row); ok {
					divisor, hasDivisor = b+1.5, true
				}
				if got, ok := out.Get(row); ok != (hasA && hasDivisor) || ok && got != -math.Sqrt(a)/divisor {
					t.Fatalf("row %d of %d is %v, %v", row, rows, got, ok)
				}
			}
		}
		f.Close()
	}
}

func TestErrors(t *testing.T) {
	for source, want := range map[string]string{
		"a + z":     "formula:1:5: there is no column z",
		"1 + a%2":   "formula:1:5: expected a column, a number, + - * /, sqrt(x) or coalesce(x, y)",
		"a * short": "formula:1:5: panic: short has fewer than 9 rows",
	} {
		f, err := formula.Compile(source, []string{"a", "short"})
		if err == nil {
			err = f.Eval(t.Context(), formula.NewColumn(9), []formula.Column{formula.NewColumn(9), formula.NewColumn(8)})
			f.Close()
		}
		if fmt.Sprint(err) != want {
			t.Errorf("%s gives %v, want %s", source, err, want)
		}
	}
}

func BenchmarkEval(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 2))
	table, out := []formula.Column{randomColumn(rng, 4096), randomColumn(rng, 4096)}, formula.NewColumn(4096)
	for _, source := range []string{"a*a - b", "a*a - coalesce(b, 0)"} {
		f, err := formula.Compile(source, []string{"a", "b"})
		if err != nil {
			b.Fatal(err)
		}
		b.Run(source, func(b *testing.B) {
			for b.Loop() {
				f.Eval(b.Context(), out, table)
			}
		})
		f.Close()
	}
}
