package partial

import "math/bits"

// A CellSet holds some cells, and perhaps others: cells share its bits.
type CellSet [4]uint64

func cellBit(obj *Object, index int64) uint8 { return uint8(index + 61*int64(obj.ID)) }

// Bit returns the bit of a CellSet that stands for the cell of a slot.
func (s Slot) Bit() uint8 { return cellBit(s.Object, s.Index>>s.Object.granule) }

// Bits yields the bits of the cells in the set.
func (c *CellSet) Bits(yield func(uint8) bool) {
	for i, word := range c {
		for ; word != 0; word &= word - 1 {
			if !yield(uint8(64*i + bits.TrailingZeros64(word))) {
				return
			}
		}
	}
}

func (c *CellSet) add(obj *Object, index int64) {
	bit := cellBit(obj, index)
	c[bit/64] |= 1 << (bit % 64)
}

// Add adds the cells of another set.
func (c *CellSet) Add(other *CellSet) {
	for i, word := range other {
		c[i] |= word
	}
}

// ChangedSince returns the cells that m knows, but not as an earlier memory has them.
func (m *Memory) ChangedSince(old *Memory) (changed CellSet) {
	for _, c := range m.Objects {
		before := unknownPage
		if i, ok := old.Find(c.Object); ok {
			before = old.Objects[i].root
		}
		changed.addDifference(c.Object, before, c.root, c.Object.shift, 0)
	}
	return changed
}

// addDifference adds the cells in which a page, whose first cell has the given index, differs from an old one.
func (c *CellSet) addDifference(obj *Object, old, now *page, shift uint8, first int64) {
	switch {
	case old == now || now == unknownPage:
		return
	case now == nil:
		for i := range min(int64(pageSize)<<shift, int64(64*len(c))) {
			c.add(obj, first+i)
		}
		return
	case old == nil:
		old = new(page)
	}
	for at := range int64(pageSize) {
		if shift > 0 {
			c.addDifference(obj, old.pages[at], now.pages[at], shift-pageBits, first+at<<shift)
		} else if n := now.cells[at]; n != old.cells[at] && n != UnknownCell {
			c.add(obj, first+at)
		}
	}
}
