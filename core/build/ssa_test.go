package build_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/interp"
)

// run finishes a program and calls its first function.
func run(t testing.TB, b *build.Builder, args ...uint64) ([]uint64, error) {
	t.Helper()
	p, err := b.Program()
	if err != nil {
		t.Fatal(err)
	}
	checked, err := core.Check(p)
	if err != nil {
		t.Fatal(err)
	}
	results := make([]uint64, core.TupleOf(p.Funcs[0].Results...).NumWords())
	return results, interp.New(checked).Run(new(interp.Env), 0, args, results)
}

// A node of a random flow graph makes assignments, and then goes to one of three others by a variable's value.
type node struct {
	assigns []assignment
	on      int
	next    [3]int
}

// An assignment is to = x, or to = x*3 + y + 1.
type assignment struct {
	to, x, y int
	copies   bool
}

const numVars, numSteps = 5, 40

func randomGraph(rng *rand.Rand) []node {
	nodes := make([]node, 1+rng.IntN(10))
	for i := range nodes {
		n := &nodes[i]
		n.on, n.next = rng.IntN(numVars), [3]int{rng.IntN(len(nodes)), rng.IntN(len(nodes)), (i + 1) % len(nodes)}
		for range rng.IntN(4) {
			n.assigns = append(n.assigns, assignment{rng.IntN(numVars), rng.IntN(numVars), rng.IntN(numVars), rng.IntN(2) == 0})
		}
	}
	return nodes
}

// A variable is declared by its first assignment in the order of the nodes, which a jump may skip. Before that it reads as 1.
func declaredAt(nodes []node) (at [numVars][2]int) {
	for v := range at {
		at[v] = [2]int{len(nodes), 0}
		for i, n := range slices.Backward(nodes) {
			if j := slices.IndexFunc(n.assigns, func(a assignment) bool { return a.to == v }); j >= 0 {
				at[v] = [2]int{i, j}
			}
		}
	}
	return at
}

func simulate(nodes []node) []uint64 {
	declared, vars := declaredAt(nodes), make([]uint64, numVars)
	get := func(v, node, assign int) uint64 {
		if slices.Compare(declared[v][:], []int{node, assign}) >= 0 {
			return 1
		}
		return vars[v]
	}
	for step, i := 0, 0; step < numSteps; step++ {
		for j, a := range nodes[i].assigns {
			if x := get(a.x, i, j); a.copies {
				vars[a.to] = x
			} else {
				vars[a.to] = x*3 + get(a.y, i, j) + 1
			}
		}
		i = nodes[i].next[get(nodes[i].on, i, len(nodes[i].assigns))%3]
	}
	for v := range vars {
		vars[v] = get(v, len(nodes), 0)
	}
	return vars
}

func compile(nodes []node) *build.Builder {
	b := build.New()
	f := b.Func("f", slices.Repeat([]*core.Type{core.U64}, numVars)...)
	number := func(n uint64) build.Value { return f.Const(core.U64, n) }
	vars, steps := map[int]build.Var{}, f.Var("steps", number(0))
	get := func(v int) build.Value {
		if x, ok := vars[v]; ok {
			return f.Get(x)
		}
		return number(1)
	}
	blocks, done := make([]build.Block, len(nodes)), f.NewBlock()
	for i := range blocks {
		blocks[i] = f.NewBlock()
	}
	for i, n := range nodes {
		f.Start(blocks[i])
		f.If(f.Eq(f.Get(steps), number(numSteps)), func() { f.Goto(done) })
		f.Set(steps, f.Add(f.Get(steps), number(1)))
		for _, a := range n.assigns {
			value := get(a.x)
			if !a.copies {
				value = f.Add(f.Add(f.Mul(value, number(3)), get(a.y)), number(1))
			}
			if x, ok := vars[a.to]; ok {
				f.Set(x, value)
			} else {
				vars[a.to] = f.Var(fmt.Sprint("v", a.to), value)
			}
		}
		f.BranchTable(f.Rem(get(n.on), number(3)), []uint64{0, 1}, []build.Block{blocks[n.next[0]], blocks[n.next[1]]}, blocks[n.next[2]])
	}
	f.Start(done)
	f.Return(get(0), get(1), get(2), get(3), get(4))
	return b
}

