package explain

import (
	"fmt"

	"github.com/residua/residua/core"
	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64native/pipeline"
	"github.com/residua/residua/x64target/capsule"
)

// coreRows finds which line holds each instruction by reading the program's text
// back: the parser gives an instruction its own place in that text.
func coreRows(p *core.Program) []Row {
	text := p.String()
	rows := plainRows(text)
	printed, err := core.Parse("", []byte(text))
	if err != nil {
		return rows // The text is past the parser's limit, and is shown without links.
	}
	link := func(line, origin core.Pos) {
		if n := printed.Positions.At(line).Line; n > 0 {
			rows[n-1].Places = p.Positions.AppendChain(nil, origin)
		}
	}
	for i, f := range printed.Funcs {
		rows[printed.Positions.At(f.Pos).Line-1].Heading = true
		for b, block := range f.Blocks {
			original := &p.Funcs[i].Blocks[b]
			link(block.End.Pos, original.End.Pos)
			if len(block.Instrs) == len(original.Instrs) {
				for j, in := range block.Instrs {
					link(in.Pos, original.Instrs[j].Pos)
				}
			}
		}
	}
	return rows
}

// valueName names instruction v of a function, or if v is 0 the end of block b.
func valueName(fn int, b machineir.BlockID, v machineir.Value) string {
	if v == 0 {
		return fmt.Sprintf("f%db%d", fn, b)
	}
	return fmt.Sprintf("f%dv%d", fn, v)
}

// machineRows lists a program. If it is the final one, the machine code shares its names for values.
func machineRows(p *machineir.Program, final bool) (rows []Row) {
	for fn, f := range p.Funcs {
		add := func(text string, pos core.Pos, b int, v machineir.Value) {
			row := Row{Text: "\t" + text, Places: p.Positions.AppendChain(nil, pos)}
			if final {
				row.Value = valueName(fn, machineir.BlockID(b), v)
			}
			rows = append(rows, row)
		}
		rows = append(rows, Row{Text: fmt.Sprintf("func %q", f.Name), Heading: true})
		for i, block := range f.Blocks {
			if block.End.Kind == machineir.Dead {
				continue
			}
			rows = append(rows, Row{Text: f.LabelString(machineir.BlockID(i))})
			for _, v := range block.Code {
				add(f.InstrString(v), f.Instrs[v].Pos, i, v)
			}
			add(f.EndString(machineir.BlockID(i)), block.End.Pos, i, 0)
		}
	}
	return rows
}

// codeRows disassembles the image, one owner at a time.
func codeRows(a pipeline.Artifact) (rows []Row) {
	for i, fragment := range a.Set.Body.Fragments {
		f := a.Final.Funcs[fragment.Func]
		switch fragment.Kind {
		case capsule.Prologue:
			rows = append(rows, Row{Text: fmt.Sprintf("func %q", f.Name), Heading: true})
		case capsule.Label:
			rows = append(rows, Row{Text: fmt.Sprintf("b%d:", fragment.Block)})
		}
		owner, value, pos := describe(f, fragment)
		r := a.Image.Ranges[i]
		for at, end := r.Offset, r.Offset+r.Size; at < end; {
			text, n := decode(fragment.Kind, a.Image.Code[at:end], at, r.Offset)
			rows = append(rows, Row{
				Offset: at, Size: int32(n),
				Text:  fmt.Sprintf("%5x  %-22x %s", at, a.Image.Code[at:int(at)+n], text),
				Owner: owner, Value: value, Places: a.Final.Positions.AppendChain(nil, pos),
			})
			at += int32(n)
		}
	}
	return rows
}

// describe names the owner of a fragment's bytes, and the instruction that they implement.
func describe(f *machineir.Func, fragment capsule.Fragment) (owner, value string, pos core.Pos) {
	kind := fragment.Kind.String()
	name := func(v machineir.Value) string {
		return valueName(int(fragment.Func), machineir.BlockID(fragment.Block), v)
	}
	switch fragment.Kind {
	case capsule.Site, capsule.YieldStub, capsule.TrapExit:
		if fragment.Index == 0 {
			return fmt.Sprintf("%s, end of b%d", kind, fragment.Block), name(0), f.Blocks[fragment.Block].End.Pos
		}
		in := &f.Instrs[fragment.Index]
		return fmt.Sprintf("%s, v%d %v", kind, fragment.Index, in.Op), name(machineir.Value(fragment.Index)), in.Pos
	case capsule.Transition:
		end := &f.Blocks[fragment.Block].End
		return fmt.Sprintf("%s, b%d to b%d", kind, fragment.Block, end.Edges[fragment.Index].To), name(0), end.Pos
	}
	return kind, "", 0
}
