package explain

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"golang.org/x/arch/x86/x86asm"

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

func machineRows(p *machineir.Program) (rows []Row) {
	for _, f := range p.Funcs {
		rows = append(rows, Row{Text: fmt.Sprintf("func %q", f.Name), Heading: true})
		for i, block := range f.Blocks {
			if block.End.Kind == machineir.Dead {
				continue
			}
			rows = append(rows, Row{Text: f.LabelString(machineir.BlockID(i))})
			for _, v := range block.Code {
				rows = append(rows, Row{Text: "\t" + f.InstrString(v), Places: p.Positions.AppendChain(nil, f.Instrs[v].Pos)})
			}
			rows = append(rows, Row{Text: "\t" + f.EndString(machineir.BlockID(i)), Places: p.Positions.AppendChain(nil, block.End.Pos)})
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
		owner, pos := describe(f, fragment)
		r := a.Image.Ranges[i]
		for at, end := r.Offset, r.Offset+r.Size; at < end; {
			text, n := decode(fragment.Kind, a.Image.Code[at:end], at, r.Offset)
			rows = append(rows, Row{
				Text:  fmt.Sprintf("%5x  %-22x %s", at, a.Image.Code[at:int(at)+n], text),
				Owner: owner, Places: a.Final.Positions.AppendChain(nil, pos),
			})
			at += int32(n)
		}
	}
	return rows
}

// describe names the owner of a fragment's bytes.
func describe(f *machineir.Func, fragment capsule.Fragment) (string, core.Pos) {
	kind := fragment.Kind.String()
	switch fragment.Kind {
	case capsule.Site, capsule.YieldStub, capsule.TrapExit:
		if fragment.Index == 0 {
			return fmt.Sprintf("%s, end of b%d", kind, fragment.Block), f.Blocks[fragment.Block].End.Pos
		}
		in := &f.Instrs[fragment.Index]
		return fmt.Sprintf("%s, v%d %v", kind, fragment.Index, in.Op), in.Pos
	case capsule.Transition:
		end := &f.Blocks[fragment.Block].End
		return fmt.Sprintf("%s, b%d to b%d", kind, fragment.Block, end.Edges[fragment.Index].To), end.Pos
	}
	return kind, 0
}

// decode returns the text and length of what code starts with. It lies at an offset, in a fragment that begins at start.
func decode(kind capsule.Kind, code []byte, at, start int32) (string, int) {
	switch {
	case kind == capsule.Table:
		return fmt.Sprintf("entry %#x", start+int32(binary.LittleEndian.Uint32(code))), 4
	case kind == capsule.Constant || kind == capsule.Padding && code[0] == 0xcc:
		return "", min(len(code), 8)
	case bytes.HasPrefix(code, []byte{0xc5, 0xf8, 0x77}):
		return "vzeroupper", 3 // x86asm would take the next byte too.
	}
	in, err := x86asm.Decode(code, 64)
	if err != nil || in.Op == 0 {
		return "(unknown to the disassembler)", len(code)
	}
	// x86asm shows the target of a jump only if the address is not 0, and no jump lies there.
	return x86asm.IntelSyntax(in, uint64(at), nil), in.Len
}
