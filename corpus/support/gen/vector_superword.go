package gen

// This file writes straight-line code whose statements are alike, as for the lanes of a vector, or only just are not.
// A statement is written once, with @ for the number of its lane and # for that of another lane.

import (
	"fmt"
	"slices"
	"strings"
)

// A laneWriter writes each statement once for each lane.
type laneWriter struct {
	*loopWriter
	order []int // the lanes, as they are written
	other []int // for each lane, what # stands for
	state goType
}

// superwords writes a small array in variables: it is loaded, perhaps updated in a loop, and stored. Stores may overlap
// the loads between them, and single lanes may be needed as scalars too, early or late, as data or as an index.
func (w *loopWriter) superwords() {
	lanes, record := among(w, 2, 4, 4, 4, 6, 8), w.record
	l := laneWriter{w, w.Perm(lanes), w.Perm(lanes), among(w, w.slices[0].goType, among(w, w.types...), goTypes[3])}
	if !w.oneIn(4) {
		slices.Sort(l.order)
	}
	w.record, w.locals, w.indices = 1, nil, []string{"@", "@", "@", "@+8", "#", "2"}
	w.line("if len(a) > 24 && len(b) > 24 && len(c) > 24 && len(d) > 24 {")
	l.assign("x@", ":=", l.state)
	w.locals = []goVariable{{"x@", l.state}, {"x@", l.state}, {"x#", l.state}}
	repeats := !w.oneIn(4)
	if repeats {
		w.line("for j := 0; j < k; j++ {")
		w.indices = append(w.indices, "j&7+@", "j&7+@", "j&7+@")
	}
	for range 1 + w.IntN(3) {
		l.statement(repeats)
	}
	if repeats {
		w.line("}")
		w.indices = w.indices[:len(w.indices)-3]
	}
	for lane := range lanes {
		w.line("a[%d] = %s", 16+lane, numeric(w.slices[0].goType, converted(w.slices[0].goType, l.state, fmt.Sprint("x", lane))))
	}
	w.line("}")
	w.record = record
}

func (l laneWriter) statement(inLoop bool) {
	one := fmt.Sprint("x", l.IntN(len(l.order)))
	switch choice := l.IntN(12); {
	case choice < 4:
		l.assign("x@", among(l.loopWriter, "=", "+="), l.state)
	case choice < 8:
		to := among(l.loopWriter, l.slices[:2]...)
		at := among(l.loopWriter, "@", "@+1")
		if inLoop && !l.oneIn(3) {
			at = "j&7+@"
		}
		l.assign(to.name+"["+at+"]", "=", to.goType)
	case choice < 9:
		l.line("if k&2 == 0 {")
		l.assign("x@", "=", l.state)
		l.line("}")
	case choice < 10 && inLoop:
		l.line("if %s > 100 {\nbreak\n}", one)
	case choice < 11:
		l.line("word += %s", converted(goTypes[1], l.slices[3].goType, "d["+converted(goTypes[0], l.state, one)+"&15]"))
	default:
		l.line("word += %s", converted(goTypes[1], l.state, one))
	}
}

// assign writes an assignment for each lane: one after another, or all at once. Now and then a lane is unlike the rest.
func (l laneWriter) assign(to, operator string, t goType) {
	value := func() string {
		x := l.expression(t, l.IntN(3))
		if strings.HasPrefix(to, "x") {
			return fmt.Sprintf("%v(%s)", t, x)
		}
		return numeric(t, x)
	}
	var left, right []string
	common := value()
	for _, lane := range l.order {
		text, fill := common, strings.NewReplacer("@", fmt.Sprint(lane), "#", fmt.Sprint(l.other[lane]))
		if l.oneIn(16) {
			text = value()
		}
		left, right = append(left, fill.Replace(to)), append(right, fill.Replace(text))
	}
	if operator != "+=" && !l.oneIn(3) {
		l.line("%s %s %s", strings.Join(left, ", "), operator, strings.Join(right, ", "))
		return
	}
	for i := range left {
		l.line("%s %s %s", left[i], operator, right[i])
	}
}
