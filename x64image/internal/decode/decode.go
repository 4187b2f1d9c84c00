// Package decode recovers the structure of an image from its bytes.
//
// It takes the order and sizes of the fragments from the capsules, and nothing
// from the composer. One pass forward through the image shows that every byte has
// one owner and is its source's byte, that each fragment is whole instructions of
// the target, and that every distance leads to the start of a fragment of the
// right kind. That rebuilds the ranges, relocations, control-flow graph and totals.
// Only then are they compared with the composer's receipts, and the seals checked.
package decode

import (
	"bytes"
	"fmt"

	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64image/internal/scratch"
	"github.com/residua/residua/x64image/internal/x86"
	"github.com/residua/residua/x64image/reject"
	"github.com/residua/residua/x64target"
	"github.com/residua/residua/x64target/capsule"
)

// Image is a decoded image. It keeps its buffers from one Decode to the next.
type Image struct {
	Program *machineir.Program // only to name functions
	Set     *capsule.Set
	Code    []byte
	Closed  bool

	Fragments   []capsule.Fragment // those of the body capsule
	Ranges      []capsule.Range
	Relocations []capsule.Relocation
	FallsInto   []int32
	Totals      capsule.Totals
	Floats      bool // whether an instruction uses MXCSR
	Wide        bool // whether one is wider than 16 bytes
	CopiesRSP   bool // whether one puts an address in the stack into another register

	spans    []span      // for each fragment, and one more
	instrs   []x86.Instr // with Target set to a fragment
	fields   []field     // for each relocation
	envelope envelope
	lastStub int32 // the last yield stub or trap exit that was branched to
}

// span says where a fragment's instructions and relocations begin.
type span struct{ instr, relocation int32 }

// Decode decodes its own copy of the code, which the caller may keep. It panics with a *reject.Error if it finds a fault.
func (m *Image) Decode(p *machineir.Program, set *capsule.Set, receipts *capsule.Image) {
	*m = Image{
		Program: p, Set: set, Code: receipts.Code, Closed: receipts.Closed, Fragments: set.Body.Fragments,
		Ranges: m.Ranges[:0], Relocations: m.Relocations[:0], FallsInto: m.FallsInto[:0],
		spans: m.spans[:0], instrs: m.instrs[:0], fields: m.fields[:0], envelope: m.envelope,
	}
	m.admit()
	m.Code = bytes.Clone(m.Code)
	m.envelope.build(set.Envelope, m.Closed)
	m.checkGrammar()
	m.reserve()
	m.place()
	m.consume()
	m.replay(receipts)
}

// reserve sizes the buffers at once: growing them step by step would copy a large image's many times.
func (m *Image) reserve() {
	const bytesPerInstr = 4 // a little under the average
	fragments, fixups := len(m.Fragments), len(m.Set.Body.Fixups)+len(m.Set.Transitions.Fixups)
	m.Ranges, m.spans = scratch.Empty(m.Ranges, fragments), scratch.Empty(m.spans, fragments+1)
	m.Relocations, m.fields = scratch.Empty(m.Relocations, fixups), scratch.Empty(m.fields, fixups)
	m.instrs = scratch.Empty(m.instrs, len(m.Code)/bytesPerInstr)
}

// Release drops the references to what was decoded.
func (m *Image) Release() { m.Program, m.Set, m.Code, m.Fragments = nil, nil, nil, nil }

// Instrs returns the instructions of a fragment. Terminals, padding and data have none.
func (m *Image) Instrs(fragment int32) []x86.Instr {
	return m.instrs[m.spans[fragment].instr:m.spans[fragment+1].instr]
}

// Bytes returns the bytes of a fragment.
func (m *Image) Bytes(fragment int32) []byte {
	r := m.Ranges[fragment]
	return m.Code[r.Offset : r.Offset+r.Size]
}

// Case returns the fragment that entry i of a jump table leads to.
func (m *Image) Case(table int32, i int) int32 {
	return m.fields[int(m.spans[table].relocation)+i].target
}

// nowhere stands for no fragment, and for no offset.
const nowhere = -1

func (m *Image) refuse(reason reject.Reason, fragment, offset int32, format string, args ...any) {
	err := &reject.Error{Reason: reason, Offset: int(offset), Detail: fmt.Sprintf(format, args...)}
	if fragment != nowhere {
		f := m.Fragments[fragment]
		err.Detail = fmt.Sprintf("fragment %d (%v): %s", fragment, f.Kind, err.Detail)
		if names(f.Kind).function && 0 <= f.Func && int(f.Func) < len(m.Program.Funcs) {
			err.Func, err.Block = m.Program.Funcs[f.Func].Name, f.Block
			if f.Kind != capsule.Transition {
				err.Value = machineir.Value(f.Index)
			}
		}
	}
	panic(err)
}

// admit applies the limits that are known before any work is done. They keep every offset within an int32.
func (m *Image) admit() {
	set := m.Set
	if !set.Target.Valid() {
		m.refuse(reject.Instruction, nowhere, nowhere, "there is no %v", set.Target)
	}
	m.limit("bytes", max(len(m.Code), len(set.Body.Code)+len(set.Transitions.Code)), capsule.MaxImageBytes)
	m.limit("fragments", len(m.Fragments), capsule.MaxFragments)
	relocations := len(set.Body.Fixups) + len(set.Transitions.Fixups)
	m.limit("relocations", relocations, capsule.MaxRelocations)
	m.limit("units of work", len(m.Code)+len(m.Fragments)+relocations, capsule.MaxWork)
	if set.Envelope.Wide && set.Target == x64target.Baseline {
		m.refuse(reject.Terminal, nowhere, nowhere, "the baseline has no VZEROUPPER")
	}
	if int(set.Envelope.ArgWords) >= len(takeContext) {
		m.refuse(reject.Terminal, nowhere, nowhere, "no entry has %d words", set.Envelope.ArgWords)
	}
}

func (m *Image) limit(what string, n, most int) {
	if n > most {
		m.refuse(reject.Limit, nowhere, nowhere, "%d %s, and at most %d are allowed", n, what, most)
	}
}
