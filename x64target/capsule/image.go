package capsule

import "github.com/residua/residua/core/seal"

// The limits of an image, for the composer and the decoder alike.
const (
	MaxSites       = 1_000_000
	MaxFrontiers   = 32_000    // of a closed image; an executable one may have as many as sites
	MaxLabels      = 2_032_000 // labels and terminals
	MaxFragments   = 8_000_000
	MaxRelocations = 2_004_096
	MaxImageBytes  = 128 << 20
	MaxRecordBytes = 128 << 20 // of the receipts, as the seal encodes them
	MaxWork        = 64_000_000
)

// Image is a set's fragments, laid out and linked, with the composer's receipts.
type Image struct {
	Closed bool // whether its terminals are INT3 and not the envelope
	Code   []byte

	Ranges      []Range      // one for each of Body.Fragments
	Relocations []Relocation // in order of At
	// FallsInto lists, in order, each Label that control reaches from the
	// fragments before it: the nearest one that is a Prologue, or is neither
	// empty nor Padding, does not stop. With the relocations it is the control-flow graph.
	FallsInto []int32
	Entry     int32 // the offset of the entry terminal's successor, the first Prologue
	Totals    Totals

	Body, Transitions seal.Hash // the seals of the capsules
	CodeHash          seal.Hash // seal.Of(Code)
	Seal              seal.Hash
}

// Range says where a fragment's bytes are and where they came from.
type Range struct {
	Offset, Size int32
	Source       int32 // the offset in Transitions.Code for a Transition, 0 for a terminal, else that in Body.Code
}

// Relocation is a resolved Fixup.
type Relocation struct {
	Link   Link
	Width  uint8
	At     int32 // the field's offset in the image
	Owner  int32 // the index of the Range that holds the field
	Target int32 // the offset in the image that it refers to
}

// Totals counts what an image holds.
type Totals struct {
	Sites, Frontiers, Labels                  int32 // fragments: of kind Site, that are IsFrontier, of kind Label
	BodyBytes, TransitionBytes, TerminalBytes int32
	Work                                      int64 // one unit for each byte, range and relocation
}
