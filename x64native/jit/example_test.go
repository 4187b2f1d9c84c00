//go:build amd64 || arm64

package jit_test

import (
	"context"
	"fmt"
	"log"
	"sync"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/x64native/jit"
)

func Example() {
	prog, err := gosrc.Compile("poly.go", []byte(`package poly

func Eval(coefficients []float64, x float64) (y float64) {
	for _, c := range coefficients {
		y = y*x + c
	}
	return y
}`), "Eval")
	if err != nil {
		log.Fatal(err)
	}
	unit, err := jit.Compile(prog, "Eval", jit.Static("coefficients", []float64{2, 0, 1}))
	if err != nil {
		log.Fatal(err)
	}
	defer unit.Close()
	fmt.Println(unit.Call(context.Background(), 3))

	eval, err := jit.Bind[struct{ X float64 }, float64](unit)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(eval.Call(context.Background(), struct{ X float64 }{0.5}))
	// Output:
	// [19] <nil>
	// 1.5 <nil>
}

func ExampleGrant() {
	prog, err := gosrc.Compile("cart.go", []byte(`package cart

func price(item string) int // A function without a body is the host's.

func Total(items []string) (sum int) {
	for _, item := range items {
		sum += price(item)
	}
	return sum
}`), "Total")
	if err != nil {
		log.Fatal(err)
	}
	_, err = jit.Compile(prog, "Total")
	fmt.Println(err)

	prices := map[string]int{"tea": 3, "jam": 5}
	unit, err := jit.Compile(prog, "Total", jit.Grant("price", func(item string) int { return prices[item] }))
	if err != nil {
		log.Fatal(err)
	}
	defer unit.Close()
	fmt.Println(unit.Call(context.Background(), []string{"tea", "jam", "tea"}))
	// Output:
	// jit: the program calls host functions that were not granted: price
	// [11] <nil>
}

// A rule is replaced while four goroutines call it.
func ExampleSlot() {
	prog, err := gosrc.Compile("rule.go", []byte(`package rule

func Allow(limit, amount int) bool { return amount <= limit }`), "Allow")
	if err != nil {
		log.Fatal(err)
	}
	var rule jit.Slot[int, bool]
	setLimit := func(limit int) {
		unit, err := jit.Compile(prog, "Allow", jit.Static("limit", limit))
		if err != nil {
			log.Fatal(err)
		}
		previous, err := rule.Publish(unit)
		if err != nil {
			log.Fatal(err)
		}
		previous.Close() // Calls that have begun on it finish.
	}

	setLimit(100)
	var callers sync.WaitGroup
	for range 4 {
		callers.Go(func() {
			for allowed := true; allowed; {
				var err error
				allowed, err = rule.Call(context.Background(), 75)
				if err != nil {
					log.Fatal(err)
				}
			}
		})
	}
	setLimit(50)
	callers.Wait()
	fmt.Println("every caller has seen the new limit")
	// Output: every caller has seen the new limit
}
