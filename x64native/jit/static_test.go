//go:build amd64 || arm64

package jit_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/x64native/jit"
	"github.com/residua/residua/x64native/pipeline"
)

const machines = `
type Node struct { Value int; Next *Node }
type Prog struct { Code []int; Names map[string]int; Tree *Node }
type VM struct { Prog *Prog; Mem []int; Rows [][]int; Shown []int; Limit int; Rom [2]int }

func tick()
func look(p *Prog) int
func touch(vm *VM)

func Run(vm *VM) int { vm.Mem[0] = 9; return vm.Prog.Code[0] + vm.Limit + len(vm.Shown) }
func ByValue(vm VM) int { return vm.Shown[0] + vm.Limit }
func Rows(code []int, vm *VM) int { vm.Rows[len(vm.Rows)-1][0] = 9; return code[0] }
func Rom(vm *VM) int { vm.Mem[0] = 9; return vm.Rom[0] }
func Flat(code, mem, input []int) int { mem[0] = 9; return code[0] + input[0] }
func Local(code, mem []int) int { vm := VM{Mem: mem, Shown: code}; return vm.step() }
func (vm *VM) step() int { copy(vm.Mem[1:], []int{9}); return vm.Shown[1] }
func Grow(code, mem []int) int { mem[:3][2] = 9; return code[0] }
func Scribble(code, input []int) int { code[0] = 9; return input[0] }
func Walk(vm *VM) int { return vm.Prog.Tree.Next.Next.Value }
func Find(list, n *Node) bool {
	for ; list != nil; list = list.Next { if list == n { return true } }
	return false
}
func Meet(list, other *Node) bool { return Find(list, other.Next.Next) }
func Ticks(vm *VM) int { tick(); return vm.Prog.Code[0] + vm.Limit }
func Touches(vm *VM) int { touch(vm); return vm.Prog.Code[0] }
func Look(p *Prog) int { if p.Code[0] == 0 { return 0 }; return look(p) }
func Wrap(p *Prog) { touch(&VM{Prog: p}) }
func Inner(vm *VM) int { return look(vm.Prog) }
func Back(p *Prog) Prog { return *p }`

type (
	chain struct {
		Value int
		Next  *chain
	}
	guest struct {
		Code  []int
		Names map[string]int
		Tree  *chain
	}
	guestVM struct {
		Prog  *guest
		Mem   []int
		Rows  [][]int
		Shown []int
		Limit int
		Rom   [2]int
	}
)

func (e engine) fails(u *jit.Unit, words string, args ...any) {
	e.Helper()
	refused[*jit.ArgumentError](e, second(u.Call(background, args...)), words)
}

func ring(values ...int) *chain {
	nodes := make([]chain, len(values))
	for i, v := range values {
		nodes[i] = chain{v, &nodes[(i+1)%len(nodes)]}
	}
	return &nodes[0]
}

