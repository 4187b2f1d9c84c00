package run

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"sort"
	"strconv"
)

func apply(f func(int) int, n, times int) int {
	if times == 0 {
		return n
	}
	return apply(f, f(n), times-1)
}

func counter(step int) func() int {
	n := 0
	return func() int { n += step; return n }
}

func (Case) Closures(x, y int) int {
	calls := 0
	add := func(n int) int { calls++; return n + x }
	twice := func(n int) int { return add(add(n)) }
	var gcd func(a, b int) int
	gcd = func(a, b int) int {
		if calls++; b == 0 {
			return a
		}
		return gcd(b, a%b)
	}
	a, b := counter(x), counter(y)
	a()
	return mix(apply(twice, y, 3), apply(fib, 5, 2), gcd(x, y), a(), b(), calls, func() int { y++; return y }(), y)
}

type cursor struct{ at int }

func (c *cursor) next() { c.at += 2 }

func (Case) LoopVariables(x, y int) (n int) {
	for i := 0; i < 9; i++ {
		skip := func() { i += x & 1 }
		skip()
		n = mix(n, i)
	}
	for c := (cursor{y & 3}); c.at < 9; c.next() {
		if c.at == 4 {
			continue
		}
		n = mix(n, c.at)
	}
	return n
}

func (Case) MethodValues(x, y int) int {
	p := point{x, y}
	sum, move, plain := p.sum, p.move, (*point).move
	move(5)
	plain(&p, 1)
	root := math.Sqrt
	return mix(sum(), point.sum(p), int(root(81)))
}

type handler struct {
	name string
	run  func(*vm)
}

var handlers = [...]handler{
	{"one", func(m *vm) { m.push(1) }},
	{"add", addTop},
	3: {"drop", func(m *vm) { m.pop() }},
}

func addTop(m *vm) { m.push(m.pop() + m.pop()) }

func (Case) Dispatch(x, y int) int {
	var m vm
	m.push(y)
	m.push(7)
	handlers[x].run(&m)
	f := math.Floor
	if y > 1 {
		f = math.Ceil
	}
	return mix(m.sp, m.pop(), len(handlers[x].name), int(f(2.5)), bit(handlers[y&3].run == nil))
}

var (
	primes  = []int{2, 3, 5, 7, 11}
	names   = [...]string{"zero", 2: "two"}
	grid    = [][]point{{{1, 2}}, nil, {{3, 4}, {5, 6}}}
	origin  = &point{8, 9}
	scale   = 3
	doubled = scale * 2
	squares = func() (t [300]uint16) {
		for i := range t {
			t[i] = uint16(i * i * doubled)
		}
		return
	}()
	rows, width = triangle()
	magic       = []byte("\x7fELF")
)

func triangle() ([][]int, int) {
	cells, rows := make([]int, 6), make([][]int, 3)
	for i := range rows {
		rows[i], cells = cells[:i+1], cells[i+1:]
		rows[i][i] = primes[i]
	}
	return rows, len(rows)
}

func describe() {
	own := primes[0]
	own++
	_ = fmt.Sprint(primes, names, grid)
}

func (Case) Tables(x, y int) int {
	own := names
	own[1] = "one"
	row := grid[x&3][:]
	return mix(mix(primes...), len(names[y&1]), len(own[y&1]), len(row), origin.sum(), int(squares[uint8(y)]),
		mix(rows[x%width]...), cap(rows[0]), hashText(magic), int([...]int8{1, -2, 3, -4, 5}[y&3]))
}

var errEmpty = errors.New("empty")

func check(n int) (int, error) {
	switch n {
	case 0:
		return 0, errEmpty
	case 1:
		return 0, io.EOF
	case 2:
		return 0, errors.New("empty")
	}
	return n, nil
}

func (Case) Errors(x, y int) int {
	n, err := check(x)
	if err != nil && y == 3 {
		panic(err)
	}
	return mix(n, bit(err == nil), bit(err == errEmpty), bit(errors.Is(err, io.EOF)), hashText(err.Error()))
}

type opcode uint8

func (o opcode) String() string { return names[o%3] }

func (Case) Panics(x, y int) int {
	switch x {
	case 0:
		panic("100% plain")
	case 1:
		panic(fmt.Sprintf("%d%% of %5.2f is %q, %v %x %T", y, 1.5, names[0], y > 0, uint8(y), opcode(1)))
	case 2:
		panic("bad " + names[2] + " at " + strconv.Itoa(y))
	case 3:
		panic(fmt.Errorf("op %v (%d): %w", opcode(y), opcode(y), errEmpty))
	case 7:
		panic(fmt.Sprint("a", y, y, "b"))
	}
	panic(y)
}

const tracing = false

var verbose bool

func trace(n int) {
	if !tracing {
		return
	}
	fmt.Println(n)
}

func (Case) Unreached(x, y int) int {
	if trace(x); verbose && x > 0 {
		fmt.Println(map[int]int{x: y})
	}
	return x
}

func (Case) Sorting(x, y int) (n int) {
	var values, organ [200]int
	for i := range values {
		values[i], organ[i] = (i*i*x+y)%97, min(i, 200-i)^i&x
	}
	words := []string{"b", "ab", "", names[y&1]}
	slices.Sort(values[:])
	sort.Ints(organ[:])
	sort.Strings(words)
	for i, w := range slices.Backward(words) {
		n = mix(n, i, hashText(w))
	}
	for v := range slices.Values(primes) {
		n += v
	}
	for i := range slices.All(primes) {
		n += i
	}
	return mix(n, mix(values[:]...), mix(organ[:]...))
}

func resultAndPointer(x int) (r int, p *int) { return x, &r }

func resultAndClosure(x int) (r int, get func() int) { return x, func() int { return r } }

func swappedResults(x int) (a, b [40]int, p *[40]int) {
	a[0], b[0] = x, 2
	return b, a, &a
}

func (Case) ReturnAssignsNamedResults(x, y int) int {
	r, p := resultAndPointer(x)
	*p += y
	_, get := resultAndClosure(y)
	a, b, q := swappedResults(x)
	q[1] = y
	return mix(r, *p, get(), a[0], a[1], b[0], q[0])
}
