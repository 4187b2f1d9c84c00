package machineir

import "slices"

// An Argument is a view that the entry takes, and whose region is known to share no byte with those of some others.
type Argument struct {
	Shape ShapeID // which no other origin has
	Apart uint16  // a bit for the index of each of those others in Program.Arguments
}

const maxArguments = 16

// SetApart notes that the regions of two origins, which are arguments of the entry, share no byte.
func (p *Program) SetApart(x, y *Instr) {
	if i, k := p.addArgument(x), p.addArgument(y); i >= 0 && k >= 0 && i != k {
		p.Arguments[i].Apart |= 1 << k
		p.Arguments[k].Apart |= 1 << i
	}
}

// ArgumentOf returns the index of an origin in Arguments, or -1.
func (p *Program) ArgumentOf(origin *Instr) int {
	return slices.IndexFunc(p.Arguments, func(a Argument) bool { return a.Shape == origin.Shape })
}

// addArgument is ArgumentOf, but first adds the origin if there is room. It then gives it a copy of its shape, by which to know it.
func (p *Program) addArgument(origin *Instr) int {
	if p.ArgumentOf(origin) < 0 && origin.Shape.Stated() != NoShape && len(p.Arguments) < maxArguments && len(p.Shapes) < int(firstHint-1) {
		p.Shapes = append(p.Shapes, p.Shapes[origin.Shape-1])
		origin.Shape = ShapeID(len(p.Shapes))
		p.Arguments = append(p.Arguments, Argument{Shape: origin.Shape})
	}
	return p.ArgumentOf(origin)
}
