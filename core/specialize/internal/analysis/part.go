package analysis

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// FindPart extends path to a part of t that fits. The offset may be at the part's very end, as an empty view's is.
func FindPart(path []int, t *core.Type, offset int64, fits func(*core.Type, int64) bool) ([]int, bool) {
	if offset < 0 || offset > t.Size() {
		return nil, false
	} else if fits(t, offset) {
		return path, true
	} else if IsAtom(t) {
		return nil, false
	}
	first, last := 0, t.NumFields()-1
	if t.Kind() == op.Array {
		i := int(offset / max(t.Elem().Size(), 1))
		first, last = max(i-1, 0), min(i, last)
	}
	for i := last; i >= first; i-- {
		if found, ok := FindPart(append(path, i), t.Field(i).Type, offset-t.Offset(i), fits); ok {
			return found, true
		}
	}
	return nil, false
}
