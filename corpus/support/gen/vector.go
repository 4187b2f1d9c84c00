package gen

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/core/op"
)

// VectorLoop returns loop n of one fixed, endless series of the kinds that a
// vectorizer takes on or only just must not, as Go source and as several calls.
// Their slices overlap, and some are so short that the loop traps on its way.
func VectorLoop(n uint64, calls int) (source string, cases []Case, err error) {
	w := &loopWriter{Rand: rand.New(rand.NewPCG(n, 0x766563))}
	return loopCases(w.function(), calls, w.call)
}

// loopCases compiles the function Loop, and makes some calls of it.
func loopCases(source string, calls int, call func() Case) (_ string, cases []Case, err error) {
	p, err := gosrc.Compile("loop.go", []byte(source), "Loop")
	if err != nil {
		return source, nil, err
	}
	for range calls {
		c := call()
		c.Program = p
		cases = append(cases, c)
	}
	return source, cases, nil
}

// A goType is a type of number.
type goType struct {
	name string
	kind op.Kind
}

func (t goType) String() string { return t.name }

var goTypes = []goType{
	{"int", op.I64}, {"uint64", op.U64}, {"int32", op.I32}, {"uint32", op.U32}, {"int16", op.I16}, {"uint16", op.U16},
	{"int8", op.I8}, {"uint8", op.U8}, {"uint8", op.U8}, {"float32", op.F32}, {"float64", op.F64},
}

type goVariable struct {
	name string
	goType
}

// A loopWriter writes func Loop(a, b, c, d []…, n, k int, s, t …).
type loopWriter struct {
	*rand.Rand
	text    strings.Builder
	types   []goType // the few that this loop uses
	slices  [4]goVariable
	scalars [2]goVariable
	totals  []goVariable
	combine []string     // for each total, the form of its update
	locals  []goVariable // those in scope
	indices []string     // the forms of index in scope
	record  int          // the elements that one iteration takes from each slice
	names   int
	nesting int
	tables  string // their declarations
	running goType // of the idioms' running total
	wild    bool   // whether to use operations that few targets have
}

func among[T any](w *loopWriter, choices ...T) T { return choices[w.IntN(len(choices))] }

func (w *loopWriter) oneIn(n int) bool { return w.IntN(n) == 0 }

func (w *loopWriter) line(format string, args ...any) { fmt.Fprintf(&w.text, format+"\n", args...) }

func (w *loopWriter) function() string {
	for range 1 + w.IntN(3) {
		w.types = append(w.types, among(w, goTypes...))
	}
	w.wild, w.record = w.oneIn(4), among(w, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 3, 4, 4, 8)
	var params, results, returned []string
	for i := range w.slices {
		w.slices[i] = goVariable{string(rune('a' + i)), among(w, w.types...)}
		params = append(params, fmt.Sprintf("%s []%v", w.slices[i].name, w.slices[i].goType))
	}
	params = append(params, "n, k int")
	for i := range w.scalars {
		w.scalars[i] = goVariable{string(rune('s' + i)), among(w, w.types...)}
		params = append(params, fmt.Sprintf("%s %v", w.scalars[i].name, w.scalars[i].goType))
	}
	for i := range w.IntN(3) {
		total := goVariable{fmt.Sprint("r", i), among(w, goTypes[0], among(w, goTypes[:8]...), among(w, w.types...))}
		w.totals, w.combine = append(w.totals, total), append(w.combine, w.update(total.goType))
		results, returned = append(results, total.goType.name), append(returned, numeric(total.goType, total.name))
	}
	exit := "return " + strings.Join(append(returned, "%s", "word + uint64(kept) + uint64(running)"), ", ")
	w.line("package loop\n\nimport (\n\"encoding/binary\"\n\"math\"\n\"math/bits\"\n)\n\nvar _ binary.ByteOrder\n\nconst _ = bits.UintSize\n")
	w.line("func number32(x float32) float32 {\nif x != x {\nreturn 7\n}\nreturn x\n}\n")
	w.line("func number64(x float64) float64 {\nif x != x {\nreturn 7\n}\nreturn x\n}\n")
	w.line("func Loop(%s) (%s) {", strings.Join(params, ", "), strings.Join(append(results, "int", "uint64"), ", "))
	for _, total := range w.totals {
		w.line("%s := %s", total.name, among(w, w.constant(total.goType), fmt.Sprintf("%v(s)", total.goType)))
	}
	w.running = among(w, goTypes[:8]...)
	w.line("i, kept, word, running := 0, 0, uint64(k), %v(n)", w.running)
	w.prologue()
	repeats := w.oneIn(6)
	if repeats {
		w.line("for range k&3 {")
	}
	for range among(w, 1, 1, 1, 1, 2) {
		w.loop(exit)
	}
	if repeats {
		w.line("}")
	}
	if w.oneIn(3) {
		w.superwords()
	}
	w.line("if len(a) > 2 && len(b) > 2 {\na[1] = 3\nb[%d] = 5\ni += int(a[1])\n}", w.IntN(3)) // they may be one element
	w.line("if len(a) > 0 && k < len(b) {\na[0] = %s\n}", numeric(w.slices[0].goType, converted(w.slices[0].goType, w.slices[1].goType, "b[k]")))
	w.line(exit+"\n}", "i")
	return w.text.String() + w.tables
}

