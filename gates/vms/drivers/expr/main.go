// Expr evaluates an expression on one order after another. The limit is the VM's memory budget.
package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/vm"

	"github.com/residua/residua/gates/vms/internal/driver"
)

// An Order is an expression's environment.
type Order struct {
	ID, Age, Visits int
	Total           float64
	Member          bool
	Country, Email  string
	Tags            []string
	Scores          []int
	Items           []Item
	Limits          map[string]int
	Extra           any // an int in most orders
}

// An Item is one line of an order.
type Item struct {
	Name     string
	Price    float64
	Quantity int
}

func main() {
	orders := makeOrders()
	driver.Main(func(source string) (driver.Program, error) { return compile(source, orders) })
}

func compile(source string, orders []*Order) (driver.Program, error) {
	runs, text, err := driver.CutRuns(source)
	if err != nil {
		return nil, err
	}
	program, err := expr.Compile(text, expr.Env(&Order{}))
	if err != nil {
		return nil, err
	}
	return func(_ context.Context, limit int, out io.Writer) error {
		machine := vm.VM{MemoryBudget: uint(limit)}
		var digest driver.Digest
		var failures int
		var last error
		for i := range runs {
			result, err := machine.Run(program, orders[i%len(orders)])
			if err != nil {
				failures, last, result = failures+1, err, err.Error()
			}
			add(&digest, result)
		}
		_, err := fmt.Fprintf(out, "digest %x, %d failures, the last: %v\n", digest, failures, last)
		return err
	}, nil
}

func add(digest *driver.Digest, result any) {
	switch r := result.(type) {
	case int:
		digest.Add(r)
	case bool:
		digest.Add(1)
		if r {
			digest.Add(2)
		}
	case float64:
		if math.IsNaN(r) {
			r = math.NaN() // Go does not define a NaN's payload
		}
		bits := math.Float64bits(r)
		digest.Add(int(bits ^ bits>>32))
	case string:
		digest.AddText(r)
	default:
		digest.AddText(fmt.Sprint(r))
	}
}

func makeOrders() []*Order {
	r := rand.New(rand.NewPCG(1, 2))
	pick := func(words ...string) string { return words[r.IntN(len(words))] }
	orders := make([]*Order, 61)
	for i := range orders {
		o := &Order{
			ID: i, Age: 14 + r.IntN(70), Visits: r.IntN(40), Member: r.IntN(3) == 0,
			Country: pick("DE", "FR", "US", "JP", "BR"), Email: pick("ann", "bo", "admin") + pick("@example.com", "@example.org"),
			Tags:   []string{pick("new", "gift", "bulk"), pick("express", "pickup", "fragile")},
			Limits: map[string]int{"daily": r.IntN(900), "items": r.IntN(12)},
			Extra:  []any{i, i + 1, i * 3, -i, 7, 2.5, "text", nil}[r.IntN(8)],
		}
		for range 2 + r.IntN(8) {
			item := Item{pick("book", "lamp", "cable", "tea"), float64(r.IntN(9000)) / 100, 1 + r.IntN(4)}
			o.Items, o.Total = append(o.Items, item), o.Total+item.Price*float64(item.Quantity)
		}
		for range 10 + r.IntN(30) {
			o.Scores = append(o.Scores, r.IntN(100))
		}
		orders[i] = o
	}
	return orders
}
