package p

type point struct{ x, y int }

func open(q point) (bool, int) {
	var p point
	move := func() int { p.x++; return p.x }
	return p == q, move() // ERROR Go leaves open which comes first
}

func settled(q point) (int, bool) {
	var p point
	move := func() int { p.x++; return p.x }
	return move(), p == q
}
