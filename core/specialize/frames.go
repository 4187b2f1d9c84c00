package specialize

// Some interpreters keep their program counter in the top element of an array of
// frames. While the depth is static, the counters of all the frames in use are
// then one key, which unfolds the guest's calls. The last frame in use is taken to
// be the one whose counter was last written. For a depth that is dynamic, see top.go.

import (
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// maxGuestDepth is how deeply a guest's calls are unfolded. More is taken for recursion.
const maxGuestDepth = 10

// A frameArray is an array of records with fields that say where opcodes are read.
type frameArray struct {
	span
	name   string
	elem   *core.Type
	stride int64
	cells  []atom
	others bool // whether the object has records of that type outside the array too
}

// asFrames describes an array type if it is one of frames.
func (s *specializer) asFrames(t *core.Type) *frameArray {
	frames := &frameArray{span: span{0, t.Size()}, elem: t.Elem(), stride: t.Elem().Size()}
	for _, a := range s.layoutOf(t.Elem()).keyCells {
		if a.marks&fetch != 0 {
			frames.cells = append(frames.cells, a)
		}
	}
	if frames.cells == nil {
		return nil
	}
	return frames
}

// touch notes a write at an offset of an object that holds frames.
func (c *contents) touch(offset int64) {
	if f := c.obj.frames; f.holdsCounter(offset) {
		c.inUse = (offset-f.lo)/f.stride + 1
	}
}

// holdsCounter reports whether one of the cells lies at an offset of the object. The array may be nil.
func (f *frameArray) holdsCounter(offset int64) bool {
	return f != nil && f.lo <= offset && offset < f.hi &&
		slices.ContainsFunc(f.cells, func(a atom) bool { return (offset-f.lo)%f.stride == a.offset })
}

// followsDepth reports whether a key changes with the depth of a guest's calls: that itself, a stack pointer, or a ref to a frame.
func (u *unit) followsDepth(st *state, k *key) bool {
	if k.typ.Kind() != op.Ref {
		return k.typ.Kind().IsInt() && k.marks&(frameIndex|scratchIndex) != 0 && k.marks&(fetch|frameIndex) != fetch
	}
	return slices.ContainsFunc(st.mem.objects, func(c contents) bool { return c.obj.frames != nil && c.obj.frames.elem.Equal(k.typ.Elem()) })
}

// guestStack returns the counters of the frames in use, innermost first, as one
// value that is fit only to be a key. It is nil if one is dynamic, or there are too many.
func (u *unit) guestStack(m *memory, obj *object) *node {
	at, present := m.find(obj)
	if !present || m.objects[at].inUse > maxGuestDepth {
		return nil
	}
	f, stack := obj.frames, &node{typ: core.Unit, form: aggregate}
	for i := m.objects[at].inUse - 1; i >= 0; i-- {
		for _, a := range f.cells {
			n := u.known(m, obj, f.lo+i*f.stride+a.offset, a.typ)
			if n == nil || n.dynamic() {
				return nil
			} else if i == m.objects[at].inUse-1 && n.form == constant {
				stack.bits = n.bits // which orders the work
			}
			stack.parts = append(stack.parts, n)
		}
	}
	u.spend(WorkUnits, len(stack.parts))
	return stack
}
