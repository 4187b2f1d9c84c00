package specialize

// Some interpreters keep their program counter in the top element of an array of
// frames. While the depth is static, the counters of all the frames in use are
// then one key, which unfolds the guest's calls. The last frame in use is taken to
// be the one whose counter was last written.

import "github.com/residua/residua/core"

// A frameArray is an array of records with fields that say where opcodes are read.
type frameArray struct {
	span
	name   string
	stride int64
	cells  []atom
}

// asFrames describes an array type if it is one of frames.
func (s *specializer) asFrames(t *core.Type) *frameArray {
	frames := &frameArray{span: span{0, t.Size()}, stride: t.Elem().Size()}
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
	f := c.obj.frames
	for _, a := range f.cells {
		if f.lo <= offset && offset < f.hi && (offset-f.lo)%f.stride == a.offset {
			c.inUse = (offset-f.lo)/f.stride + 1
		}
	}
}

// guestStack returns the counters of the frames in use, innermost first, as one
// value that is fit only to be a key. It is nil if one is dynamic.
func (u *unit) guestStack(m *memory, obj *object) *node {
	at, present := m.find(obj)
	if !present {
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
