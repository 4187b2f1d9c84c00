package validate

// This file checks the shape of the certificate.

import (
	"cmp"
	"slices"

	ir "github.com/residua/residua/machineir"
	"github.com/residua/residua/x64image/internal/cpu"
	"github.com/residua/residua/x64image/internal/meaning"
	"github.com/residua/residua/x64image/internal/term"
	"github.com/residua/residua/x64image/reject"
	"github.com/residua/residua/x64target/capsule"
)

// A certificateChecker checks what the certificate says of a function, before any of its code is looked at.
type certificateChecker struct {
	*function
	spills   *spills // which it lays out
	reserved uint16  // the general registers that hold no value
	extents  []extent
}

// extent is the bytes of a slot in the frame.
type extent struct{ offset, size int64 }

// checkFrame checks that the spill area and the slots are aligned, disjoint and inside the frame.
func (c *certificateChecker) checkFrame() {
	frame := c.frame
	// No allocator needs more than two places of the largest size for each value.
	mostSpills := 128 * (len(c.f.Instrs) + 8)
	if frame.Spills < 0 || frame.Size < frame.Spills || (frame.Size|frame.Spills)%8 != 0 || int(frame.Spills) > mostSpills {
		c.refuse(reject.Certificate, ir.NoValue, "a frame of %d bytes cannot have %d for spills", frame.Size, frame.Spills)
	}
	if len(frame.Slots) != len(c.f.Slots) {
		c.refuse(reject.Certificate, ir.NoValue, "it places %d of %d slots", len(frame.Slots), len(c.f.Slots))
	}
	c.extents = c.extents[:0]
	for i, offset := range frame.Slots {
		c.extents = append(c.extents, extent{int64(offset), c.f.Slots[i].Size})
	}
	slices.SortFunc(c.extents, func(a, b extent) int { return cmp.Or(cmp.Compare(a.offset, b.offset), cmp.Compare(a.size, b.size)) })
	free := int64(frame.Spills)
	for _, e := range c.extents {
		if e.offset < free || e.offset%8 != 0 || e.size > int64(frame.Size)-e.offset {
			c.refuse(reject.Certificate, ir.NoValue, "the slot at %d is misaligned, overlaps, or leaves the frame", e.offset)
		}
		free = e.offset + e.size
	}
	if len(frame.MapAt) != len(c.f.Blocks)+1 || frame.MapAt[1] != 0 || frame.MapAt[0] != 0 ||
		!slices.IsSorted(frame.MapAt) || int(frame.MapAt[len(c.f.Blocks)]) != len(frame.Maps) {
		c.refuse(reject.Certificate, ir.NoValue, "it does not have one map for each block, the first of them empty")
	}
	c.spills.reset(frame.Spills, len(c.f.Blocks), len(frame.Homes))
}

// named returns the instruction of a value that the certificate names.
func (c *certificateChecker) named(x ir.Value) *ir.Instr {
	if x <= ir.NoValue || int(x) >= len(c.values) || c.term(x) == term.Poison {
		c.refuse(reject.Certificate, x, "it is no value of a reachable block")
	}
	return &c.f.Instrs[x]
}

func (c *certificateChecker) checkHomes() {
	flow := c.flow
	for i, h := range c.frame.Homes {
		c.block = h.Block
		in := c.named(h.Value)
		if h.Block < 0 || int(h.Block) >= len(c.blocks) || !flow.Reachable(h.Block) || !meaning.Invariant(in.Op) && !flow.Dominates(in.Block, h.Block) {
			c.refuse(reject.Certificate, h.Value, "its definition does not dominate its home's block")
		}
		if size := in.Type.Size(); !c.spills.fits(h.Offset, size) || !c.spills.settle(int32(i), h, size) {
			c.refuse(reject.Certificate, h.Value, "its home at %d is outside the spill area, or overlaps another", h.Offset)
		}
	}
}

func (c *certificateChecker) checkMaps() {
	for _, c.block = range c.flow.Order() {
		for _, h := range c.frame.Map(c.block) {
			c.checkHolding(h)
		}
	}
}

// checkHolding checks that an entry of a block's map names a value that the block may know, and a place that can hold it.
func (c *certificateChecker) checkHolding(h capsule.Holding) {
	b, in := c.block, c.named(h.Value)
	if !(in.Op == ir.Param && in.Block == b || meaning.Invariant(in.Op) || c.strictlyDominates(in.Block, b)) {
		c.refuse(reject.Certificate, h.Value, "the map names it, and its definition does not dominate the block")
	}
	var fits bool
	switch p := h.Place; {
	case p >= capsule.Stack:
		fits = c.spills.fits(int32(p-capsule.Stack), in.Type.Size())
	case p >= capsule.Vector:
		fits = int(p-capsule.Vector) < len(cpu.CPU{}.Vector)
	case p >= capsule.General:
		fits = !in.Type.IsVector() && c.reserved>>p&1 == 0
	}
	if !fits {
		c.refuse(reject.Certificate, h.Value, "the map cannot have it in %v", h.Place)
	}
}
