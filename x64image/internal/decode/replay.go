package decode

import (
	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/x64image/reject"
	"github.com/residua/residua/x64target/capsule"
)

// Entry returns the offset of the entry terminal's successor, the first prologue.
func (m *Image) Entry() int32 { return m.Ranges[1].Offset }

// replay compares what was decoded with the composer's receipts, and then checks every seal.
func (m *Image) replay(receipts *capsule.Image) {
	var made seals // all zero for capsules that are not sealed
	if m.Set.Sealed() {
		sum, size := receipts.Digest()
		m.limit("bytes of receipts", size, capsule.MaxRecordBytes)
		made = seals{m.Set.TransitionsSeal(), m.Set.BodySeal(), sum}
	}
	sameList(m, "range", m.Ranges, receipts.Ranges)
	sameList(m, "relocation", m.Relocations, receipts.Relocations)
	sameList(m, "fall-through edge", m.FallsInto, receipts.FallsInto)
	if receipts.Entry != m.Entry() {
		m.refuse(reject.Replay, nowhere, m.Entry(), "the entry leads here, not to %#x", receipts.Entry)
	}
	if receipts.Totals != m.Totals {
		m.refuse(reject.Replay, nowhere, nowhere, "the totals are %+v, not %+v", m.Totals, receipts.Totals)
	}
	m.sameHash("the seal of the transition capsule", m.Set.Transitions.Seal, made.transitions)
	m.sameHash("the seal of the body capsule", m.Set.Body.Seal, made.body)
	m.sameHash("the image's record of the transition capsule", receipts.Transitions, m.Set.Transitions.Seal)
	m.sameHash("the image's record of the body capsule", receipts.Body, m.Set.Body.Seal)
	m.sameHash("the hash of the code", receipts.CodeHash, seal.Of(m.Code))
	m.sameHash("the seal of the image", receipts.Seal, made.image)
}

type seals struct{ transitions, body, image seal.Hash }

func sameList[T comparable](m *Image, what string, decoded, claimed []T) {
	if len(decoded) != len(claimed) {
		m.refuse(reject.Replay, nowhere, nowhere, "there are %d of the kind %s, not %d", len(decoded), what, len(claimed))
	}
	for i, x := range decoded {
		if x != claimed[i] {
			m.refuse(reject.Replay, nowhere, nowhere, "%s %d is %+v, not %+v", what, i, x, claimed[i])
		}
	}
}

func (m *Image) sameHash(what string, claimed, computed seal.Hash) {
	if claimed != computed {
		m.refuse(reject.Seal, nowhere, nowhere, "%s is %v, not %v", what, computed, claimed)
	}
}