func TestStaticFieldIsEmptyOrEqual(t *testing.T) {
	onEngines(t, func(e engine) {
		code, mem, cache := []int{1, 2}, []int{0}, jit.Cached(jit.NewCache(4))
		for _, tier := range []jit.Option{nil, nil, jit.Tiered(1)} {
			u := e.compile(machines, "Run", jit.Static("vm.Prog.Code", code), jit.Static("vm.Limit", 10), cache, tier)
			for _, same := range [][]int{nil, {}, code, {1, 2}} {
				e.returns(u, list(&guestVM{Prog: &guest{Code: same}, Mem: mem, Shown: same[:0]}), 11)
			}
			e.returns(u, list(&guestVM{Prog: &guest{}, Mem: mem, Limit: 10, Shown: code}), 13)
			e.fails(u, "static vm.Limit: the caller's field holds another", &guestVM{Prog: &guest{}, Mem: mem, Limit: 3})
			var slot jit.Slot[*guestVM, int]
			must(slot.Publish(u))(e)
			frame := u.NewFrame()
			for _, other := range [][]int{{1}, {1, 3}, {1, 2, 3}} {
				vm := &guestVM{Prog: &guest{Code: other}, Mem: mem}
				jit.Set(frame, 0, vm)
				for _, err := range []error{second(u.Call(background, vm)), second(slot.Call(background, vm)), frame.Call(background)} {
					refused[*jit.ArgumentError](e, err, "static vm.Prog.Code: the caller's field holds another")
				}
			}
		}
		u := e.compile(machines, "Run", jit.Static("vm.Prog.Code", code))
		code[1]++
		e.fails(u, "holds another", &guestVM{Prog: &guest{Code: code}, Mem: mem})

		u = e.compile(machines, "ByValue", jit.Static("vm.Shown", []int{4}))
		e.returns(u, list(guestVM{Shown: []int{4}, Limit: 1}), 5)
		e.fails(u, "holds another", guestVM{Shown: []int{5}})

		u = e.compile(machines, "Walk", jit.Static("vm.Prog.Tree", ring(1, 2, 3)))
		e.returns(u, list(&guestVM{Prog: &guest{Tree: ring(1, 2, 3)}}), 3)
		e.fails(u, "holds another", &guestVM{Prog: &guest{Tree: ring(1, 2, 3, 1)}})

		const text = "core 1\nfunc F(t {sum{none, some i8}, int}) -> int {\nn = extract t, 1\nreturn n\n}"
		some := func(n int) jit.Variant { return jit.Variant{Index: 1, Payload: n} }
		u = e.compile(text, "F", jit.Static("t.0", some(4)))
		e.returns(u, list(list(some(4), 1)), 1)
		e.fails(u, "holds another", list(some(0), 1))
	})
}

func TestStaticValueSharesNoWrittenMemory(t *testing.T) {
	const shares = "shares memory with parameter"
	onEngines(t, func(e engine) {
		all := []int{1, 2, 3, 4}
		code, rest := all[2:], all[:2]
		flat := e.compile(machines, "Flat", jit.Static("code", code))
		e.returns(flat, list(rest, code), 6)
		e.fails(flat, shares+" mem", all[3:], rest)
		type in struct{ Mem, Input []int }
		bound := must(jit.Bind[in, int](flat))(e)
		refused[*jit.ArgumentError](e, second(bound.Call(background, in{all, rest})), shares)

		e.fails(e.compile(machines, "Local", jit.Static("code", code)), shares, code)
		e.fails(e.compile(machines, "Grow", jit.Static("code", code)), shares, rest)
		e.fails(e.compile(machines, "Scribble", jit.Static("code", code)), shares, code)
		rows := e.compile(machines, "Rows", jit.Static("code", code))
		e.returns(rows, list(&guestVM{Rows: [][]int{rest}, Mem: code}), 3)
		e.fails(rows, shares, &guestVM{Rows: [][]int{rest, code}})

		run, other := e.compile(machines, "Run", jit.Static("vm.Prog.Code", code)), slices.Clone(code)
		e.fails(run, shares, &guestVM{Prog: &guest{}, Mem: code})
		e.fails(run, shares, &guestVM{Prog: &guest{Code: code}, Mem: code})
		e.fails(run, shares, &guestVM{Prog: &guest{Code: other}, Mem: other})
		e.returns(run, list(&guestVM{Prog: &guest{Code: other}, Mem: code}), 3)

		rom, vm := e.compile(machines, "Rom", jit.Static("vm.Rom", [2]int{5, 6})), &guestVM{Mem: rest, Rom: [2]int{5, 6}}
		e.returns(rom, list(vm), 5)
		vm.Mem = vm.Rom[:]
		e.fails(rom, shares, vm)
	})
}

func TestStaticPointerIsNotComparedWithItsOriginal(t *testing.T) {
	onEngines(t, func(e engine) {
		first := &chain{1, &chain{2, nil}}
		find := must(jit.Bind[*chain, bool](e.compile(machines, "Find", jit.Static("list", first))))(e)
		e.equal(must(find.Call(background, &chain{2, nil}))(e), false)
		refused[*jit.ArgumentError](e, second(find.Call(background, first.Next)), "compares pointers")
		meet := e.compile(machines, "Meet", jit.Static("list", first))
		e.returns(meet, list(ring(make([]int, 200)...)), false)
		e.fails(meet, "compares pointers", &chain{Next: &chain{Next: first}})
	})
}