// numeric hides the payload of a NaN, on which engines may differ.
func numeric(t goType, x string) string {
	if t.kind.IsFloat() {
		return fmt.Sprintf("number%d(%s)", t.kind.Bits(), x)
	}
	return x
}

func (w *loopWriter) loop(exit string) {
	w.indices = []string{"i", "i", "i", "i", "i", "i", "i+1", "i+k", among(w, "i", "i+2", "i-1", "i+17", "k", "k", "n-i")}
	if w.oneIn(8) {
		w.indices = append(w.indices, w.wrappedIndex(), w.wrappedIndex())
	}
	switch w.IntN(15) {
	case 0:
		w.line("for i = range a {")
	case 1:
		w.line("for i = n - 1; i >= 0; i-- {")
	case 2:
		w.line("for i = k; i <= n; i++ {")
	case 3:
		counter := among(w, "int32", "uint32", "uint", "uint16")
		w.line("for j := %s(1); j < %s(n); j++ {\ni := int(j)\n_ = i", counter, counter)
	case 4:
		w.line("for i = 0; i != n; i++ {")
	case 5:
		w.line("for i = range %d {", among(w, 8, 16, 37, 64, 100))
	case 6:
		w.line("for i = n; i > k; i-- {")
	case 7:
		w.line("for i = 0; i+%d < n+int(%s&1); i++ {", w.IntN(3), converted(goTypes[7], w.slices[1].goType, "b[0]"))
	case 8:
		w.line("i = 0\nfor j := n; i %s j; i, j = i+1, j%+d {", among(w, "<", "<="), among(w, -1, -2, 0))
		w.indices = append(w.indices, "j", "j")
	case 9:
		w.line("for i = %s; i < n && %s != 5; i++ {", among(w, "0", "i/2"), w.load(goTypes[7]))
	case 10:
		w.line("for j := bias; j != bias+int32(n); j++ {\ni := %s\n_ = i", among(w, "int(j-bias)", "int(j)-int(bias)"))
	default:
		w.line("for i = 0; i < n; i++ {")
	}
	w.locals = w.locals[:0]
	if w.oneIn(3) {
		w.idiom(exit)
		if !w.oneIn(4) {
			w.line("}")
			return
		}
	}
	w.block(1+w.IntN(3), exit)
	if len(w.totals) == 0 && !w.oneIn(4) {
		w.store()
	}
	for i := range w.totals {
		w.accumulate(i)
	}
	w.line("}")
}

func (w *loopWriter) block(statements int, exit string) {
	scope := len(w.locals)
	w.nesting++
	for range statements {
		w.statement(exit)
	}
	w.nesting--
	if w.nesting > 0 {
		w.locals = w.locals[:scope]
	}
}

