package run

import "fmt"

// These programs depend on what gc does where the specification says little.

func (Case) UntypedCounts(x, y int) int {
	k, n := uint8(x)|56, uint64(y)
	n <<= 1 << k >> k & 3
	return mix(int(uint64(1)<<(1<<k>>k&3)), int(n), y>>(-(1<<k)>>60), y<<(1<<k/(1<<62)), y>>(^(1<<k)%7),
		y<<('a'<<k>>k&7), y<<(-1<<k>>k&-1+-3*(-1<<k>>k)))
}

func (Case) NegativeUntypedCount(x, y int) int { return y << (-1 << uint8(x)) }

func (Case) RangeWithBlankValue(x, y int) (n int) {
	var a [2][3]int
	for j := range a[y] {
		n += j
	}
	//lint:ignore S1005 the blank makes Go evaluate the operand
	for j, _ := range a[x] {
		n += j
	}
	return n
}

func (Case) RangeOverNil(x, y int) (n int) {
	var p *[3]int
	var empty *[0]int
	var rows [2][0]int
	switch x {
	case 0:
		for j, _ := range p {
			n += j
		}
	case 1:
		for j, _ := range *p {
			n += j
		}
	case 2:
		for _, v := range empty {
			n += v
		}
	case 3:
		for _, v := range *empty {
			n += v
		}
	case 7:
		for _, v := range rows[y] {
			n += v
		}
	default:
		for range *p {
			n++
		}
	}
	return n
}

func rangeRow[A ~[3]int](rows []A, i int) (n int) {
	for j := range rows[i] {
		n += j
	}
	return n
}

func rowLength[A ~[3]int](rows []A, i int) int { return len(rows[i]) }

func rangeFixedRow[T any](rows [][3]T, i int) (n int) {
	for range rows[i] {
		n++
	}
	return n
}

func (Case) RangeOverTypeParameter(x, y int) int {
	rows := make([][3]int, 2)
	return mix(rangeFixedRow(rows, x+y), rangeRow(rows, x), rowLength(rows, y))
}

type (
	twin   [2]int
	corner struct{ x, y int }
)

func bump(p *int) int { *p++; return *p }

func bitOf(b bool, _ int) int { return bit(b) }

func (Case) ComparedBeforeCall(x, y int) int {
	var a [2]int
	var named twin
	var p, zero corner
	var large [40]int
	s, i := a[:], 0
	one := [1]corner{{x, y}}
	reset := func(n int) int { a, named, p, large, i = [2]int{}, twin{}, corner{}, [40]int{}, 0; return n }
	h := reset(bitOf([2]int{a[0]} == [2]int{}, bump(&a[0])))
	h = mix(h, reset(bitOf(a == [2]int{}, bump(&a[0]))))
	h = mix(h, reset(bitOf(twin(a) != named, bump(&a[0]))))
	h = mix(h, reset(bitOf(a == named, bump(&a[0]))))
	h = mix(h, reset(bitOf(named == a, bump(&a[0]))))
	h = mix(h, reset(bitOf(named == a, bump(&named[0]))))
	h = mix(h, reset(bitOf([2]int(s) == [2]int{}, bump(&s[0]))))
	h = mix(h, reset(bitOf(zero == corner{x: p.x}, bump(&p.x))))
	h = mix(h, reset(bitOf(corner(p) == zero, bump(&p.x))))
	h = mix(h, reset(bitOf(*&p == zero, bump(&p.x))))
	h = mix(h, reset(bitOf([40]int(large) == [40]int{}, bump(&large[9]))))
	h = mix(h, reset(bitOf([2]corner{p, {1, 1}}[i] == zero, bump(&i))))
	h = mix(h, reset(bitOf([]corner{p, {1, 1}}[i] == zero, bump(&i))))
	h = mix(h, reset(bitOf(one[i] == zero, bump(&i))))
	return mix(h, reset(bitOf(corner{x: p.x} == corner{y: bump(&p.x) - 1}, 0)))
}

func double(n int) int { return 2 * n }

func (Case) CalleeBeforeArguments(x, y int) int {
	table, i := [4]func(int) int{double, fib, double, fib}, x&1
	first := table[i](bump(&i))
	i = y & 1
	return mix(first, table[min(i, 1)&i](bump(&i)+5))
}

func rename(s *string) string { *s = "new"; return "!" }

func bumpByte(p *uint8) int { *p++; return 0 }

func (Case) MessageOrder(x, y int) int {
	s, b := "old", uint8(y)
	if x == 0 {
		panic(s + fmt.Sprint(s) + rename(&s))
	}
	panic(fmt.Sprint(b, b+1, int(b), bumpByte(&b)))
}

type (
	num           int
	getter        interface{ get() int }
	boxedNum      struct{ *num }
	holder[T any] struct{ n int }
)

func (n num) get() int       { return int(n) }
func (h holder[T]) get() int { return h.n }

func bindThenSet[T getter](x T, p *num, call bool) int {
	f := x.get
	*p += 2
	if !call {
		return 0
	}
	return f() + apply(func(n int) int { return n + f() }, 0, 2) + x.get()
}

func callFirst(f func() int, _ int) int { return f() }

func bindBeforeCall[T getter](x T, set func(*T) int) int {
	var h holder[T]
	return mix(callFirst(x.get, set(&x)), callFirst(h.get, bump(&h.n)))
}

func (Case) GenericMethodValues(x, y int) int {
	n := num(x)
	var h holder[int]
	return mix(bindThenSet(&n, &n, true), bindThenSet(n, &n, true), bindThenSet(boxedNum{&n}, &n, true),
		bindThenSet(&boxedNum{&n}, &n, true), bindThenSet((*num)(nil), &n, y == 3), bindThenSet(boxedNum{}, &n, y == 7),
		bindBeforeCall(n, func(p *num) int { *p++; return 0 }), callFirst(h.get, bump(&h.n)))
}

func complexConstants[T ~complex64 | ~complex128](z T) T {
	z++
	return z*T(2) + T(0.5) - T('a') + T(1i) + 3
}

func floatConstants[T ~float32 | ~float64]() (T, T, T) {
	return T(int64(1<<62 + 1<<38 + 1)), T(1e20), T(1 + 1.0/(1<<24) + 1.0/(1<<60))
}

func integerConstants[T ~uint64]() T { return T(uint64(1<<64-1)) + T(2.0) + T(1e19) }

func (Case) GenericConstants(x, y int) int {
	z, w := complexConstants(complex(float64(x&7), 1)), complexConstants(complex(float32(y&7), 2))
	a, b, c := floatConstants[float32]()
	d, e, _ := floatConstants[float64]()
	return mix(int(real(z)*2), int(imag(z)), int(real(w)*2), int(imag(w)), int(a/1e10), int(b/1e10), bit(c == 1),
		int(d/1e10), int(e/1e10), int(integerConstants[uint64]()))
}

func (Case) IndexBeforeDivision(x, y int) int {
	var a [4]int
	a[-a[x]&3] = 100 / y
	return a[0]
}
