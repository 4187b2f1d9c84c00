package main

import (
	"context"
	"fmt"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/vm"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/x64native/jit"
)

// A booking is what the rules decide on.
type booking struct {
	Origin, Country string
	Value, Adults   int
}

// A rule is an expression that means the same in Go and in expr, with its value for each of bookings.
type rule struct {
	name, text string
	want       [len(bookings)]bool
}

var bookings = [...]booking{{"MOW", "RU", 100, 1}, {"LED", "RU", 40, 1}, {"BER", "DE", 900, 2}, {"MOW", "KZ", 10, 3}}

// ruleSection compares rule engines. Each call is given another booking than the last.
func ruleSection() section {
	rules := []rule{
		{"strings and integers", `(Origin == "MOW" || Country == "RU") && (Value >= 100 || Adults == 1)`, [...]bool{true, true, false, false}},
		{"arithmetic", `Value*3 + Adults*20 > 300 && Value%7 != 4`, [...]bool{true, false, false, false}},
	}
	engines := map[string]func(rule) (task, error){"expr": exprRule, "residua": boundRule, "residua-frame": frameRule}
	names := []string{"expr", "residua", "residua-frame"}
	return section{"rules", names, func(c *config) error {
		t := newTable(c, "Rules", names)
		for _, r := range rules {
			if err := t.measure(r.name, func(engine string) (task, error) { return engines[engine](r) }); err != nil {
				return err
			}
		}
		return nil
	}}
}

func (r *rule) wrong(i int, err error) error {
	if err == nil {
		err = fmt.Errorf("the wrong answer for %v", bookings[i%len(bookings)])
	}
	return err
}

// exprRule reuses one VM, and gives it typed pointers so that it copies nothing.
func exprRule(r rule) (task, error) {
	program, err := expr.Compile(r.text, expr.Env(&booking{}), expr.AsBool())
	var machine vm.VM
	return task{repeat: func(n int) error {
		for i := range n {
			if got, err := machine.Run(program, &bookings[i%len(bookings)]); err != nil || got.(bool) != r.want[i%len(bookings)] {
				return r.wrong(i, err)
			}
		}
		return nil
	}}, err
}

func (r *rule) compile() (*jit.Unit, error) {
	source := "package p\nfunc rule(Origin, Country string, Value, Adults int) bool { return " + r.text + " }"
	prog, err := gosrc.Compile("rule.go", []byte(source), "rule")
	if err != nil {
		return nil, err
	}
	return jit.Compile(prog, "rule")
}

func boundRule(r rule) (task, error) {
	unit, err := r.compile()
	if err != nil {
		return task{}, err
	}
	f, err := jit.Bind[booking, bool](unit)
	return task{close: func() { unit.Close() }, repeat: func(n int) error {
		for i := range n {
			if got, err := f.Call(context.Background(), bookings[i%len(bookings)]); err != nil || got != r.want[i%len(bookings)] {
				return r.wrong(i, err)
			}
		}
		return nil
	}}, err
}

func frameRule(r rule) (task, error) {
	unit, err := r.compile()
	if err != nil {
		return task{}, err
	}
	f := unit.NewFrame()
	return task{close: func() { unit.Close() }, repeat: func(n int) error {
		for i := range n {
			b := &bookings[i%len(bookings)]
			f.SetString(0, b.Origin)
			f.SetString(1, b.Country)
			f.SetInt(2, int64(b.Value))
			f.SetInt(3, int64(b.Adults))
			if err := f.Call(context.Background()); err != nil {
				return err
			}
			if got, err := f.Bool(0); err != nil || got != r.want[i%len(bookings)] {
				return r.wrong(i, err)
			}
		}
		return nil
	}}, nil
}
