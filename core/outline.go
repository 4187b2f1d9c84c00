package core

import (
	"bytes"
	"slices"

	"github.com/residua/residua/core/op"
)

// An Outline is a printed program whose functions are parsed only when they are asked for.
// It is not safe for concurrent use.
type Outline struct {
	// Program has every declaration. A function that has not been read has only its first block's parameters.
	Program *Program

	parser *parser
	texts  [][]byte // of each function that has not been read
}

// ParseOutline reads the declarations in text that [Program.String] or [Program.StringWithPositions] wrote.
func ParseOutline(filename string, text []byte) (o *Outline, err error) {
	defer catchRefusal(&err)
	const start, end = "\nfunc ", "\n}\n"
	var texts [][]byte
	var declarations []byte
	for {
		at := bytes.Index(text, []byte(start))
		size := bytes.Index(text[max(at, 0):], []byte(end)) + len(end)
		if at < 0 || size < len(end) {
			break
		}
		function := text[at : at+size]
		header, _, _ := bytes.Cut(function, []byte(" {\n"))
		declarations = append(append(declarations, text[:at]...), header...)
		texts, text = append(texts, function), text[at+size:]
	}
	p := newParser()
	p.outline = true
	p.init(filename, append(declarations, text...))
	p.declarations()
	p.resolve()
	if len(texts) != len(p.prog.Funcs) {
		p.failf(p.tok, "the functions are not as a printed program has them")
	}
	return &Outline{p.prog, p, texts}, nil
}

// Func returns a function with its body. Reading it may add to the program's positions.
func (o *Outline) Func(index int) (f *Func, err error) {
	if o.texts[index] == nil {
		return o.Program.Funcs[index], nil
	}
	defer catchRefusal(&err)
	p := o.parser
	p.bodies, p.written, p.pending, p.depth = nil, nil, nil, 0
	p.init(p.file, o.texts[index])
	p.skipLines()
	p.acceptWord("func")
	name := p.name()
	b := p.header(name, name.text)
	b.lines()
	p.resolve()
	o.Program.Funcs[index], o.texts[index] = b.f, nil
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
		read[work[0]] = f
		for _, b := range f.Blocks {
			for _, in := range b.Instrs {
				if in.Op == op.Call {
					work = append(work, int(in.Imm))
				}
			}
			if b.End.Kind == TailCall {
				work = append(work, b.End.Callee)
			}
		}
	}
	p := *o.Program
	p.Funcs = slices.Clone(p.Funcs)
	for i, f := range p.Funcs {
		if read[i] == nil {
			p.Funcs[i] = &Func{Name: f.Name, Blocks: []Block{{End: End{Kind: Raise, Fault: op.User}}}, InferEffects: true}
		}
	}
	return &p, nil
}
