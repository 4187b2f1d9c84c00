package heap

// MaxAllocation is the size in bytes of the largest object that the zero Budget allows.
// Go ends the process if the system refuses it memory, so one absurd size must not get that far.
const MaxAllocation = 1 << 30

// A Budget is what a run may still allocate. The zero Budget limits only the size of one object.
type Budget struct {
	limited bool
	left    int64
}

// Limit returns a budget of so many bytes in all.
func Limit(bytes int64) Budget { return Budget{true, bytes} }

// CanRunOut reports whether there is a limit on all objects together that a run could reach.
func (b *Budget) CanRunOut() bool { return b.limited && b.left < 1<<62 }

// Spend reports whether an object of the given size, which is not negative, may be allocated, and counts it if so.
func (b *Budget) Spend(bytes int64) bool {
	switch {
	case !b.limited:
		return bytes <= MaxAllocation
	case bytes > b.left:
		return false
	}
	b.left -= bytes
	return true
}
