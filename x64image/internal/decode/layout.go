package decode

import (
	"github.com/residua/residua/x64image/reject"
	"github.com/residua/residua/x64target/capsule"
)

// naming says which of a fragment's numbers mean something. The others must be zero.
type naming struct{ function, block, index bool }

func names(k capsule.Kind) naming {
	switch k {
	case capsule.Prologue:
		return naming{function: true}
	case capsule.Label, capsule.Table:
		return naming{function: true, block: true}
	case capsule.Site, capsule.Transition, capsule.YieldStub, capsule.TrapExit:
		return naming{true, true, true}
	}
	return naming{}
}

// A parser walks the list of fragments.
type parser struct {
	*Image
	next     int32
	function int32
}

// checkGrammar checks that the fragments are in the canonical order:
//
//	image    = EntryTerminal function... ReturnTerminal TrapTerminal data...
//	function = [Padding] Prologue block... stub...
//	block    = [Padding] [Transition] Label Site... [Transition]
//	stub     = Transition | YieldStub | TrapExit
//	data     = [Padding] (Table | Constant)
func (m *Image) checkGrammar() {
	p := parser{Image: m}
	p.expect(capsule.EntryTerminal)
	for ; p.function == 0 || !p.at(0, capsule.ReturnTerminal); p.function++ {
		if p.function > 0 {
			p.accept(capsule.Padding)
		}
		p.expect(capsule.Prologue)
		for p.block(); p.atBlock(); {
			p.block()
		}
		for p.accept(capsule.Transition) || p.accept(capsule.YieldStub) || p.accept(capsule.TrapExit) {
		}
	}
	p.expect(capsule.ReturnTerminal)
	p.expect(capsule.TrapTerminal)
	for int(p.next) < len(m.Fragments) {
		p.accept(capsule.Padding)
		if !p.accept(capsule.Table) {
			p.expect(capsule.Constant)
		}
	}
}

func (p *parser) atBlock() bool {
	var ahead int32
	if p.at(ahead, capsule.Padding) {
		ahead++
	}
	if p.at(ahead, capsule.Transition) {
		ahead++
	}
	return p.at(ahead, capsule.Label)
}

func (p *parser) block() {
	p.accept(capsule.Padding)
	p.accept(capsule.Transition)
	p.expect(capsule.Label)
	for block := p.Fragments[p.next-1].Block; p.accept(capsule.Site); {
		if p.Fragments[p.next-1].Block != block {
			p.refuse(reject.Layout, p.next-1, nowhere, "it follows the label of b%d", block)
		}
	}
	p.accept(capsule.Transition)
}

func (p *parser) at(ahead int32, k capsule.Kind) bool {
	return int(p.next+ahead) < len(p.Fragments) && p.Fragments[p.next+ahead].Kind == k
}

func (p *parser) accept(k capsule.Kind) bool {
	if !p.at(0, k) {
		return false
	}
	f, named := &p.Fragments[p.next], names(k)
	if !named.function && f.Func != 0 || !named.block && f.Block != 0 || !named.index && f.Index != 0 ||
		named.function && k != capsule.Table && f.Func != p.function {
		p.refuse(reject.Layout, p.next, nowhere, "it names the wrong owner")
	}
	p.next++
	return true
}

func (p *parser) expect(k capsule.Kind) {
	if !p.accept(k) {
		p.refuse(reject.Layout, nowhere, nowhere, "fragment %d should be of the kind %v", p.next, k)
	}
}

// place gives each fragment its range, so that the ranges tile the image and both capsules.
func (m *Image) place() {
	var offset, body, transition int32 // the next byte of each
	transitions := m.Set.Transitions.Fragments
	for i, f := range m.Fragments {
		i, r := int32(i), capsule.Range{Offset: offset}
		switch {
		case f.Kind.IsTerminal():
			r.Size = int32(len(m.envelope.terminal(f.Kind)))
			m.Totals.TerminalBytes += r.Size
		case f.Kind == capsule.Transition:
			if len(transitions) == 0 || !sameOwner(transitions[0], f) {
				m.refuse(reject.Ownership, i, offset, "the transition capsule has no fragment for it")
			}
			r.Source, r.Size = m.take(i, &transition, transitions[0].Size, &m.Set.Transitions)
			transitions = transitions[1:]
		default:
			r.Source, r.Size = m.take(i, &body, f.Size, &m.Set.Body)
		}
		if (f.Kind.IsTerminal() || f.Kind == capsule.Transition) && (f.Size != 0 || f.Stops) {
			m.refuse(reject.Ownership, i, offset, "it claims code in the body capsule")
		}
		m.count(i, r.Size)
		switch {
		case m.Closed && f.Kind == capsule.EntryTerminal:
		case m.Closed && f.Kind == capsule.ReturnTerminal: // a closed image's entry terminal lies just before
			m.Ranges[0].Offset = offset
			r.Offset += m.Ranges[0].Size
			fallthrough
		default:
			offset = r.Offset + r.Size
		}
		m.Ranges = append(m.Ranges, r)
	}
	m.Totals.BodyBytes, m.Totals.TransitionBytes = body, transition
	m.checkExtent(offset, len(transitions))
}

func sameOwner(a, b capsule.Fragment) bool {
	return a.Kind == b.Kind && a.Func == b.Func && a.Block == b.Block && a.Index == b.Index
}

// take claims the next bytes of a capsule for a fragment.
func (m *Image) take(fragment int32, next *int32, size int32, from *capsule.Capsule) (int32, int32) {
	if size < 0 || int(size) > len(from.Code)-int(*next) {
		m.refuse(reject.Ownership, fragment, nowhere, "its capsule does not have %d more bytes", size)
	}
	*next += size
	return *next - size, size
}

// count checks that a fragment may have its size, and adds it to the totals.
func (m *Image) count(fragment, size int32) {
	kind, fits := m.Fragments[fragment].Kind, size > 0
	switch kind {
	case capsule.Site:
		m.Totals.Sites++
	case capsule.Label:
		m.Totals.Labels++
		fits = size == 0
	case capsule.Prologue, capsule.TrapTerminal:
		fits = true
	case capsule.Table:
		fits = fits && size%4 == 0
	case capsule.Constant:
		fits = 4 <= size && size <= 64 && size&(size-1) == 0
	}
	if kind.IsFrontier() {
		m.Totals.Frontiers++
	}
	if !fits {
		m.refuse(reject.Ownership, fragment, nowhere, "it cannot have %d bytes", size)
	}
}

func (m *Image) checkExtent(size int32, spareTransitions int) {
	const terminals = 3
	frontiers := capsule.MaxSites
	if m.Closed {
		frontiers = capsule.MaxFrontiers
	}
	m.limit("sites", int(m.Totals.Sites), capsule.MaxSites)
	m.limit("frontiers", int(m.Totals.Frontiers), frontiers)
	m.limit("labels", int(m.Totals.Labels)+terminals, capsule.MaxLabels)
	switch {
	case spareTransitions > 0 || int(m.Totals.BodyBytes) != len(m.Set.Body.Code) || int(m.Totals.TransitionBytes) != len(m.Set.Transitions.Code):
		m.refuse(reject.Ownership, nowhere, nowhere, "a capsule has code that no fragment of the image owns")
	case len(m.Code) < int(size):
		m.refuse(reject.Truncated, nowhere, int32(len(m.Code)), "the fragments take %d bytes", size)
	case len(m.Code) > int(size):
		m.refuse(reject.Trailing, nowhere, size, "%d bytes follow the last fragment", len(m.Code)-int(size))
	}
}
