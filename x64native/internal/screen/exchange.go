package screen

// This file is the part of the analysis for views that pass through host functions, externs and interfaces.

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// A hostResult is a value that a granted function returns, from the given word on.
type hostResult struct {
	host  string
	word  int
	typ   *core.Type
	class *class
}

// A box is the class of all the values of one concrete type that interfaces hold.
type box struct {
	core.Concrete
	class
}

func (a *flows) show(f *funcClasses, values []core.Value, to int) {
	for _, v := range values {
		a.sinks = append(a.sinks, sink{f.Types[v], &f.values[v], to})
	}
}

// callHost takes a granted function to write to all that its arguments reach.
func (a *flows) callHost(f *funcClasses, in *core.Instr) {
	host := &a.program.Hosts[in.Imm]
	if host.Kind != core.Granted {
		a.show(f, in.Args, tested)
		a.givesOpaque = true // Its first argument is one.
		for _, v := range in.Results {
			a.unscreened = append(a.unscreened, hostResult{typ: f.Types[v], class: &f.values[v]})
		}
		return
	}
	a.show(f, in.Args, int(in.Imm))
	for _, v := range in.Args {
		if t := f.Types[v]; f.isFresh(v, op.Scratch, op.New, op.Alloc) && t.Kind().IsView() {
			a.give(t.Elem(), &f.values[v])
		} else {
			a.give(t, &f.values[v])
		}
	}
	word := 0
	for _, v := range in.Results {
		if hasMemory(f.Types[v]) {
			a.results = append(a.results, hostResult{host.Name, word, f.Types[v], &f.values[v]})
		}
		word += f.Types[v].NumWords()
	}
}

// give notes that a host may write through each view that a value of type t holds or leads to.
func (a *flows) give(t *core.Type, c *class) {
	t, c = withoutArrays(t), c.find()
	if !hasMemory(t) || a.given[placeKey{t, c}] {
		return
	}
	a.given[placeKey{t, c}] = true
	switch {
	case t.Kind() == op.Interface:
		a.givesBoxes, a.givesOpaque = true, true
	case isLost(t):
		a.givesOpaque = true
	case t.Kind().IsView():
		if t.Writable() {
			c.written = including(c.written, t.Elem())
		}
		a.give(t.Elem(), c)
	default:
		for i := range t.NumFields() {
			a.give(t.Field(i).Type, a.part(t, i, c))
		}
	}
}

func (a *flows) useInterface(f *funcClasses, in *core.Instr) {
	a.show(f, in.Args, tested)
	switch in.Op {
	case op.Box:
		f.flow(in.Args[0], a.boxOf(a.program.Concretes[in.Imm]))
	case op.Unbox:
		f.flow(in.Results[0], a.boxOf(a.program.Concretes[in.Imm]))
	case op.EqualAny:
		a.comparesBoxes = true
	}
}

func (a *flows) boxOf(concrete core.Concrete) *class {
	for _, b := range a.boxes {
		if b.Name == concrete.Name {
			return &b.class
		}
	}
	b := &box{Concrete: concrete}
	a.boxes = append(a.boxes, b)
	return &b.class
}

// compare notes that == is applied to values of type t.
func (a *flows) compare(t *core.Type, c *class) {
	t = withoutArrays(t)
	if t.Kind() == op.Ref {
		c.find().compared = including(c.find().compared, t.Elem())
	}
	for i := range t.NumFields() {
		a.compare(t.Field(i).Type, a.part(t, i, c))
	}
}
