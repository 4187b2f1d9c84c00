package gen

// gather writes a sum of the elements that a slice of indices names. An index that is out of range traps.
func (w *loopWriter) gather() {
	from, at := w.slices[3], w.slices[w.IntN(3)]
	index := at.name + "[i]"
	if at.kind.IsFloat() {
		index = "int(" + index + ")"
	}
	w.line("word += %s", converted(goTypes[1], from.goType, from.name+"["+index+"]"))
}
