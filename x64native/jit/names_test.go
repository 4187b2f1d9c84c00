//go:build amd64 || arm64

package jit_test

import (
	"context"
	"testing"

	"github.com/residua/residua/x64native/jit"
)

const ledger = `
type Line struct { Price, Qty int }
type Order struct { ID int; Lines []Line }

func transfer(from, amount int) (left, fee int)
func minus(b, a int) int

func Sub(from, amount int) int { return from - amount }
func Div(a, b int) (quo, rem int) { return a / b, a % b }
func Cost(l Line) int { return l.Price*10 + l.Qty }
func First(o *Order) Line { return o.Lines[0] }
func Pay() int { left, fee := transfer(9, 2); return left*10 + fee }
func Minus() int { return minus(5, 3) }
func Scale(k, K, unit_price int) int { return k*100 + K*10 + unit_price }`

func TestNameOfAnotherPositionIsRefused(t *testing.T) {
	type swapped struct{ Qty, Price int }
	type order struct {
		ID    int
		Lines []swapped
	}
	type right = struct{ From, Amount int }
	type wrong = struct{ Amount, From int }
	e := engine{t, nil}
	sub, cost, first := e.compile(ledger, "Sub"), e.compile(ledger, "Cost"), e.compile(ledger, "First")
	frame := cost.NewFrame()
	jit.Set(frame, 0, swapped{})
	pay := func(host any) error { return second(jit.Compile(parse(t, ledger), "Pay", jit.Grant("transfer", host))) }
	for name, err := range map[string]error{
		"parameters":   second(jit.Bind[wrong, int](sub)),
		"one of them":  second(jit.Bind[struct{ amount, x int }, int](sub)),
		"slot":         second(new(jit.Slot[wrong, int]).Publish(sub)),
		"case":         second(jit.Bind[struct{ K, k, n int }, int](e.compile(ledger, "Scale"))),
		"underscores":  second(jit.Bind[struct{ UnitPrice, X, Y int }, int](e.compile(ledger, "Scale"))),
		"results":      second(jit.Bind[struct{ A, B int }, struct{ Rem, Quo int }](e.compile(ledger, "Div"))),
		"record":       second(jit.Bind[swapped, int](cost)),
		"call":         second(cost.Call(background, swapped{})),
		"frame":        frame.Call(background),
		"in memory":    second(first.Call(background, &order{})),
		"static value": second(jit.Compile(parse(t, ledger), "First", jit.Static("o.Lines", []swapped{{}}))),
		"host's in":    pay(jit.Typed(func(context.Context, wrong) (out struct{ Left, Fee int }, _ error) { return })),
		"host's out":   pay(jit.Typed(func(context.Context, right) (out struct{ Fee, Left int }, _ error) { return })),
		"variants": second(e.compile("core 1\nfunc F(s sum{ok int, bad int}) {\nreturn\n}", "F").
			Call(background, struct{ Tag, Bad, OK int }{})),
	} {
		t.Run(name, func(t *testing.T) { refused[*jit.ArgumentError](t, err, "fields match by their order") })
	}
	refused[*jit.ArgumentError](t, second(jit.Bind[struct{ From int }, int](e.compile(ledger, "Sub", jit.Static("from", 1)))), "static")
}

func TestOtherNamesMatchByOrder(t *testing.T) {
	e := engine{t, nil}
	type unrelated struct{ X, Y int }
	e.equal(must(must(jit.Bind[unrelated, int](e.compile(ledger, "Sub")))(t).Call(background, unrelated{9, 2}))(t), 7)
	type cased struct{ K, K2, UnitPrice int }
	e.equal(must(must(jit.Bind[cased, int](e.compile(ledger, "Scale")))(t).Call(background, cased{1, 2, 3}))(t), 123)
	e.returns(e.compile(ledger, "Cost"), list(struct{ price, count int }{1, 2}), 12)
	e.returns(e.compile(ledger, "Minus", jit.Grant("minus", func(x, y int) int { return x - y })), nil, 2)
}