func (w *loopWriter) statement(exit string) {
	switch choice := w.IntN(23); {
	case choice < 4:
		w.store()
	case choice < 7 && w.nesting < 3:
		w.line("if %s {", w.condition(2))
		w.block(1+w.IntN(2), exit)
		if w.oneIn(2) {
			w.line("} else {")
			w.block(1, exit)
		}
		w.line("}")
	case choice < 8:
		w.line("if %s {\n%s\n}", w.rareCondition(), among(w, "continue", "break", fmt.Sprintf(exit, "-i")))
	case choice < 10 && w.nesting < 3:
		w.innerLoop()
	case choice < 12 && len(w.totals) > 0:
		w.accumulate(w.IntN(len(w.totals)))
	case choice < 15 && len(w.locals) > 0:
		x := among(w, w.locals...)
		w.line("if %s {\n%s = %s\n}", w.condition(1), x.name, w.expression(x.goType, 1))
	case choice < 17:
		w.guardedLoad()
	case choice < 20:
		w.hazard()
	default:
		w.declare()
	}
}

func (w *loopWriter) declare() goVariable {
	w.names++
	x := goVariable{fmt.Sprint("v", w.names), among(w, among(w, w.types...), goTypes[0])}
	w.line("%s := %s\n_ = %[1]s", x.name, w.expression(x.goType, 2))
	w.locals = append(w.locals, x)
	return x
}

// guardedLoad writes a load of d that a condition keeps in bounds, so that it needs no check.
func (w *loopWriter) guardedLoad() {
	x, bound := w.declare(), w.load(goTypes[0])
	if w.oneIn(3) {
		edge := among(w, [2]string{"i > 0 && i <= len(d)", "i-1"}, [2]string{"i != 0", "i-1"}, [2]string{"i+1 < len(d)", "i+1"}, [2]string{"i >= k && i < len(d)", "i-k"})
		w.line("if %s {\n%s += %s\n} else {\n%[2]s++\n}", edge[0], x.name, converted(x.goType, w.slices[3].goType, "d["+edge[1]+"]"))
		return
	}
	guard := among(w, "i < len(d)", "n <= len(d)", "m := %s; i < m && m <= len(d)", "m := %s; n <= m && m <= len(d)", "m := %s; n == m && m == len(d)")
	guard, load := strings.Replace(guard, "%s", bound, 1), converted(x.goType, w.slices[3].goType, "d[i]")
	if w.oneIn(3) && !strings.Contains(guard, ";") {
		w.line("if !(%s) {\nbreak\n}\n%s += %s", guard, x.name, load)
	} else {
		w.line("if %s {\n%s += %s\n}", guard, x.name, load)
	}
}

func (w *loopWriter) store() {
	to := among(w, w.slices[0], w.slices[0], w.slices[0], w.slices[1])
	value := func() string { return numeric(to.goType, w.expression(to.goType, 3)) }
	switch at := w.index(); {
	case w.record > 1:
		for field := range w.record - w.IntN(4)/3 {
			w.line("%s[%d*i+%d] = %s", to.name, w.record, field, value())
		}
	case w.oneIn(6):
		w.line("if %s {\n%s[%s] = %s\n} else {\n%[2]s[%[3]s] = %[5]s\n}", w.condition(1), to.name, at, value(), value())
	default:
		w.line("%s[%s] = %s", to.name, at, value())
	}
}

// update returns a statement that combines the total %[1]s with the term %[2]s.
func (w *loopWriter) update(t goType) string {
	extreme := "if x := %[2]s; x " + among(w, "<", ">", "<=", ">=") + " %[1]s {\n%[1]s = x\n}"
	if t.kind.IsFloat() {
		return among(w, extreme, extreme, "%s += %s", "%[1]s = min(%[1]s, %[2]s)", "%[1]s = max(%[2]s, %[1]s)")
	}
	return among(w, "%s += %s", "%s += %s", "%s += %s", "%s -= %s", "%s ^= %s", "%s |= %s", "%s &= %s", "%s *= %s",
		"%[1]s = min(%[1]s, %[2]s)", "%[1]s = max(%[2]s, %[1]s)", "%s = %s", "%s = %s", extreme)
}

