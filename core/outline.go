package core

import (
	"slices"
	"strconv"
	"strings"

	"github.com/residua/residua/core/op"
)

// An Outline is a printed program whose functions are parsed only when they are asked for.
// It is not safe for concurrent use.
type Outline struct {
	// Program has every declaration. A function that has not been read has no blocks, or only its first one's parameters.
	Program *Program

	parser *parser
	text   func(index int) ([]byte, error)
	read   []bool
}

// PrintOutline returns the text of a program, with positions, in parts. The part for a function can be
// read without the others: it begins with the number and header of that function, and of each that it calls.
func PrintOutline(p *Program) (declarations string, funcs []string) {
	const end = "\n}\n"
	declarations, rest, _ := strings.Cut(p.StringWithPositions(), "\nfunc ")
	texts := strings.Split(rest, end+"\nfunc ")
	for i, f := range p.Funcs {
		var part strings.Builder
		for _, fn := range append(f.distinctCallees(), i) {
			header, _, _ := strings.Cut(texts[fn], " {\n")
			part.WriteString(strconv.Itoa(fn) + " " + header + "\n")
		}
		_, body, _ := strings.Cut(strings.TrimSuffix(texts[i], end), " {\n")
		funcs = append(funcs, part.String()+"{\n"+body+end)
	}
	return declarations, funcs
}

// distinctCallees returns the functions that f calls, each once.
func (f *Func) distinctCallees() (list []int) {
	for fn := range f.Callees {
		list = append(list, fn)
	}
	slices.Sort(list)
	return slices.Compact(list)
}

// ParseOutline reads the declarations that [PrintOutline] wrote for a program with so many functions. text gives the part for one.
func ParseOutline(filename string, declarations []byte, funcs int, text func(index int) ([]byte, error)) (o *Outline, err error) {
	defer catchRefusal(&err)
	p := newParser()
	p.init(filename, declarations)
	p.declarations()
	p.resolve()
	p.prog.Funcs = slices.Repeat([]*Func{new(Func)}, funcs)
	return &Outline{p.prog, p, text, make([]bool, funcs)}, nil
}

// Func returns a function with its body. Reading it may add to the program's positions.
func (o *Outline) Func(index int) (f *Func, err error) {
	if o.read[index] {
		return o.Program.Funcs[index], nil
	}
	text, err := o.text(index)
	if err != nil {
		return nil, err
	}
	defer catchRefusal(&err)
	p := o.parser
	p.bodies, p.written, p.pending, p.depth = nil, nil, nil, 0
	p.init(p.file, text)
	var b *body
	for p.skipLines(); b == nil || p.tok.kind != '{'; p.skipLines() {
		fn, err := strconv.Atoi(p.tok.text)
		if err != nil || fn >= len(o.read) {
			p.failf(p.tok, "the functions are not as a printed program has them")
		}
		p.next()
		name := p.name()
		p.funcs[name.label()], b = fn, p.header(name, name.text)
		if !o.read[fn] {
			o.Program.Funcs[fn] = b.f
		}
	}
	b.lines()
	p.resolve()
	o.read[index] = true
	return b.f, nil
}

// Reached returns a program with the bodies of a function and of all that it calls. The other functions only trap.
func (o *Outline) Reached(index int) (*Program, error) {
	read := map[int]*Func{}
	for work := []int{index}; len(work) > 0; work = work[1:] {
		if read[work[0]] != nil {
			continue
		}
		f, err := o.Func(work[0])
		if err != nil {
			return nil, err
		}
		read[work[0]], work = f, append(work, f.distinctCallees()...)
	}
	p := *o.Program
	p.Funcs = slices.Clone(p.Funcs)
	for i := range p.Funcs {
		if read[i] == nil {
			p.Funcs[i] = &Func{Name: "unreached " + strconv.Itoa(i), Blocks: []Block{{End: End{Kind: Raise, Fault: op.User}}}, InferEffects: true}
		}
	}
	return &p, nil
}
