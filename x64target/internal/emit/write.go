package emit

import (
	"github.com/residua/residua/x64target/capsule"
	"github.com/residua/residua/x64target/internal/asm"
)

const int3 = 0xcc

// extent is the size of a capsule's lists.
type extent struct{ code, fragments, fixups int32 }

func (x extent) capsule() capsule.Capsule {
	return capsule.Capsule{
		Code:      make([]byte, 0, x.code),
		Fragments: make([]capsule.Fragment, 0, x.fragments),
		Fixups:    make([]capsule.Fixup, 0, x.fixups),
	}
}

func (p *piece) omitted() bool { return p.Kind == capsule.Padding && p.Size == 0 }

// numberFragments gives each piece the index of its fragment, and measures the capsules.
func (e *Emitter) numberFragments() (body, transitions extent) {
	for i := range e.pieces {
		p := &e.pieces[i]
		p.index = body.fragments
		if p.omitted() {
			continue
		}
		body.fragments++
		in := &body
		if p.Kind == capsule.Transition {
			in = &transitions
			in.fragments++
		}
		in.code += p.size()
		in.fixups += p.references
		if p.target != 0 {
			in.fixups++
		}
	}
	return body, transitions
}

// write fills the capsules. The pieces from firstData on are data.
func (e *Emitter) write(set *capsule.Set, firstData int) {
	body, transitions := e.numberFragments()
	set.Body, set.Transitions = body.capsule(), transitions.capsule()
	references := e.references
	for i := range e.pieces {
		p := &e.pieces[i]
		empty := p.Fragment
		empty.Size, empty.Stops = 0, false
		switch {
		case p.omitted():
		case p.Kind.IsTerminal() || p.Kind == capsule.Label:
			set.Body.Fragments = append(set.Body.Fragments, empty)
		case p.Kind == capsule.Padding:
			writePadding(&set.Body, p, i >= firstData)
		case p.Kind == capsule.Transition:
			set.Body.Fragments = append(set.Body.Fragments, empty)
			e.writePiece(&set.Transitions, p, references[:p.references])
		default:
			e.writePiece(&set.Body, p, references[:p.references])
		}
		references = references[p.references:]
	}
}

func writePadding(c *capsule.Capsule, p *piece, inData bool) {
	out := asm.Encoder{Code: c.Code}
	if inData {
		for range p.Size {
			out.Code = append(out.Code, int3)
		}
	} else {
		out.Nops(int(p.Size))
	}
	c.Code, c.Fragments = out.Code, append(c.Fragments, p.Fragment)
}

func (e *Emitter) writePiece(c *capsule.Capsule, p *piece, references []reference) {
	start := int32(len(c.Code))
	out := asm.Encoder{Code: append(c.Code, e.encoder.Code[p.from:p.from+p.Size]...)}
	for _, r := range references {
		c.Fixups = append(c.Fixups, capsule.Fixup{Link: r.link, Width: 4, At: start + r.at, Base: start + r.base, Target: e.fragmentOf(r.target)})
	}
	if p.target != 0 {
		if p.link == capsule.Branch {
			out.Branch(p.cond, p.short)
		} else {
			out.Jump(p.short)
		}
		width, end := uint8(4), int32(len(out.Code))
		if p.short {
			width = 1
		}
		c.Fixups = append(c.Fixups, capsule.Fixup{Link: p.link, Width: width, At: end - int32(width), Base: end, Target: e.fragmentOf(p.target)})
	}
	fragment := p.Fragment
	fragment.Size = p.size()
	c.Code, c.Fragments = out.Code, append(c.Fragments, fragment)
}

func (e *Emitter) fragmentOf(s symbol) int32 { return e.pieces[e.symbols[s]].index }