func TestRandomFlow(t *testing.T) {
	for seed := range uint64(3000) {
		nodes := randomGraph(rand.New(rand.NewPCG(seed, 0)))
		b := compile(nodes)
		got, err := run(t, b)
		p, _ := b.Program()
		if want := simulate(nodes); err != nil || !slices.Equal(got, want) {
			t.Fatalf("seed %d: got %v, %v, want %v\n%v", seed, got, err, want, p)
		}
		if v, ok := redundantParam(p.Funcs[0]); ok {
			t.Fatalf("seed %d: parameter %d is redundant\n%v", seed, v, p)
		}
	}
}

// redundantParam finds a block parameter that nothing uses, or that only ever gets one value.
func redundantParam(f *core.Func) (core.Value, bool) {
	inputs, used := map[core.Value][]core.Value{}, map[core.Value]bool{}
	use := func(values ...core.Value) {
		for _, v := range values {
			used[v] = true
		}
	}
	for _, b := range f.Blocks {
		for _, in := range b.Instrs {
			use(in.Args...)
		}
		use(b.End.Args...)
		for _, e := range b.End.Edges {
			for i, param := range f.Blocks[e.To].Params {
				if v := e.Args[i]; v != param && !slices.Contains(inputs[param], v) {
					inputs[param] = append(inputs[param], v)
					use(v)
				}
			}
		}
	}
	for _, b := range f.Blocks[1:] {
		for _, param := range b.Params {
			if len(inputs[param]) < 2 || !used[param] {
				return param, true
			}
		}
	}
	return 0, false
}

// shapes are functions of n statements on which a careless construction is quadratic.
var shapes = map[string]func(f *build.Func, c build.Value, n int) build.Value{
	"LongLived": func(f *build.Func, c build.Value, n int) build.Value {
		vars := make([]build.Var, n)
		for i := range vars {
			vars[i] = f.Var("v", f.Int(0))
			f.If(c, func() { f.Set(vars[i], f.Int(1)) })
		}
		sum := f.Int(0)
		for _, v := range vars {
			sum = f.Add(sum, f.Get(v))
		}
		return sum
	},
	"ElseIf": func(f *build.Func, c build.Value, n int) build.Value {
		var rest func() build.Value
		rest = func() build.Value {
			n--
			if n < 0 {
				return f.Int(0)
			}
			return f.Choose(f.Not(c), func() build.Value { return f.Int(-1) }, func() build.Value { return f.Add(rest(), f.Int(1)) })
		}
		return rest()
	},
	"Loops": func(f *build.Func, _ build.Value, n int) build.Value {
		sum := f.Var("sum", f.Int(0))
		for range n {
			f.Range(f.Int(2), func(i build.Value) { f.Set(sum, f.Add(f.Get(sum), i)) })
		}
		return f.Get(sum)
	},
}

func buildShape(name string, n int) *build.Builder {
	b := build.New()
	f := b.Func(name, core.Int)
	f.Return(shapes[name](f, f.Param("c", core.Bool), n))
	return b
}

func TestLargeFunctions(t *testing.T) {
	for name := range shapes {
		if got, err := run(t, buildShape(name, 5000), 1); err != nil || got[0] != 5000 {
			t.Errorf("%s gives %v, %v", name, got, err)
		}
	}
}

func BenchmarkBuild(b *testing.B) {
	for name := range shapes {
		for _, n := range []int{3, 1000, 10000} {
			b.Run(fmt.Sprintf("%s/%d", name, n), func(b *testing.B) {
				for b.ReportAllocs(); b.Loop(); {
					if _, err := buildShape(name, n).Program(); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
