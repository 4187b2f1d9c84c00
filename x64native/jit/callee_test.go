//go:build amd64 || arm64

package jit_test

import (
	"errors"
	"fmt"
	"io"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/x64native/jit"
)

const (
	pricing = `import "errors"
var ErrFree = errors.New("free")
type Item struct { Kind uint8; Count int }
func Price(table []int16, item *Item) (int, error) {
	if item.Count == 0 { return 0, ErrFree }
	return int(table[item.Kind]) * item.Count, nil
}`
	totalling = `import "errors"
var ErrEmpty = errors.New("empty")
type Item struct { Kind uint8; Count int }
func price(item *Item) (int, error)
func Total(items []Item) (sum int, _ error) {
	if len(items) == 0 { return 0, ErrEmpty }
	for i := range items {
		n, err := price(&items[i])
		if err != nil { return sum, err }
		sum += n
	}
	return sum, nil
}`
)

type item struct {
	Kind  uint8
	Count int
}

func TestCalleeIsCompiledIntoItsCaller(t *testing.T) {
	errFree := errors.New("free")
	onEngines(t, func(e engine) {
		for _, cache := range []*jit.Cache{nil, jit.NewCache(4)} {
			price := e.compile(pricing, "Price", jit.Static("table", []int16{3, 50}), jit.Error("ErrFree", errFree), jit.Cached(cache))
			unit := e.compile(totalling, "Total", jit.Callee("price", price))
			price.Close()
			if m := unit.Info().Manifest; len(m.Hosts) > 0 || m.Effects&op.CallsHost != 0 {
				e.Errorf("the caller still leaves for Go: %v", m)
			}
			e.returns(unit, list([]item{{0, 2}, {1, 4}}), 206, nil)
			if got := must(unit.Call(background, []item{{1, 1}, {0, 0}}))(e); got[0] != 50 || got[1] != errFree {
				e.Errorf("got %v, want 50 and the callee's error", got)
			}
			trap := refused[*core.Trap](e, second(unit.Call(background, []item{{2, 1}})), "index")
			if len(trap.Stack) != 2 || trap.Stack[0].Line != 6 || trap.Stack[1].Line != 8 {
				e.Errorf("the trap has the stack %v", trap.Stack)
			}
		}
	})
}

func TestCalleeKeepsItsOwnGrantsAndExterns(t *testing.T) {
	const inner = `import ("fmt"; "io")
		func base() int
		func Label(n int) string { return fmt.Sprintf("%d %v", base()+n, io.EOF) }`
	const outer = `func base() int
		func label(n int) string
		func Both() string { return label(base()) + "!" }`
	onEngines(t, func(e engine) {
		label := e.compile(inner, "Label", jit.Grant("base", func() int { return 40 }))
		both := e.compile(outer, "Both", jit.Grant("base", func() int { return 2 }), jit.Callee("label", label))
		e.returns(both, nil, fmt.Sprint("42 ", io.EOF, "!"))
		e.returns(e.compile("func both() string; func Top() int { return len(both()) }", "Top", jit.Callee("both", both)), nil, 7)
	})
}

func TestCalleeThatDoesNotFit(t *testing.T) {
	e := engine{t, nil}
	table, closed := jit.Static("table", []int16{3}), e.compile(pricing, "Price")
	closed.Close()
	for words, unit := range map[string]*jit.Unit{
		"there is no unit":       nil,
		"closed":                 closed,
		"but the callee is":      e.compile(pricing, "Price"),
		"counts fuel of its own": e.compile(pricing, "Price", table, jit.Fuel(9)),
		"its static values":      e.compile(pricing, "Price", table, jit.Static("item.Kind", 0)),
		"ErrEmpty differently":   e.compile(pricing, "Price", table, jit.Error("ErrEmpty", io.ErrNoProgress)),
	} {
		_, err := jit.Compile(parse(t, totalling), "Total", jit.Callee("price", unit), jit.Error("ErrEmpty", io.ErrClosedPipe))
		refused[*jit.ArgumentError](t, err, words)
	}
	_, err := jit.Compile(parse(t, totalling), "Total", jit.Callee("Total", e.compile(pricing, "Price", table)))
	refused[*jit.ArgumentError](t, err, "a function with a body")
}
