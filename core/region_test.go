package core_test

import (
	"errors"
	"flag"
	"math/rand/v2"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
)

var pointerPrograms = flag.Int("pointers", 5000, "how many random pointer programs to check")

// This file holds region inference to a model. Random programs link up nodes of
// two pointers; each that the checker accepts runs on objects that know when they are misused.

type action int

const (
	allocate action = iota // x = a new node
	constant               // x = the constant node
	follow                 // x = y.field
	link                   // y.field = z
	write                  // y.number = 0
	invoke                 // x = callee(y, z)
	leave                  // return y
	maybe                  // if the model likes: body
	repeat                 // while the model likes: body
)

type step struct {
	action
	x, y, z, field, callee int
	body                   []step
}

const numPointers, numCallees = 4, 3

func randomSteps(rng *rand.Rand, depth int) []step {
	actions := []action{allocate, allocate, constant, follow, follow, link, link, write, invoke, leave, maybe, repeat}
	steps := make([]step, 1+rng.IntN(5))
	for i := range steps {
		s := &steps[i]
		*s = step{actions[rng.IntN(len(actions))], rng.IntN(numPointers), rng.IntN(numPointers), rng.IntN(numPointers), rng.IntN(2), 1 + rng.IntN(numCallees), nil}
		if s.action >= maybe && depth < 2 {
			s.body = randomSteps(rng, depth+1)
		}
	}
	return steps
}

func buildPointers(bodies [][]step) *build.Builder {
	node, define := core.DeclareRecord("node")
	ref := core.RefTo(node)
	define(core.Field{Name: "left", Type: ref}, core.Field{Name: "right", Type: ref}, core.Field{Name: "number", Type: core.Int})
	b := build.New()
	data := b.Data(core.Data{Type: node, Bytes: make([]byte, 24), Links: []core.Link{{Offset: 0}, {Offset: 8}}})
	var funcs []*build.Func
	var vars [][numPointers]build.Var
	for range bodies {
		f := b.Func("", ref)
		funcs = append(funcs, f)
		vars = append(vars, [...]build.Var{f.Var("", f.Param("", ref)), f.Var("", f.Param("", ref)), f.Var("", f.Scratch(node)), f.Var("", f.Scratch(node))})
	}
	for i, f := range funcs {
		var emit func([]step)
		emit = func(steps []step) {
			for _, s := range steps {
				x, y, z := vars[i][s.x], f.Get(vars[i][s.y]), f.Get(vars[i][s.z])
				[]func(){
					allocate: func() { f.Set(x, f.Scratch(node)) },
					constant: func() { f.Set(x, f.Data(data, ref)) },
					follow:   func() { f.Set(x, f.Load(f.Field(y, s.field))) },
					link:     func() { f.Store(f.Field(y, s.field), z) },
					write:    func() { f.Store(f.Field(y, 2), f.Int(0)) },
					invoke:   func() { f.Set(x, f.Call(funcs[s.callee], y, z)[0]) },
					leave:    func() { f.Return(y) },
					maybe:    func() { f.If(f.Bool(true), func() { emit(s.body) }) },
					repeat:   func() { f.While(func() build.Value { return f.Bool(true) }, func() { emit(s.body) }) },
				}[s.action]()
			}
		}
		emit(bodies[i])
		f.Return(f.Get(vars[i][0]))
	}
	return b
}

type modelNode struct {
	fields                   [2]*modelNode
	dead, constant, borrowed bool
}

type model struct {
	rng      *rand.Rand
	bodies   [][]step
	constant *modelNode
	fuel     int
	misuse   string
}

type modelFrame struct {
	vars [numPointers]*modelNode
	own  map[*step]*modelNode
}

func (m *model) call(fn int, y, z *modelNode) *modelNode {
	f := modelFrame{[...]*modelNode{y, z, {}, {}}, map[*step]*modelNode{}}
	f.own[new(step)], f.own[new(step)] = f.vars[2], f.vars[3]
	result, left := m.run(&f, m.bodies[fn])
	for _, n := range f.own {
		n.dead = true
	}
	if !left {
		return f.vars[0]
	}
	return result
}

func (m *model) run(f *modelFrame, steps []step) (result *modelNode, left bool) {
	for i := range steps {
		s := &steps[i]
		y, z := f.vars[s.y], f.vars[s.z]
		m.fuel--
		if m.fuel < 0 || follow <= s.action && s.action <= write && !m.touch(y, s.action) {
			return nil, true
		}
		switch s.action {
		case allocate:
			if old := f.own[s]; old != nil {
				old.dead = true
			}
			f.own[s] = new(modelNode)
			f.vars[s.x] = f.own[s]
		case constant:
			f.vars[s.x] = m.constant
		case follow:
			f.vars[s.x] = y.fields[s.field]
		case link:
			y.fields[s.field] = z
		case invoke:
			f.vars[s.x] = m.call(s.callee, y, z)
		case leave:
			return y, true
		case maybe, repeat:
			for again := true; again && m.rng.IntN(3) > 0; again = s.action == repeat {
				result, left = m.run(f, s.body)
				if left {
					return result, true
				}
			}
		}
	}
	return nil, false
}

// touch reports whether the run may go on after an access to n.
func (m *model) touch(n *modelNode, a action) bool {
	switch {
	case n == nil:
	case n.dead:
		m.misuse = "uses scratch that is gone"
	case n.constant && a != follow:
		m.misuse = "writes a constant"
	case n.borrowed && a == link:
		m.misuse = "stores a view in borrowed memory"
	default:
		return true
	}
	m.fuel = 0
	return false
}

func misuseIn(bodies [][]step, rng *rand.Rand) string {
	for range 10 {
		m := model{rng: rng, bodies: bodies, constant: &modelNode{constant: true}, fuel: 100}
		argument := &modelNode{borrowed: true}
		m.constant.fields, argument.fields = [2]*modelNode{m.constant, m.constant}, [2]*modelNode{argument, argument}
		m.touch(m.call(0, argument, argument), follow)
		if m.misuse != "" {
			return m.misuse
		}
	}
	return ""
}

func TestRegionsAgainstModel(t *testing.T) {
	accepted, misuses := 0, map[string]bool{}
	for seed := range uint64(*pointerPrograms) {
		rng := rand.New(rand.NewPCG(seed, 0))
		bodies := make([][]step, 1+numCallees)
		for i := range bodies {
			bodies[i] = randomSteps(rng, min(i, 1+i%2))
		}
		misuse := misuseIn(bodies, rng)
		p, err := buildPointers(bodies).Program()
		if err == nil {
			checked, _ := core.Check(p)
			err = checked.CheckEntry(0)
			if err == nil && checked.UsesHeap(0) {
				err = errors.New("it needs write barriers")
			}
		}
		if errors.As(err, new(*core.LimitError)) || err == nil && misuse != "" {
			t.Fatalf("seed %d: the program %s, and the checker says %v\n%v", seed, misuse, err, p)
		}
		misuses[misuse] = true
		if err == nil {
			accepted++
		}
	}
	if accepted < *pointerPrograms/20 || len(misuses) != 4 {
		t.Errorf("the checker accepted only %d programs, or the model saw only %v", accepted, misuses)
	}
}