func TestHostCannotChangeAStaticField(t *testing.T) {
	onEngines(t, func(e engine) {
		var vm *guestVM
		var change func()
		options := []jit.Option{jit.Static("vm.Prog.Code", []int{1}), jit.Grants{"tick": func() { change() }, "touch": func(*guestVM) { change() }}}
		ticks, touches := e.compile(machines, "Ticks", append(options, jit.Static("vm.Limit", 2))...), e.compile(machines, "Touches", options...)
		for _, c := range []struct {
			unit   *jit.Unit
			change func()
			legal  bool
		}{
			{ticks, func() { vm.Mem = []int{7} }, true},
			{ticks, func() { vm.Prog.Code = []int{1} }, true},
			{ticks, func() { vm.Prog.Code = []int{7} }, false},
			{ticks, func() { vm.Prog = &guest{} }, false},
			{ticks, func() { vm.Limit++ }, false},
			{touches, func() { vm.Limit++ }, true},
			{touches, func() { vm.Prog.Code[0]++ }, false},
		} {
			vm, change = &guestVM{Prog: &guest{Code: []int{1}}, Limit: 2}, c.change
			_, err := must(jit.Bind[*guestVM, int](c.unit))(e).Call(background, vm)
			if c.legal {
				is(e, err, nil)
			} else {
				refused[*jit.ArgumentError](e, err, "a host function has changed")
			}
		}
	})
}

func TestStaticMapIsNeverSeenAsNil(t *testing.T) {
	hosts := jit.Grants{"look": func(p *guest) int { return len(p.Names) }, "touch": func(*guestVM) {}}
	named := &guest{Code: []int{1}, Names: map[string]int{"a": 1}}
	for entry, path := range map[string]string{"Look": "p", "Wrap": "p", "Back": "p", "Inner": "vm.Prog"} {
		refused[*jit.ArgumentError](t, second(jit.Compile(parse(t, machines), entry, hosts, jit.Static(path, named))), "nil in its copy")
	}
	e := engine{t, nil}
	e.returns(e.compile(machines, "Look", hosts, jit.Static("p", &guest{Code: []int{1}})), nil, 0)
	e.returns(e.compile(machines, "Look", jit.Static("p", &guest{Code: []int{0}, Names: named.Names})), nil, 0)
	e.returns(e.compile(machines, "Touches", hosts, jit.Static("vm.Prog", named)), list(&guestVM{Prog: named}), 1)
	e.returns(e.compile(machines, "Inner", hosts, jit.Static("vm.Limit", 1)), list(&guestVM{Prog: named}), 1)
}

func TestStaticOriginalComesThroughAHostOrAnInterface(t *testing.T) {
	const src = `
type Node struct { Value int; Next *Node }
type Pair struct { N int; Cells []int }
func node() (int, *Node)
func cells() []int
func fill([]int)
func Given(n *Node) bool { _, other := node(); return n == other }
func Written(code []int) int { cells()[0] = 9; return code[0] }
func Filled(code, mem []int) int { fill(mem); return code[0] }
func Boxed(n, other *Node) bool { return any(n) == any(other) }
func Held(n *Node, x any) bool { return x == any(n) }
func Unboxed(code []int, xs []any) int { xs[1].(Pair).Cells[0] = 9; return code[0] }`
	type pair struct {
		N     int
		Cells []int
	}
	onEngines(t, func(e engine) {
		n, code := &chain{Value: 1}, []int{1}
		var theNode *chain
		var theCells []int
		for _, c := range []struct {
			entry, static string
			args          func() []any
			want          any
		}{
			{"Given", "n", func() []any { return nil }, false},
			{"Written", "code", func() []any { return nil }, 1},
			{"Filled", "code", func() []any { return list(theCells) }, 1},
			{"Boxed", "n", func() []any { return list(theNode) }, false},
			{"Held", "n", func() []any { return list(theNode) }, false},
			{"Unboxed", "code", func() []any { return list(list(nil, pair{0, theCells}, "x")) }, 1},
		} {
			u := e.compile(src, c.entry, jit.Static(c.static, map[string]any{"n": n, "code": code}[c.static]),
				jit.Type("Node", reflect.TypeFor[chain]()), jit.Type("Pair", reflect.TypeFor[pair]()),
				jit.Grant("node", func() (int, *chain) { return 0, theNode }),
				jit.Grant("cells", func() []int { return theCells }),
				jit.Grant("fill", func(cells []int) { cells[0] = 9 }))
			theNode, theCells = &chain{Value: 1}, []int{1}
			e.returns(u, c.args(), c.want)
			theNode, theCells = n, code
			e.fails(u, "shares memory", c.args()...)
		}
	})
}

