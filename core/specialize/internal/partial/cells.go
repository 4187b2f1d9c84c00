package partial

// The cells of an object form a persistent radix tree, indexed by byte offset
// in granules of the object's smallest atom. A nil page or cell has the object's
// initial contents, and unknownPage and UnknownCell stand for contents that only
// a load can tell. States share pages, so a merge costs only their difference:
// after a store to one element of a [512]int, it visits three pages. A page changes
// in place while its owner is the current epoch; taking a snapshot starts a new one.

const (
	pageBits = 3
	pageSize = 1 << pageBits
)

type page struct {
	pages [pageSize]*page  // above the lowest level
	cells [pageSize]*Value // at it
	owner int32
}

var (
	UnknownCell = &Value{Form: Hole}
	unknownPage = newUnknownPage()
)

func newUnknownPage() *page {
	p := new(page)
	for i := range pageSize {
		p.pages[i], p.cells[i] = p, UnknownCell
	}
	return p
}

// owned returns p, or a copy of it that may change.
func (p *page) owned(epoch int32) *page {
	if p != nil && p.owner == epoch {
		return p
	}
	q := new(page)
	if p != nil {
		*q = *p
	}
	q.owner = epoch
	return q
}

// get returns cell i below a page whose children each cover 1<<shift cells.
func (p *page) get(shift uint8, i int64) *Value {
	for ; p != nil; shift -= pageBits {
		if shift == 0 {
			return p.cells[i%pageSize]
		}
		p = p.pages[i>>shift%pageSize]
	}
	return nil
}

func (p *page) set(epoch int32, shift uint8, i int64, n *Value) *page {
	p = p.owned(epoch)
	if at := i >> shift % pageSize; shift == 0 {
		p.cells[at] = n
	} else {
		p.pages[at] = p.pages[at].set(epoch, shift-pageBits, i, n)
	}
	return p
}

// fill makes the cells from lo to hi, counted from the page's first, those of
// with, which is nil or unknownPage.
func (p *page) fill(epoch int32, shift uint8, lo, hi int64, with *page) *page {
	width := int64(1) << shift
	if p == with || lo <= 0 && hi >= width*pageSize {
		return with
	}
	p = p.owned(epoch)
	for at := max(lo, 0) >> shift; at < pageSize && at*width < hi; at++ {
		if shift == 0 {
			p.cells[at] = with.get(0, 0)
		} else {
			p.pages[at] = p.pages[at].fill(epoch, shift-pageBits, lo-at*width, hi-at*width, with)
		}
	}
	return p
}

// untouched reports whether the cells from lo to hi all have their initial contents.
func (p *page) untouched(shift uint8, lo, hi int64) bool {
	width := int64(1) << shift
	for at := max(lo, 0) >> shift; p != nil && at < pageSize && at*width < hi; at++ {
		if shift == 0 && p.cells[at] != nil ||
			shift > 0 && !p.pages[at].untouched(shift-pageBits, lo-at*width, hi-at*width) {
			return false
		}
	}
	return true
}

// meet merges q into p, whose first cell has the given index. It returns p itself if nothing changes.
func (p *page) meet(q *page, shift uint8, first int64, cell func(i int64, a, b *Value) *Value) *page {
	switch {
	case p == q || p == unknownPage:
		return p
	case q == unknownPage:
		return q
	}
	var merged, other page
	if p != nil {
		merged = *p
	}
	if q != nil {
		other = *q
	}
	changed := false
	for at := range int64(pageSize) {
		if shift > 0 {
			sub := merged.pages[at].meet(other.pages[at], shift-pageBits, first+at<<shift, cell)
			changed = changed || sub != merged.pages[at]
			merged.pages[at] = sub
		} else if a, b := merged.cells[at], other.cells[at]; a != b && a != UnknownCell {
			if b != UnknownCell {
				b = cell(first+at, a, b)
			}
			changed = changed || b != a
			merged.cells[at] = b
		}
	}
	if !changed {
		return p
	}
	merged.owner = 0
	return new(merged)
}
