package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/corpus/support/guests"
	"github.com/residua/residua/x64native/jit"
)

// guestSection compares each interpreter under the Go compiler with the same
// source specialized to its guest programs, with its directives and without.
func guestSection() section {
	names := []string{"go", "residua", "residua-inferred"}
	return section{"guests", names, func(c *config) error {
		t := newTable(c, "Specialized interpreters", names)
		var main []string
		for _, g := range guests.All() {
			if !c.guests.has(g.Name) {
				continue
			}
			first := len(t.rows)
			for _, run := range g.Samples() {
				if err := t.measure(g.Name+" "+run.Name, func(engine string) (task, error) { return guestTask(g, run, engine) }); err != nil {
					return err
				}
			}
			mean := meanRow("**"+g.Name+"**", t.rows[first:])
			t.add(mean)
			if g.Main {
				main = append(main, mean.name)
			}
		}
		if len(main) > 1 {
			t.mean(strings.ReplaceAll(strings.Join(main, ", "), "*", ""), main)
		}
		return nil
	}}
}

func guestNames() (names []string) {
	for _, g := range guests.All() {
		names = append(names, g.Name)
	}
	return names
}

func meanRow(name string, rows []row) row {
	mean := row{name, slices.Repeat([]float64{1}, len(rows[0].times))}
	for _, r := range rows {
		for i, ns := range r.times {
			mean.times[i] *= math.Pow(ns, 1/float64(len(rows)))
		}
	}
	return mean
}

// specializeGuest takes an interpreter's source to native code for one run.
func specializeGuest(source, entry string, run guests.Run) (*jit.Unit, error) {
	p, err := gosrc.Compile("guest.go", []byte(source), entry)
	if err != nil {
		return nil, err
	}
	var options []jit.Option
	for _, s := range run.Static {
		options = append(options, jit.Static(s.Path, s.Value))
	}
	return jit.Compile(p, entry, options...)
}

func guestTask(g guests.Guest, run guests.Run, engine string) (task, error) {
	if engine == "go" {
		return task{reset: run.Reset, repeat: looped(func() error { run.Go(); return nil })}, nil
	}
	source := g.Source
	if engine == "residua-inferred" {
		source = g.Undirected()
	}
	unit, err := specializeGuest(source, g.Entry, run)
	if err != nil {
		return task{}, err
	}
	return unitTask(unit, run)
}

// unitTask times a unit on a run's arguments, once it has given the Go interpreter's result.
func unitTask(unit *jit.Unit, run guests.Run) (task, error) {
	reset := func() {
		if run.Reset != nil {
			run.Reset()
		}
	}
	reset()
	want := run.Go()
	reset()
	got, err := unit.Call(context.Background(), run.Args...)
	if err == nil && !guests.Equal(got[0], want) {
		err = fmt.Errorf("the result is %v, not %v", got[0], want)
	}
	return task{reset: run.Reset, close: func() { unit.Close() }, repeat: looped(func() error {
		_, err := unit.Call(context.Background(), run.Args...)
		return err
	})}, err
}
