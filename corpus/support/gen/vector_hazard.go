package gen

// This file gives the loops the hazards that hazard.go gives to programs.

import (
	"fmt"
	"slices"

	"github.com/residua/residua/core/op"
)

// prologue declares what the hazards use. Now and then it makes b a local array, either always or for some arguments.
func (w *loopWriter) prologue() {
	w.line("bias, ubias := int32(math.MaxInt32-n+k%%3-1), uint32(k%%3-n-1)\n_, _ = bias, ubias") // i+bias wraps near the loop's end
	w.line("var cell %v\np := &cell\n_ = p", w.slices[0].goType)
	if w.oneIn(4) {
		w.line("if k&1 == 0 && len(a) > 9 {\np = &a[%s]\n}", among(w, "0", "9"))
	}
	if w.oneIn(6) {
		w.line("var local [200]%v\ncopy(local[:], b)\nif %s {\nb = local[:min(len(b), 200)]\n}", w.slices[1].goType, among(w, "true", "n&1 == 0"))
	}
}

// wrappedIndex returns i by way of 32-bit arithmetic. The first two forms are out of bounds once that wraps.
func (w *loopWriter) wrappedIndex() string {
	return among(w, "int(int32(i)+bias)-int(bias)", "int(uint32(i)+ubias)-int(ubias)", "int32(i)+bias-bias", "int32(i)+int32(k)", "uint32(i)-uint32(k)")
}

func (w *loopWriter) hazard() {
	x, from := w.declare(), w.slices[w.IntN(4)]
	add := func(t goType, format string, args ...any) string {
		return fmt.Sprintf("%s += %s", x.name, converted(x.goType, t, fmt.Sprintf(format, args...)))
	}
	bytes := slices.IndexFunc(w.slices[:], func(s goVariable) bool { return s.kind == op.U8 })
	switch choice := w.IntN(7); {
	case choice < 2: // an index that does not change, of which one arm's may be out of bounds
		at := among(w, "k", "k", "n", "len("+from.name+")+k-1")
		arms := []string{add(from.goType, "%s[%s]", from.name, at), add(from.goType, "%s[%s-2]", from.name, at)}
		first := w.IntN(2)
		w.line("if %s {\n%s\n} else {\n%s\n}", among(w, w.rareCondition(), "k > 1", "i > k"), arms[first], arms[1-first])
	case choice < 3: // a pointer to a local or into a parameter
		t := w.slices[0].goType
		w.line("*p = %s\n%s", numeric(t, "*p + "+w.load(t)), add(t, "%s", among(w, "cell", "a[0]", "a[i]")))
	case choice < 4: // a slice that is one short of its array, at once or at the end of the loop
		n := 1 + w.IntN(4)
		rest := among(w, "i:", fmt.Sprintf("i:i+%d+min(k, 1)", n-1), fmt.Sprintf("i:n+%d", max(n-1-w.IntN(2), 0)))
		w.line("%s", add(from.goType, "(*[%d]%v)(%s[%s])[%d]", n, from.goType, from.name, rest, n-1))
	case choice < 6 && bytes >= 0: // the same bytes at several widths
		s, t := w.slices[bytes].name, among(w, goTypes[1], goTypes[3], goTypes[5])
		w.line("binary.LittleEndian.PutUint%d(%s[%s:], %s)", t.kind.Bits(), s, among(w, "i", "i+1", "k"), w.expression(t, 1))
		t = among(w, goTypes[1], goTypes[3], goTypes[5])
		w.line("%s", add(t, "binary.LittleEndian.Uint%d(%s[%s:])", t.kind.Bits(), s, among(w, "i", "i+1", "k")))
	default: // cases at the last bit of a word, and just past it
		w.line("switch %s {\ncase 0, 9, 32, %s:\n%s++\ncase %s:\n%[3]s--\n}",
			among(w, "i", "i-k", w.load(goTypes[7])), among(w, "63", "64", "63, 64"), x.name, among(w, "1", "62, 65"))
	}
	if to := w.slices[0]; w.nesting == 1 && w.record == 1 {
		w.line("%s[i] = %s", to.name, numeric(to.goType, converted(to.goType, x.goType, x.name)))
	}
}
