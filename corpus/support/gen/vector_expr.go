package gen

import "fmt"

func (w *loopWriter) constant(t goType) string {
	switch {
	case t.kind.IsFloat():
		return fmt.Sprintf("%v(%v)", t, among(w, 0, 1, -1.5, 0.25, 100))
	case t.kind.IsSigned() && w.oneIn(4):
		return fmt.Sprintf("%v(%d)", t, among(w, -1, -3, -128))
	}
	_, greatest := t.kind.Limits()
	return fmt.Sprintf("%v(%d)", t, min(greatest, among(w, 0, 1, 2, 3, 10, 127, 128, 255, 256, 1000, 65535, 1<<31, w.Uint64()>>w.IntN(64))))
}

func (w *loopWriter) index() string {
	at := among(w, w.indices...)
	if w.record > 1 && at == "i" {
		return fmt.Sprintf("%d*i+%d", w.record, w.IntN(w.record))
	}
	return at
}

func converted(t, from goType, x string) string {
	if t == from {
		return x
	}
	return fmt.Sprintf("%v(%s)", t, x)
}

func (w *loopWriter) load(t goType) string {
	from := among(w, w.slices[w.IntN(4)], w.slices[w.IntN(3)], w.slices[1+w.IntN(2)])
	return converted(t, from.goType, from.name+"["+w.index()+"]")
}

// operand returns an expression that may be a constant.
func (w *loopWriter) operand(t goType, depth int) string {
	switch w.IntN(6) {
	case 0, 1:
		return w.constant(t)
	case 2:
		s := among(w, w.scalars[:]...)
		return converted(t, s.goType, s.name)
	}
	return w.expression(t, depth)
}

// expression returns one that is no constant, which Go would have to check for overflow.
func (w *loopWriter) expression(t goType, depth int) string {
	if depth == 0 || w.oneIn(5) {
		switch {
		case len(w.locals) > 0 && w.oneIn(2):
			x := among(w, w.locals...)
			return converted(t, x.goType, x.name)
		case w.oneIn(12):
			return converted(t, goTypes[0], "i")
		}
		return w.load(t)
	}
	if w.oneIn(4) {
		via := among(w, among(w, w.types...), goTypes[0], among(w, goTypes[:8]...))
		return converted(t, via, w.expression(via, depth))
	}
	x, y := w.expression(t, depth-1), w.operand(t, depth-1)
	if t.kind.IsFloat() {
		if w.oneIn(6) {
			return fmt.Sprintf("%v(math.%s(float64(%s)))", t, among(w, "Sqrt", "Abs", "Abs", "Floor", "Ceil", "Trunc", "RoundToEven"), x)
		}
		return fmt.Sprintf(among(w, "(%s + %s)", "(%s - %s)", "(%s * %s)", "(%[2]s / %[1]s)", "min(%s, %s)", "max(%s, %s)", "(-%s + %s)"), x, y)
	}
	_, greatest := t.kind.Limits()
	switch choice := w.IntN(16); {
	case choice < 3:
		return fmt.Sprintf("(%s %s %d)", x, among(w, "<<", ">>", ">>"), among(w, 1, 4, 8, 16, w.IntN(int(t.kind.Bits()))))
	case choice < 4:
		return fmt.Sprintf("(%s %s %d)", x, among(w, "/", "%"), min(greatest, among(w, 2, 3, 7, 9, 10, 16, 255, 1009, 1+w.Uint64N(1<<w.IntN(33)))))
	case choice < 6 && w.wild:
		return fmt.Sprintf(among(w, "(%s / %s)", "(%s %% (%s | 1))", "(%s << (%s & 31))", "(%s >> uint8(%s))"), x, w.expression(t, 0))
	case choice < 5 && t.kind.Bits() >= 32:
		return fmt.Sprintf("%v(bits.RotateLeft%d(uint%[2]d(%s), %d))", t, t.kind.Bits(), x, among(w, 1, 8, -16, w.IntN(70)))
	case choice < 7:
		return fmt.Sprintf(among(w, "(-(%s))", "(^%s)", "max(%[1]s, -(%[1]s))"), x)
	}
	return fmt.Sprintf(among(w, "(%s + %s)", "(%s + %s)", "(%s - %s)", "(%[2]s - %[1]s)", "(%s * %s)", "(%s * %s)",
		"(%s & %s)", "(%s | %s)", "(%s ^ %s)", "(%s &^ %s)", "min(%s, %s)", "max(%s, %s)"), x, y)
}

func (w *loopWriter) condition(depth int) string {
	if depth > 0 && w.oneIn(3) {
		return fmt.Sprintf("(%s %s %s)", w.condition(depth-1), among(w, "&&", "||"), w.condition(depth-1))
	}
	if w.oneIn(12) {
		return among(w, "i < len(b)", "i+1 < len(c)", "k > 2", "i > k", "2*i < i+n", "i+k <= i+3", "i&1 == 0")
	}
	t := among(w, among(w, w.types...), among(w, w.types...), goTypes[0])
	return fmt.Sprintf("%s %s %s", w.expression(t, w.IntN(2)), among(w, "<", "<=", ">", ">=", "==", "!="), w.operand(t, 0))
}

// rareCondition returns one that seldom holds, so that a loop gets some way before it leaves.
func (w *loopWriter) rareCondition() string {
	t := among(w, w.types...)
	return among(w, w.condition(1), fmt.Sprintf("%s == %s", w.load(t), w.operand(t, 0)), fmt.Sprintf("%s&63 == 5", w.load(goTypes[7])))
}