func (w *loopWriter) accumulate(i int) {
	total, update := w.totals[i], w.combine[i]
	if w.oneIn(20) {
		update = w.update(total.goType)
	}
	if w.oneIn(3) {
		w.line("if %s {\n"+strings.NewReplacer("[1]", "[2]", "[2]", "[3]").Replace(update)+"\n}",
			w.condition(1), total.name, among(w, total.goType.name+"(1)", total.goType.name+"(i)", w.expression(total.goType, 1)))
	} else {
		w.line(update, total.name, w.expression(total.goType, 2))
	}
}

// innerLoop writes a loop whose length is the same in all iterations of the outer one, or depends on their data.
func (w *loopWriter) innerLoop() {
	x := w.declare()
	w.names++
	j := fmt.Sprint("j", w.names)
	w.line("%s := 0", j)
	scope, indices := len(w.locals), len(w.indices)
	w.indices = append(w.indices, "i+"+j, "i+"+j, "i+"+j, j, j)
	w.locals = append(w.locals, goVariable{j, goTypes[0]})
	limit := among(w, "k", "k", "11", "int("+w.load(goTypes[7])+"&7)")
	if w.oneIn(2) {
		limit += " && " + w.condition(0)
	}
	w.line("for ; %s < %s; %[1]s++ {", j, limit)
	w.nesting++
	if w.nesting < 3 && w.oneIn(6) {
		w.innerLoop()
	}
	w.nesting--
	w.line("%s += %s", x.name, w.expression(x.goType, 2))
	if w.oneIn(4) {
		w.line("if %s {\nbreak\n}", w.condition(0))
	}
	w.line("}")
	w.locals, w.indices = w.locals[:scope+1], w.indices[:indices]
}

// call makes arguments. Slices of one type may share a buffer, at any distance.
func (w *loopWriter) call() Case {
	var c Case
	n, k := among(w, w.IntN(20), w.IntN(150), 64+w.IntN(300), 64<<w.IntN(3)), among(w, 0, 1, 2, 3, 5, 9, w.IntN(70))
	room, shares := w.record*(max(n, 100)+k+30), w.oneIn(2)
	for i, s := range w.slices {
		size := int(s.kind.Bits() / 8)
		arg := Arg{Buffer: len(c.Buffers), Len: room}
		if w.oneIn(12) || i == 3 && w.oneIn(3) {
			arg.Len = among(w, w.IntN(room), w.record*n, w.record*n+1)
		}
		if j := w.IntN(i + 1); shares && j < i && w.slices[j].kind == s.kind {
			arg.Buffer = c.Args[j].Buffer
		} else {
			c.Buffers = append(c.Buffers, w.buffer(s.kind, room+140, w.IntN(3)))
		}
		arg.Cap, arg.Offset = arg.Len, size*among(w, 0, 0, 1, 2, w.IntN(20), w.IntN(140), room+140-arg.Len)
		c.Args = append(c.Args, arg)
	}
	c.Args = append(c.Args, Arg{Bits: uint64(n)}, Arg{Bits: uint64(k)})
	for _, s := range w.scalars {
		c.Args = append(c.Args, Arg{Bits: w.number(s.kind, w.IntN(3))})
	}
	return c
}

// buffer returns n numbers in one of the styles of number.
func (w *loopWriter) buffer(k op.Kind, n, style int) []byte {
	var bytes []byte
	for range n {
		bytes = binary.LittleEndian.AppendUint64(bytes, w.number(k, style))[:len(bytes)+int(k.Bits()/8)]
	}
	return bytes
}

// number returns a small number in style 0, one of any size in style 1, and often an awkward one in style 2.
func (w *loopWriter) number(k op.Kind, style int) uint64 {
	switch {
	case style == 2 && w.oneIn(4):
		return among(w, Edges(k)...)
	case k.IsFloat() && style == 0:
		return k.FloatBits(float64(w.IntN(7)-3) * among(w, 1, -0.5))
	case k.IsFloat():
		return k.FloatBits(w.NormFloat64() * 100)
	case style == 0:
		return k.Wrap(1 + w.Uint64N(120))
	}
	return k.Wrap(w.Uint64())
}