func TestHostCannotWriteAStaticOriginalThroughNestedPointers(t *testing.T) {
	const src = machines + `
func hold(x any)
func Nested(code []int, vm *VM) int { touch(vm); return code[0] }
func Wrapped(code []int, vm *VM) int { touch(&VM{Prog: vm.Prog}); return code[0] }
func Linked(n *Node, vm *VM) int { touch(vm); return n.Value }
func Boxed(code []int, vm *VM) int { hold(vm.Prog); return code[0] }`
	onEngines(t, func(e engine) {
		write := func(p *guest) { p.Code[0], p.Tree.Next.Value = 9, 9 }
		hosts := jit.Grants{"touch": func(vm *guestVM) { write(vm.Prog) }, "hold": func(x any) { write(x.(*guest)) }}
		for entry, path := range map[string]string{"Nested": "code", "Wrapped": "code", "Boxed": "code", "Linked": "n"} {
			code, n := []int{1}, &chain{Value: 1}
			u := e.compile(src, entry, hosts, jit.Type("Prog", reflect.TypeFor[guest]()), jit.Static(path, map[string]any{"n": n, "code": code}[path]))
			e.returns(u, list(&guestVM{Prog: &guest{Code: []int{1}, Tree: ring(1)}}), 1)
			e.fails(u, "shares memory with parameter vm", &guestVM{Prog: &guest{Code: code, Tree: &chain{Next: n}}})
		}
	})
}

// A scribbler is a Go type that programs do not name.
type scribbler struct {
	cells []int
	node  *chain
}

func (s scribbler) Scribble()    { s.cells[0]++ }
func (s scribbler) Node() *chain { return s.node }

func TestGoCannotWriteAStaticOriginalThroughOpaqueValues(t *testing.T) {
	const src = `
type Node struct { Value int; Next *Node }
type Writer interface { Scribble(); Node() *Node }
type Env struct { Code []int; Table map[string][]int; Queue chan []int; Extra any }
func touch(*Env)
func Host(code []int, env *Env) int { touch(env); return code[0] }
func Field(env *Env) int { touch(env); return env.Code[0] }
func Method(code []int, w Writer) int { w.Scribble(); return code[0] }
func Result(n *Node, w Writer) int { w.Node().Value = 9; return n.Value }
func Compared(n *Node, w Writer) bool { return w.Node() == n }`
	type (
		env struct {
			Code  []int
			Table map[string][]int
			Queue chan []int
			Extra any
		}
		writer interface {
			Scribble()
			Node() *chain
		}
	)
	touch := jit.Grant("touch", func(e *env) {
		switch {
		case e.Table != nil:
			e.Table["code"][0]++
		case e.Queue != nil:
			(<-e.Queue)[0]++
		default:
			e.Extra.(scribbler).Scribble()
		}
	})
	holders := []func([]int) *env{
		func(cells []int) *env { return &env{Table: map[string][]int{"code": cells}} },
		func(cells []int) *env { return &env{Extra: scribbler{cells: cells}} },
		func(cells []int) *env {
			queue := make(chan []int, 1)
			queue <- cells
			return &env{Queue: queue}
		},
	}
	const changed = "its original was changed"
	onEngines(t, func(e engine) {
		for entry, path := range map[string]string{"Host": "code", "Field": "env.Code"} {
			for _, holding := range holders {
				code := []int{1}
				u := e.compile(src, entry, touch, jit.Static(path, code))
				e.returns(u, list(holding([]int{1})), 1)
				_, err := must(jit.Bind[*env, int](u))(e).Call(background, holding(code))
				refused[*jit.ArgumentError](e, err, changed)
				e.returns(u, list(holding([]int{1})), 1) // What the original holds between calls does not matter.
			}
		}
		code, n, bound := []int{1}, &chain{Value: 1}, jit.Type("Writer", reflect.TypeFor[writer]())
		for _, u := range []*jit.Unit{e.compile(src, "Method", bound, jit.Static("code", code)), e.compile(src, "Result", bound, jit.Static("n", n))} {
			e.returns(u, list(scribbler{[]int{1}, &chain{}}), 1)
			e.fails(u, changed, scribbler{code, n})
		}
		refused[*jit.ArgumentError](e, second(jit.Compile(parse(e, src), "Compared", bound, jit.Static("n", n))), "may compare pointers")
	})
}

