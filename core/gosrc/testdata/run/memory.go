package run

type point struct{ x, y int }

type shape struct {
	point
	*style
	name    string
	corners [3]point
}

type style struct{ width int }

func (p point) sum() int    { return p.x + p.y }
func (p *point) move(d int) { p.x += d }
func (s *style) widen()     { s.width++ }

func (Case) Structs(x, y int) int {
	a := shape{point: point{x, y}, name: "a"}
	if x != 3 {
		a.style = &style{5}
	}
	b := a
	b.corners[1].y, b.x = 4, 9
	same := a == b
	b.move(2)
	b.widen()
	b.corners[y&1].move(x)
	a.width, a.style = 1, &style{77}
	return mix(a.sum(), b.sum(), a.width, b.width, bit(same), b.corners[1].sum(), bit(a.point == point{1, 2}))
}

type matrix [8][8]int

type machine struct {
	regs  matrix
	tag   string
	depth int
	cache map[string]int
}

func (m matrix) transposed() (t matrix) {
	for i := range m {
		for j, v := range m[i] {
			t[j][i] = v
		}
	}
	return t
}

func (m matrix) spoil(other *matrix) int {
	other[0][1] = 50
	m[0][0]++
	return m[0][0] + m[0][1]
}

func swapped(a, b matrix) (matrix, int, matrix) { return b, 1, a }

func (Case) LargeValues(x, y int) int {
	var a matrix
	a[x&7][y&7], a[0][1] = 5, 6
	b := a.transposed()
	equal := a == b
	n := a.spoil(&a)
	a, b = b, a
	a, _, b = swapped(a, b)
	m := machine{regs: a, tag: "m"}
	k := m
	k.regs[1] = [8]int{7: x}
	m.regs = matrix{}
	all := [2]machine{m, k}
	for _, each := range all {
		each.depth++
		n = mix(n, each.regs[1][7], each.regs[0][1], each.depth)
	}
	return mix(n, bit(equal), bit(b.transposed() == a), all[1].depth, a.transposed()[y&7][x&7])
}

func (Case) Slices(x, y int) int {
	var array [8]int
	s := array[1:4]
	t := s[x:y]
	u := s[:2:3]
	for i := range t {
		t[i] = i + 1
	}
	copy(array[1:], array[:])
	clear(u[:1])
	var none []int
	return mix(len(t), cap(t), cap(u), bit(none == nil), bit(t[:0] == nil), bit(none[:0] == nil), mix(array[:]...))
}

func (Case) ArrayConversions(x, y int) int {
	s := []int{1, 2, 3, 4}[x&3:]
	a, p := [2]int(s), (*[2]int)(s)
	p[0] = y
	return mix(a[0], s[0], len([0]int(s)))
}

func (Case) NilPointers(x, y int) int {
	var p *machine
	if y > 0 {
		p = new(machine)
	}
	switch x {
	case 0:
		return p.depth
	case 1:
		_ = *p
	case 2:
		return bit(&p.regs != nil)
	case 3:
		return bit(&*p == nil)
	case 7:
		return len(p.regs)
	}
	return 0
}

type stack[T any] struct {
	items []T
	n     int
}

func newStack[T any]() *stack[T] { return &stack[T]{items: make([]T, 4)} }
func (s *stack[T]) push(v T)     { s.items[s.n] = v; s.n++ }
func (s *stack[T]) pop() T       { s.n--; return s.items[s.n] }
func (s *stack[T]) reset()       { s.items, s.n = make([]T, 2, 8), 0 }

func choose(n int) []int {
	if n > 1 {
		return []int{1, 2, n}
	}
	var own [2]int
	return own[:]
}

func (Case) Constructors(x, y int) int {
	a, b, c := newStack[int](), newStack[int](), newStack[point]()
	for i := range x {
		a.push(i)
	}
	b.reset()
	b.push(y)
	c.push(point{x, y})
	p, q := choose(x), choose(y)
	p[0] = 9
	return mix(a.pop(), b.pop(), c.pop().sum(), cap(b.items), mix(p...), mix(q...), *new(x + 1), len(make([]byte, y&15, 8)))
}

type node struct {
	value int
	next  *node
}

func (Case) Lists(x, y int) (n int) {
	var pool [5]node
	var head *node
	for i := range pool {
		pool[i] = node{i * x, head}
		head = &pool[i]
	}
	for p := head; p != nil; p = p.next {
		n = mix(n, p.value, bit(p == &pool[y&3]))
	}
	for _, p := range []*point{{1, 2}, {x: x}} {
		n += p.sum()
	}
	return n
}

type vm struct {
	stack [8]int
	sp    int
}

func (m *vm) push(v int) { m.stack[m.sp] = v; m.sp++ }
func (m *vm) pop() int   { m.sp--; return m.stack[m.sp] }

func (Case) Order(x, y int) int {
	var m vm
	for i := range 7 {
		m.push(i*x + y)
	}
	m.stack[m.sp-1] += m.pop()
	a := m.sp + m.pop()*10
	b, c := m.sp, m.pop()
	s := m.stack[m.sp-1 : m.pop()&1+6]
	p := point{m.sp, m.pop()}
	i := 0
	i, s[i] = 1, 42
	return mix(a, b, c, len(s), p.x, i, mix(m.stack[:]...))
}

type number interface{ ~int | ~float64 | ~uint8 }

func total[T number](values ...T) (sum T) {
	type cell struct{ v T }
	for _, v := range values {
		sum += cell{v}.v*2 + 1
	}
	return sum / T(2)
}

func sumOf[T interface{ sum() int }](a, b T) int { return a.sum() - b.sum() }

func first[A ~[2]E | ~[3]E, E any](a A, i int, v E) E { a[i] = v; return a[0] }

func (Case) Generics(x, y int) int {
	return mix(total(x, y), int(total(uint8(x), 200)), int(10*total(1.5, float64(y%9))), total[int](),
		sumOf(point{x, 1}, point{y, 2}), sumOf(&shape{}, &shape{point: point{x, y}}), first([3]int{1}, x&1, y))
}

var slots = 3

func ring(size int) []int { return make([]int, size, 2*size) }

func (Case) KnownSizes(x, y int) int {
	n := 4
	a, b := ring(n+1), make([]byte, uint8(slots)<<1)
	a[x], b[y] = 1, 2
	return mix(len(a), cap(a), len(b), mix(a...))
}

var tail = struct{ rest []int }{primes[2:]}

func (Case) SharedTables(x, y int) int { return tail.rest[x] + cap(tail.rest) }

var (
	noItems  = []int{}
	nilItems []int
	emptied  = primes[:0:0]
)

func (Case) Empty(x, y int) int {
	var nothing struct{}
	var none [0]int
	return mix(bit(noItems == nil), bit(nilItems == nil), bit(emptied == nil), bit([]byte("") == nil), bit(&nothing == nil),
		bit(none[:] == nil), bit(make([]int, 0) == nil), bit(none == [0]int{}), len(none[x:]))
}
