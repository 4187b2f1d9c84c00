package decode

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/residua/residua/x64image/internal/x86"
	"github.com/residua/residua/x64image/reject"
	"github.com/residua/residua/x64target/capsule"
)

// field is what a relocation does not record of its fixup.
type field struct {
	base   int32 // the offset in the image that the distance counts from
	target int32 // a fragment
}

// A source is the part of a capsule that has not yet been met in the image.
type source struct {
	code   []byte
	fixups []capsule.Fixup
}

// consume reads the image forward, one fragment at a time.
func (m *Image) consume() {
	body := source{m.Set.Body.Code, m.Set.Body.Fixups}
	transitions := source{m.Set.Transitions.Code, m.Set.Transitions.Fixups}
	transition, inData, falls := 0, false, false
	for i := range int32(len(m.Fragments)) {
		f, from := &m.Fragments[i], &body
		if f.Kind == capsule.Transition {
			f, from = &m.Set.Transitions.Fragments[transition], &transitions
			transition++
		}
		m.spans = append(m.spans, span{int32(len(m.instrs)), int32(len(m.Relocations))})
		m.mayFallInto(i, falls)
		stops := false
		switch f.Kind {
		case capsule.Label:
		case capsule.EntryTerminal, capsule.ReturnTerminal, capsule.TrapTerminal:
			if !bytes.Equal(m.Bytes(i), m.envelope.terminal(f.Kind)) {
				m.refuse(reject.Terminal, i, m.Ranges[i].Offset, "it is % x, not % x", m.Bytes(i), m.envelope.terminal(f.Kind))
			}
			inData = f.Kind == capsule.TrapTerminal
		case capsule.Padding, capsule.Table, capsule.Constant:
			m.matchSource(i, from)
			m.readData(i, inData)
		default:
			m.matchSource(i, from)
			stops = m.readCode(i)
			falls = !stops
		}
		if stops != f.Stops {
			m.refuse(reject.Escape, i, m.Ranges[i].Offset, "its capsule is wrong about whether control leaves its end")
		}
	}
	m.spans = append(m.spans, span{int32(len(m.instrs)), int32(len(m.Relocations))})
	if len(body.fixups)+len(transitions.fixups) > 0 {
		m.refuse(reject.Relocation, nowhere, nowhere, "a capsule has a fixup that lies in no fragment")
	}
	m.Totals.Work = int64(len(m.Code) + len(m.Ranges) + len(m.Relocations))
}

// mayFallInto records or refuses the edge by which the code before a fragment runs into it.
func (m *Image) mayFallInto(i int32, falls bool) {
	switch kind := m.Fragments[i].Kind; {
	case kind == capsule.Label && falls:
		m.FallsInto = append(m.FallsInto, i)
	case kind == capsule.Site && !falls && m.Fragments[i-1].Kind != capsule.Label:
		m.refuse(reject.Escape, i, m.Ranges[i].Offset, "nothing reaches it")
	case falls && (kind == capsule.Prologue || kind == capsule.YieldStub || kind == capsule.TrapExit || kind == capsule.ReturnTerminal):
		m.refuse(reject.Escape, i, m.Ranges[i].Offset, "the code before it runs into it")
	}
}

// matchSource shows that a fragment is its source's bytes but for the fields of
// its fixups, and that each field leads where its fixup says.
func (m *Image) matchSource(i int32, from *source) {
	r := m.Ranges[i]
	next, end, shift := r.Source, r.Source+r.Size, r.Offset-r.Source
	for ; len(from.fixups) > 0 && from.fixups[0].At < end; from.fixups = from.fixups[1:] {
		fix := from.fixups[0]
		width := int32(fix.Width)
		if fix.At < next || width != 1 && width != 4 || fix.At+width > end || fix.Base < r.Source || fix.Base > end {
			m.refuse(reject.Relocation, i, r.Offset, "a fixup is not within it, or overlaps another")
		}
		m.sameBytes(i, next+shift, from.code[next:fix.At])
		next = fix.At + width
		if distance(from.code[fix.At:next]) != 0 {
			m.refuse(reject.Relocation, i, fix.At+shift, "the capsule's field is not zero")
		}
		m.relocate(i, fix, shift)
	}
	m.sameBytes(i, next+shift, from.code[next:end])
}

func (m *Image) sameBytes(fragment, offset int32, want []byte) {
	got := m.Code[offset:][:len(want)]
	if bytes.Equal(got, want) {
		return
	}
	for j, b := range got {
		if b != want[j] {
			m.refuse(reject.Drift, fragment, offset+int32(j), "%#02x, and the capsule has %#02x", b, want[j])
		}
	}
}

func distance(field []byte) int64 {
	if len(field) == 1 {
		return int64(int8(field[0]))
	}
	return int64(int32(binary.LittleEndian.Uint32(field)))
}

// linkTargets has a bit for each kind of fragment that a link may lead to.
var linkTargets = [capsule.NumLinks]uint16{
	capsule.Jump:    1<<capsule.Label | 1<<capsule.Prologue | 1<<capsule.ReturnTerminal,
	capsule.Branch:  1<<capsule.Label | 1<<capsule.Transition | 1<<capsule.YieldStub | 1<<capsule.TrapExit,
	capsule.Call:    1<<capsule.Prologue | 1<<capsule.TrapTerminal,
	capsule.Case:    1<<capsule.Label | 1<<capsule.Transition,
	capsule.Address: 1<<capsule.Table | 1<<capsule.Constant,
}