func TestStaticOriginalComesThroughAnExtern(t *testing.T) {
	const src = `core 1
extern cell *int
extern indirect **int
func Written(p *int) -> int {
	q = extern cell
	store q, 9
	x = load p
	return x
}
func Read(p *int) -> int {
	q = extern cell
	x = load p
	y = load q
	sum = add x, y
	return sum
}
func Compared(p *int) -> bool {
	q = extern cell
	equal = same p, q
	return equal
}
func Moved(p *int) -> int {
	at = extern indirect
	q = load at
	store q, 9
	x = load p
	return x
}`
	onEngines(t, func(e engine) {
		p, target := new(1), new(1)
		compile := func(entry string, cell *int) *jit.Unit {
			return e.compile(src, entry, jit.Static("p", p), jit.Extern("cell", cell), jit.Extern("indirect", &target))
		}
		e.returns(compile("Written", new(1)), nil, 1)
		e.fails(compile("Written", p), "shares memory with extern cell")
		e.returns(compile("Read", p), nil, 2)
		e.returns(compile("Compared", new(1)), nil, false)
		e.fails(compile("Compared", p), "compares pointers")
		moved := compile("Moved", p)
		e.returns(moved, nil, 1)
		target = p
		e.fails(moved, "shares memory with extern indirect")
	})
}

// A guest that is really too large for a later stage takes seconds and half a gigabyte, so the stage's refusal is made here.
func TestGuestThatOutgrowsAStageSaysThatItIsInterpreted(t *testing.T) {
	const src = `func Run(code string, x int) int {
	for pc := 0; pc < len(code); pc++ {
		switch code[pc] {
		case '+': x++
		case '*': x *= x
		}
	}
	return x
}`
	e, guest := native(t), jit.Static("code", strings.Repeat("+*", 500))
	if info := e.compile(src, "Run", guest).Info(); info.Interprets || !strings.Contains(info.Specialization, "keys pc") {
		t.Errorf("the guest fits, but Interprets is %t:\n%s", info.Interprets, info.Specialization)
	}
	tooLarge := &core.LimitError{What: "instructions", Limit: 500}
	refuse := jit.Rewrite(func(a *pipeline.Artifact) error {
		if a.Final.Size() > int(tooLarge.Limit) {
			return tooLarge
		}
		return nil
	})
	u := e.compile(src, "Run", guest, refuse)
	if info := u.Info(); !info.Interprets || !strings.Contains(info.Specialization, "no keys were used") {
		t.Errorf("Interprets is %t:\n%s", info.Interprets, info.Specialization)
	}
	e.returns(u, list(-2), must(e.compile(src, "Run", guest).Call(background, -2))(t)...)
	is(t, second(jit.Compile(parse(t, src), "Run", guest, refuse, jit.MaxSize(100_000))), tooLarge)
}
