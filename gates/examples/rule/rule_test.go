//go:build amd64 || arm64

package rule_test

import (
	"context"
	"fmt"
	"log"
	"math"
	"strings"
	"testing"

	"github.com/residua/residua/gates/examples/rule"
	"github.com/residua/residua/x64native/jit"
)

type Order struct {
	Country, Email string
	Amount, Count  int
	Member         bool
}

func Example() {
	r, err := rule.Compile[Order]("review.rule", `oneOf(Country, "DE", "FR") && Amount/Count > 1000`)
	if err != nil {
		log.Fatal(err)
	}
	defer r.Close()
	fmt.Println(r.Match(context.Background(), Order{Country: "FR", Amount: 5000, Count: 2}))
	fmt.Println(r.Match(context.Background(), Order{Country: "FR", Amount: 5000}))
	// Output:
	// true <nil>
	// false review.rule:1:37: integer divide by zero
}

func TestAgainstGo(t *testing.T) {
	words := []string{"", "D", "DE", "FR", "a@DE.test", "DEDE"}
	for source, want := range map[string]func(Order) bool{
		`Country == "DE" || Email != Country`:           func(o Order) bool { return o.Country == "DE" || o.Email != o.Country },
		`Country < Email && !Member`:                    func(o Order) bool { return o.Country < o.Email && !o.Member },
		`hasPrefix(Email, Country)`:                     func(o Order) bool { return strings.HasPrefix(o.Email, o.Country) },
		`hasSuffix(Email, Country) == true`:             func(o Order) bool { return strings.HasSuffix(o.Email, o.Country) },
		`contains(Email, Country)`:                      func(o Order) bool { return strings.Contains(o.Email, o.Country) },
		`Count != 0 && Amount%Count >= -1`:              func(o Order) bool { return o.Count != 0 && o.Amount%o.Count >= -1 },
		`oneOf(len(Email)*2-Count, 3, 4, (Amount + 1))`: func(o Order) bool { n := len(o.Email)*2 - o.Count; return n == 3 || n == 4 || n == o.Amount+1 },
	} {
		for _, options := range [][]jit.Option{nil, {jit.Interpret()}} {
			r, err := rule.Compile[Order]("a.rule", source, options...)
			if err != nil {
				t.Fatal(err)
			}
			for i := range 720 {
				order := Order{words[i%6], words[i/6%6], i%11 - 5, i / 36 % 5, i%7 < 3}
				if got, err := r.Match(t.Context(), order); err != nil || got != want(order) {
					t.Fatalf("%s on %+v gives %v, %v", source, order, got, err)
				}
			}
			r.Close()
		}
	}
}

func TestErrors(t *testing.T) {
	for source, want := range map[string]string{
		`Amount >`:              "a.rule:1:9: expected operand, found 'EOF'",
		`Amount + 1`:            "a.rule:1:1: expected bool, found int",
		`Amount > "10"`:         "a.rule:1:10: expected int, found string",
		"Member &&\n  Age > 18": "a.rule:2:3: there is no field Age",
		`Email + "x" == ""`:     "a.rule:1:7: add.checked is not defined on string",
		`contains(Email)`:       "a.rule:1:1: there is no function contains of 1 arguments",
		`Amount * 2 > 0`:        "a.rule:1:8: integer overflow",
	} {
		r, err := rule.Compile[Order]("a.rule", source)
		if err == nil {
			_, err = r.Match(t.Context(), Order{Amount: math.MaxInt})
			r.Close()
		}
		if fmt.Sprint(err) != want {
			t.Errorf("%s gives %v, want %s", source, err, want)
		}
	}
}

func BenchmarkMatch(b *testing.B) {
	r, err := rule.Compile[Order]("a.rule", `oneOf(Country, "DE", "FR") && (Amount*Count > 1000 || hasSuffix(Email, ".test"))`)
	if err != nil {
		b.Fatal(err)
	}
	defer r.Close()
	ctx, order := b.Context(), Order{Country: "FR", Email: "a@b.test", Amount: 5, Count: 2}
	for b.ReportAllocs(); b.Loop(); {
		r.Match(ctx, order)
	}
}
