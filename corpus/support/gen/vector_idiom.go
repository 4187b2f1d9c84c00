package gen

// This file writes the bodies that the vectorizer has special forms for, and near misses of them.

import "fmt"

func (w *loopWriter) idiom(exit string) {
	w.nesting++
	switch w.IntN(12) {
	case 11:
		w.gather()
	case 0, 1, 2:
		w.filter(exit)
	case 3, 4:
		w.runningTotal()
	case 5:
		w.line("if %s {\nword %s= 1 << (%s & %d)\n}", w.idiomCondition(), among(w, "|", "^", "+"), among(w, "i", "(i+k)", "(2*i)"), among(w, 63, 63, 31))
	case 6:
		w.ring()
	case 7:
		x, y := w.load(goTypes[1]), w.operand(goTypes[1], 1)
		w.line("if high, low := bits.Mul64(%s, %s); high != 0 {\n%s\n} else {\nword += low\n}", x, y, among(w, "break", `panic("overflow")`))
	case 8, 9:
		w.lookup()
	default:
		w.line("if %s {", w.bitTest())
		w.block(1, exit)
		w.line("}")
	}
	w.nesting--
}

func (w *loopWriter) idiomCondition() string {
	t := among(w, w.types...)
	simple := func() string {
		return fmt.Sprintf("%s %s %s", w.load(t), among(w, "<", ">", "==", "!="), among(w, w.constant(t), converted(t, w.scalars[0].goType, "s"), t.name+"(60)"))
	}
	return among(w, simple(), simple(), simple()+among(w, " && ", " || ")+simple(), w.bitTest(), w.condition(1))
}

// filter writes work that only some iterations do. Its stores may land on what later ones test.
func (w *loopWriter) filter(exit string) {
	to := w.slices[w.IntN(2)]
	w.line("if %s {", w.idiomCondition())
	switch w.IntN(4) {
	case 0:
		w.line("word = word*31 + %s", w.load(goTypes[1]))
	case 1:
		w.block(1+w.IntN(2), exit)
		fallthrough
	default:
		at := among(w, "kept", "kept", "kept+k", "i+kept&63", "i+k")
		w.line("%s[%s] = %s\nkept++", to.name, at, numeric(to.goType, w.expression(to.goType, 1)))
	}
	if w.oneIn(4) {
		w.line("if kept > k {\n%s\n}", among(w, "break", "continue", fmt.Sprintf(exit, "-i")))
	}
	w.line("}")
}

func (w *loopWriter) runningTotal() {
	to, t := w.slices[0], w.running
	update := fmt.Sprintf("running %s= %s", among(w, "+", "+", "-", "^", "|"), w.expression(t, 1))
	if w.oneIn(4) {
		update = fmt.Sprintf("if %s {\n%s\n}", w.idiomCondition(), update)
	}
	use := among(w, fmt.Sprintf("a[i] = %s", converted(to.goType, t, "running")), "word += uint64(running)", "if running == 77 {\nbreak\n}")
	w.line(among(w, "%s\n%s", "%[2]s\n%[1]s"), update, use)
}

// bitTest returns the test of an iteration's bit in a bitmap.
func (w *loopWriter) bitTest() string {
	at, log := among(w, "i", "i", "i", "(i+k)", "(i+8)", "uint32(i)"), 3+w.IntN(4)
	t := map[int]goType{3: goTypes[7], 4: goTypes[5], 5: goTypes[3], 6: goTypes[1]}[log]
	word := converted(t, w.slices[2].goType, fmt.Sprintf("c[%s>>%d]", at, log-w.IntN(8)/7))
	return fmt.Sprintf(among(w, "%s>>(%s&%d)&1 %s 0", "%s&(1<<(%s&%d)) %s 0"), word, at, 1<<log-1, among(w, "!=", "=="))
}

func (w *loopWriter) ring() {
	at, from := fmt.Sprintf("%s&%d", among(w, "i", "i", "(i+k)", "(i+16)"), among(w, 7, 15, 31, 63, 24)), w.slices[0].goType
	w.line("a[%s] = %s", among(w, at, at, "i"), numeric(from, fmt.Sprintf("a[%s] + %s", at+among(w, "", "", "+1"), w.load(from))))
}

// lookup writes loads from a constant table, whose rows may repeat. Some indices lie past its end.
func (w *loopWriter) lookup() {
	to, t, size := w.slices[0], among(w, goTypes[7], goTypes[7], among(w, goTypes[2:]...)), among(w, 10, 16, 40, 64, 128, 200, 256)
	w.names++
	name := fmt.Sprint("table", w.names)
	w.tables += fmt.Sprintf("\nvar %s = [%d]%v{", name, size, t)
	for i := range size {
		w.tables += among(w, "7", w.constant(t), fmt.Sprint(w.IntN(128))) + ", "
		if i%16 == 15 && i+17 < size && w.oneIn(3) {
			break
		}
	}
	w.tables += "}\n"
	entry := func() string {
		x := w.load(goTypes[7])
		at := among(w, x, x+">>4", fmt.Sprintf("int(%s)%%%d", x, size), fmt.Sprintf("%s&%d", x, size-1), fmt.Sprintf("%s&%d", w.expression(goTypes[0], 1), size-1), x+"-3")
		return numeric(to.goType, converted(to.goType, t, fmt.Sprintf("%s[%s]", name, at)))
	}
	if w.oneIn(4) {
		w.line("if x := int(%s) - 20; x >= 0 && x < %d {\nword += uint64(int(%s[x]))\n}", w.load(goTypes[7]), size, name)
		return
	}
	for field := range w.record {
		w.line("a[%d*i+%d] = %s", w.record, field, entry())
	}
}
