package run

func (Case) Arithmetic(x, y int) int {
	a, b := int8(x), uint16(y)
	return mix(x+y, x*y, x&^y, -x, ^y, int(a*a), int(a>>1), int(b<<3), int(b-9), x<<uint8(y), x>>70, 1<<(y&7), x/y, x%y)
}

func (Case) NegativeShift(x, y int) int { return x << y }

func (Case) Floats(x, y int) int {
	f, g := float64(x)/3, float32(y)*0.1
	f += float64(g)
	g--
	return mix(int(f*1000), int(g*10), bit(f < float64(g)), int(min(f, 2.5, -f)), int(max(g, 1)))
}

func (Case) Labels(x, y int) (n int) {
outer:
	for i := range 6 {
		for j := 0; ; j++ {
			switch {
			case j == x:
				continue outer
			case i == y:
				break outer
			case j > 4:
				break
			default:
				n += i * j
				continue
			}
			break
		}
		n++
	}
	return
}

func (Case) Goto(x, y int) int {
	n := 0
	if x > 2 {
		goto middle
	}
top:
	n += 3
middle:
	if n *= 2; n < 100+y%50 {
		goto top
	}
	return n
}

func (Case) Fallthrough(x, y int) (n int) {
	switch k := x % 5; k {
	case 0, 1:
		n = 1
		fallthrough
	default:
		n += 10
	case 2:
		fallthrough
	case 3:
		switch y {
		case x:
			n = 7
			fallthrough
		case x + 1:
			n += 8
		}
		fallthrough
	case -1:
		n += 100
	}
	return n
}

func (Case) Ranges(x, y int) (n int) {
	a := [4]int{x, y, 3, 4}
	for i, v := range a {
		a[3] = 100
		n += i * v
	}
	for i, v := range &a {
		a[3] = 200
		n += i * v
	}
	s := a[:]
	for i := range s {
		s = s[:1]
		i++
		n += i
	}
	var k uint8
	for k = range 5 {
	}
	var i int
	for i, a[i] = range [3]int{7, 8, 9} {
	}
	var none *[3]int
	for i := range none {
		n += i
	}
	for range int8(y) {
		n++
	}
	return mix(n, int(k), a[0], a[1], a[2])
}

func (Case) Runes(x, y int) (n int) {
	const text = "aé€😀\xff\xe2\x82z\xed\xa0\x80"
	s := text[x&7:]
	for i, r := range s {
		n = mix(n, i, int(r))
	}
	for i, b := range []byte(s) {
		n = mix(n, i, int(b))
	}
	return mix(n, len([]rune(s)), len([]byte(s)))
}

func (Case) Strings(x, y int) int {
	s := "alphabet"[x:y]
	switch s {
	case "", "a":
		return 1
	case "lp":
		return 2
	}
	buf := []byte("alpha")
	buf[0] = 'l'
	switch string(buf[:2]) {
	case "ll":
		x++
	}
	return mix(x, bit(s < "b"), bit(s >= "lp"), bit(string(buf[:1]) == s), hashText(min(s, "k")), int(s[0]), copy(buf, s), hashText(buf))
}

func divmod(a, b int) (q, r int) {
	q, r = a/b, a%b
	if q > 2 {
		return r, q
	}
	return
}

func (Case) Results(x, y int) int {
	a, b := divmod(divmod(x*100, 7))
	_, c := divmod(x, y)
	return mix(a, b, c) + mix(divmod(y, 3))
}

func fib(n int) int {
	if n < 2 {
		return n
	}
	return fib(n-1) + fib(n-2)
}

func (Case) Recursion(x, y int) int { return fib(x&7 + y&3) }

func (Case) Complex(x, y int) int {
	z, w := complex(float64(x%9), 1.5), complex64(complex(2, float32(y%9)))
	z = z*z - complex128(w*w) + 2i
	z /= complex128(w)
	z++
	return mix(int(real(z)*1e9), int(imag(-z)*1e9), bit(z == 0), int(real(w/3)*1e6))
}
