// Package heap is as package run, for programs that use Go's heap.
package heap

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
)

// Case has the programs as its methods. They take two integers and return one.
type Case struct{}

func mix(values ...int) (h int) {
	for _, v := range values {
		h = h*1000003 + v
	}
	return h
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

func hash(s string) int {
	h := len(s)
	for i := range len(s) {
		h = h*131 + int(s[i])
	}
	return h
}

func (Case) Append(x, y int) int {
	var s []int
	for i := range x & 31 {
		s = append(s, i, y)
	}
	shared := make([]int, 1, 4)
	a, b := append(shared, x), append(shared, y)
	rows := append([][40]int{{1}}, [40]int{39: x})
	text := append([]byte("ab"), "cd"...)
	return mix(mix(append(s, s...)...), a[1], b[1], rows[1][39], hash(string(text)), bit(append([]int(nil), s[:0]...) == nil))
}

func (Case) Make(x, y int) int {
	s := make([]int32, x%1000, y%1000)
	large := make([]byte, 1<<20)
	return mix(len(s), cap(s), len(large))
}

type node struct {
	value       int
	left, right *node
}

func (n *node) insert(v int) *node {
	switch {
	case n == nil:
		return &node{value: v}
	case v < n.value:
		n.left = n.left.insert(v)
	default:
		n.right = n.right.insert(v)
	}
	return n
}

func (n *node) walk(visit func(int)) {
	if n != nil {
		n.left.walk(visit)
		visit(n.value)
		n.right.walk(visit)
	}
}

func (Case) Pointers(x, y int) (h int) {
	var tree, list *node
	var cells []*int
	for i := 0; i < 9; i++ {
		tree, list, cells = tree.insert(i*x^y), &node{value: i, right: list}, append(cells, &i)
	}
	tree.walk(func(v int) { h = mix(h, v) })
	return mix(h, list.right.value, *cells[0], *cells[8], *new(x))
}

type word string

func (Case) Strings(x, y int) int {
	s, b := "é"+strconv.Itoa(x), []byte("héllo")
	kept := string(b)
	b[0] = 'j'
	s += kept + string(b) + string(rune(y)) + string(rune(x*5000))
	runes := []rune(s + "\xff")
	slices.Reverse(runes)
	var built strings.Builder
	built.WriteString(string(word(runes) + "!"))
	built.WriteByte('-')
	built.WriteRune(rune(x))
	return mix(hash(built.String()), len(runes), hash(strconv.FormatInt(int64(y), 36)), bit([]byte(s[:0]) == nil))
}

type color uint8

func (c color) String() string { return [...]string{"red", "green"}[c&1] }

func (Case) Formats(x, y int) int {
	return hash(fmt.Sprintf("%d%% %v %x %c %t %s %v %d.", x, uint(y), int8(x), y, x < y, []byte("b"), color(x), color(y)))
}

type (
	label    struct{ n int }
	optional struct{ n int }
	failure  struct{ text string }
	promoted struct{ *failure }
)

func (l *label) String() string  { return "#" + strconv.Itoa(l.n) }
func (f *failure) Error() string { return f.text }

func (o *optional) String() string {
	if o == nil {
		return "none"
	}
	return strconv.Itoa(o.n)
}

func (Case) FormatsNilPointers(x, y int) int {
	c, l, o, f, p := new(color), &label{x}, &optional{y}, &failure{"failed"}, &promoted{&failure{"inner"}}
	if x < y {
		c, l, o, f, p = nil, nil, nil, nil, nil
	}
	return hash(fmt.Sprintf("%v %s %v %v %s %v", c, l, o, f, f, p))
}

func (Case) PanicsWithNilPointers(x, y int) int {
	l := &label{x}
	if x < y {
		l = nil
	}
	panic(fmt.Sprintf("%v!", l))
}

type offset int

func (o offset) plus(n int) int { return int(o) + n }

// ReceiversThatCallsChange has those that gc is sure to read after the arguments.
func (Case) ReceiversThatCallsChange(x, y int) int {
	type pluser interface{ plus(int) int }
	var local pluser = offset(x)
	holder := struct{ pluser }{offset(x)}
	swap := func(p *pluser) int {
		*p, holder.pluser = offset(y), offset(x-y)
		return 1
	}
	return mix(local.plus(swap(&local)), holder.plus(swap(new(pluser))))
}

func adder(step int) func(int) int {
	sum := 0
	return func(n int) int { sum += n + step; return sum }
}

func negate(n int) int { return -n }

var handlers = [...]func(int) int{negate, func(n int) int { return n * n }, nil}

var squares = func() (s []int) {
	for i := range 10 {
		s = append(s, i*i)
	}
	return s
}()

func (n *node) plus(k int) int { return n.value + k }

func (Case) Closures(x, y int) (h int) {
	fs := []func(int) int{adder(x), adder(y), (&node{value: x}).plus, handlers[y&1]}
	for i := range 3 {
		fs = append(fs, func(n int) int { i++; return n * i })
	}
	var fib func(int) int
	fib = func(n int) int {
		if n < 2 {
			return n
		}
		return fib(n-1) + fib(n-2)
	}
	for _, f := range append(fs, fs...) {
		h = mix(h, f(squares[3]), bit(f == nil))
	}
	fs[0] = fib
	return mix(h, fs[0](10), handlers[uint(x)%3](y))
}

type (
	shape  interface{ area() int }
	scaler interface {
		shape
		scale(int)
	}
	square int
	rect   struct{ w, h int }
	framed struct {
		shape
		border [40]int
	}
	nothing struct{}
	row     []int
)

func (s square) area() int  { return int(s * s) }
func (r *rect) area() int   { return r.w * r.h }
func (r *rect) scale(k int) { r.w *= k }
func (nothing) area() int   { return 0 }
func (r row) area() int     { return len(r) }

//residua:const
var none shape = nothing{}

func pick(x, y int) shape {
	return [...]shape{square(y), &rect{x, y}, framed{shape: &rect{2, y}}, none, nil, row{1}, framed{}, square(3)}[x&7]
}

func (Case) Methods(x, y int) int {
	s := pick(x, y)
	if sc, ok := s.(scaler); ok {
		sc.scale(3)
		s = sc
	}
	area := s.area
	return mix(s.area(), area())
}

func describe(v any) int {
	switch v := v.(type) {
	case nil:
		return 1
	case int:
		return v
	case string, bool:
		return 2 + bit(v == "s")
	case scaler:
		return v.area()
	case framed:
		return v.border[3] + 5
	case shape:
		return -v.area()
	case func(int) int:
		return v(4)
	}
	return 7
}

func isA[T any](v any) bool { _, ok := v.(T); return ok }

func (Case) TypeSwitches(x, y int) int {
	return mix(describe(pick(x, y)), describe(x), describe("s"), describe(x < y), describe(1.5), describe(adder(y)), describe(nil),
		bit(isA[square](pick(y, x))), bit(isA[shape](x)), bit(isA[shape](pick(y, x))))
}

func (Case) Assertions(x, y int) int {
	if y&1 == 0 {
		return int(pick(x, y).(square))
	}
	return pick(x, y).(scaler).area()
}

func (Case) Equality(x, y int) int {
	a, b := pick(x, y), pick(y, y)
	type pair struct {
		n int
		s shape
	}
	first := mix(bit(a == nil), bit(a == square(3)), bit(none == a), bit(any(x) == any(y)), bit(any(x) != int8(1)), bit(pair{x, a} == pair{y, b}))
	if x == 200 {
		return bit(any(row{}) == any(row{}))
	}
	return mix(first, bit(a == b))
}

func (Case) Atomics(x, y int) int {
	var counter atomic.Int64
	var flag atomic.Bool
	n := int32(x)
	counter.Store(int64(x))
	atomic.AddInt32(&n, 2)
	return mix(int(counter.Add(3)), bit(counter.CompareAndSwap(4, 9)), int(counter.Load()), bit(flag.Swap(x < y)), bit(flag.Load()),
		int(atomic.SwapInt32(&n, 1)), int(atomic.LoadInt32(&n)))
}

func own(n int) []int {
	var local [4]int
	local[n&3] = n
	return local[:]
}

func (Case) Escapes(x, y int) int { return mix(append(own(x), own(y)...)...) }

func bump(p *int) int { *p++; return *p }

func first(v any, _ int) any { return v }

func boxedThenBumped(n *int) (shape, int) { return &rect{*n, 1}, bump(n) }

func (Case) BoxedBeforeCall(x, y int) int {
	r := rect{x, y}
	a, _ := boxedThenBumped(&x)
	var b shape
	b, _ = &rect{y, 1}, bump(&y)
	list := append([]any{uint8(x), bump(&x)}, rect{x, 0}, bump(&x), square(x), bump(&x))
	return mix(a.area(), b.area(), first(r, bump(&r.w)).(rect).w, first(rect{r.w, 0}, bump(&r.w)).(rect).w,
		int(list[0].(uint8)), list[2].(rect).w, int(list[4].(square)))
}

func (s square) plus(n int) int { return int(s) + n }

func (Case) ConvertedReceiver(x, y int) int {
	s := square(x)
	return interface{ plus(int) int }(s).plus(bump((*int)(&s)))
}

func (Case) UncomparableWithinAnInterface(x, y int) int {
	type pair struct {
		n int
		v [1]any
	}
	inner := []any{x, func() {}, pair{v: [1]any{func() {}}}, nil}[y&3]
	if any(pair{x, [1]any{inner}}) == any(pair{x & 3, [1]any{inner}}) {
		return 1
	}
	return 0
}