// relocate recovers the destination of one field from the image's bytes.
func (m *Image) relocate(owner int32, fix capsule.Fixup, shift int32) {
	at, base := fix.At+shift, fix.Base+shift
	if fix.Link >= capsule.NumLinks || fix.Target < 0 || int(fix.Target) >= len(m.Fragments) {
		m.refuse(reject.Relocation, owner, at, "the fixup has no known link or target")
	}
	to, kind := m.Ranges[fix.Target], m.Fragments[fix.Target].Kind
	if got := int64(base) + distance(m.Code[at:at+int32(fix.Width)]); got != int64(to.Offset) {
		m.refuse(reject.Relocation, owner, at, "it leads to %#x, and its %v is at %#x", got, kind, to.Offset)
	}
	// A yield stub goes back to whatever follows its site, which the validator checks.
	resumes := fix.Link == capsule.Jump && m.Fragments[owner].Kind == capsule.YieldStub
	if linkTargets[fix.Link]>>kind&1 == 0 && !resumes || kind.IsTerminal() && to.Size == 0 {
		m.refuse(reject.Escape, owner, at, "it may not lead to that %v", kind)
	}
	if fix.Width != 4 && (kind == capsule.Prologue || kind.IsTerminal()) {
		m.refuse(reject.Relocation, owner, at, "a field that leads to a %v has four bytes", kind)
	}
	if fix.Link == capsule.Branch && (kind == capsule.YieldStub || kind == capsule.TrapExit) {
		if fix.Target <= m.lastStub {
			m.refuse(reject.Layout, owner, at, "its stub is shared, or out of the order of the sites")
		}
		m.lastStub = fix.Target
	}
	m.Relocations = append(m.Relocations, capsule.Relocation{Link: fix.Link, Width: fix.Width, At: at, Owner: owner, Target: to.Offset})
	m.fields = append(m.fields, field{base, fix.Target})
}

// claim takes relocation n, which must be the field that the bytes of a fragment have, and returns its target.
func (m *Image) claim(fragment int32, n int, link capsule.Link, at, base int32, width uint8) int32 {
	if n >= len(m.Relocations) {
		m.refuse(reject.Relocation, fragment, at, "this distance has no fixup")
	}
	if r := m.Relocations[n]; r.Link != link || r.At != at || r.Width != width || m.fields[n].base != base {
		m.refuse(reject.Relocation, fragment, at, "this distance is not what the next fixup describes")
	}
	return m.fields[n].target
}

func (m *Image) noMoreFields(fragment int32, n int) {
	if n < len(m.Relocations) {
		m.refuse(reject.Relocation, fragment, m.Relocations[n].At, "the fixup patches bytes that are no distance")
	}
}

// readCode decodes a fragment's instructions, and reports whether control cannot leave its end.
func (m *Image) readCode(i int32) (stops bool) {
	at, end := m.Ranges[i].Offset, m.Ranges[i].Offset+m.Ranges[i].Size
	n := int(m.spans[i].relocation)
	for at < end {
		if stops {
			m.refuse(reject.Escape, i, at, "nothing reaches this instruction")
		}
		m.instrs = slices.Grow(m.instrs, 1)[:len(m.instrs)+1]
		in := &m.instrs[len(m.instrs)-1]
		err := x86.Decode(in, m.Code[at:], m.Set.Target)
		next := at + int32(in.Len)
		if err == nil && next > end {
			err = x86.ErrTruncated
		}
		if err != nil {
			m.refuse(reject.Instruction, i, at, "% x: %v", m.Code[at:min(end, at+15)], err)
		}
		if in.Width != 0 {
			in.Target = m.claim(i, n, linkOf(in), at+int32(in.Field), next, in.Width)
			n++
		}
		m.Floats = m.Floats || in.Traits&x86.Floats != 0
		m.Wide = m.Wide || in.Length > 16
		m.CopiesRSP = m.CopiesRSP || in.Base == x86.RSP && in.Does == x86.Address
		stops = in.Does == x86.Jump || in.Does == x86.JumpIndirect || in.Does == x86.Return ||
			in.Does == x86.Call && m.Fragments[in.Target].Kind == capsule.TrapTerminal
		at = next
	}
	m.noMoreFields(i, n)
	return stops
}

func linkOf(in *x86.Instr) capsule.Link {
	switch in.Does {
	case x86.Jump:
		return capsule.Jump
	case x86.JumpIf:
		return capsule.Branch
	case x86.Call:
		return capsule.Call
	}
	return capsule.Address
}

// readData checks padding, a table or a constant.
func (m *Image) readData(i int32, inData bool) {
	r, n := m.Ranges[i], int(m.spans[i].relocation)
	switch m.Fragments[i].Kind {
	case capsule.Padding:
		if !isPadding(m.Bytes(i), inData) {
			m.refuse(reject.Instruction, i, r.Offset, "it is not the canonical padding")
		}
	case capsule.Table:
		for at := r.Offset; at < r.Offset+r.Size; at, n = at+4, n+1 {
			m.claim(i, n, capsule.Case, at, r.Offset, 4)
		}
	case capsule.Constant:
		if !m.Closed && r.Offset%r.Size != 0 {
			m.refuse(reject.Layout, i, r.Offset, "it is not aligned to its %d bytes", r.Size)
		}
	}
	m.noMoreFields(i, n)
}
