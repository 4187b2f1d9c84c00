package specialize

import "slices"

// iterations finds a loop's versions by their keys. A program counter is a small
// number that mostly determines the other keys, so the first version for each is in a slice.
type iterations struct {
	first  []*version
	others map[string]*version
	count  int
}

// position returns where a version with these keys belongs in first, or -1.
func (t *iterations) position(keys []*node) int {
	const slack = 1024
	if len(keys) == 0 || keys[0] == nil || keys[0].form != constant || keys[0].bits > uint64(8*t.count+slack) {
		return -1
	}
	return int(keys[0].bits)
}

// find returns the version for the keys, which identity encodes, or nil.
func (t *iterations) find(keys []*node, identity keyBuffer) *version {
	equal := func(a, b *node) bool { return a == b || a != nil && b != nil && same(a, b) }
	if i := t.position(keys); 0 <= i && i < len(t.first) && t.first[i] != nil && slices.EqualFunc(t.first[i].trial.keys, keys, equal) {
		return t.first[i]
	}
	return t.others[string(identity)]
}

func (t *iterations) add(keys []*node, identity keyBuffer, v *version) {
	i := t.position(keys)
	t.count++
	if i >= len(t.first) {
		t.first = append(t.first, make([]*version, i+1-len(t.first))...)
	}
	if i >= 0 && t.first[i] == nil && !v.dispatcher {
		t.first[i] = v
		return
	} else if t.others == nil {
		t.others = map[string]*version{}
	}
	t.others[string(identity)] = v
}
