package screen

// This file is the part of the analysis for views that pass through host functions and interfaces.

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

// callHost takes a granted function to write to the plain data behind its arguments.
func (a *flows) callHost(f *funcClasses, in *core.Instr) {
	host := &a.program.Hosts[in.Imm]
	if host.Kind != core.Granted {
		a.show(f, in.Args, tested)
		return
	}
	a.show(f, in.Args, int(in.Imm))
	for _, v := range in.Args {
		if t := f.Types[v]; t.Kind().IsView() && t.Writable() && !t.Elem().HasPointers() {
			f.write(v, t.Elem())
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
