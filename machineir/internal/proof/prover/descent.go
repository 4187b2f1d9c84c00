package prover

import (
	"slices"
	"sort"

	"github.com/residua/residua/machineir/internal/proof/check"
	"github.com/residua/residua/machineir/internal/proof/layout"
)

// An aim reports whether a route may end at an offset in a run of some layout.
type aim func(l *layout.Layout, offset form) bool

func (x *index) isWhole(l *layout.Layout, bytes form) bool {
	if l.Size == 0 {
		return bytes.IsZero()
	}
	_, rest := x.Split(bytes, l.Size)
	return rest.IsZero()
}

// isBytes reports whether a type is that of bytes which are only read. Every pointer has it.
func (x *index) isBytes(t check.Type) bool {
	return t.Layout == x.problem.Layouts().Byte && t.Access == check.ReadOnly
}

func (x *index) asType(t check.Type) aim {
	return func(l *layout.Layout, offset form) bool {
		return x.isBytes(t) || l == t.Layout && x.isWhole(l, offset)
	}
}

// descend finds the steps that lead from an offset in a run to where it is aimed. If single is set, the run has one element.
func (y *typer) descend(l *layout.Layout, offset form, single bool, reached aim, steps []check.Step) ([]check.Step, bool) {
	if reached(l, offset) {
		return steps, true
	}
	if len(l.Members) == 0 {
		return nil, false
	}
	index, rest := form{}, offset
	if !single {
		index, rest = y.Split(offset, l.Size)
	}
	var buffer [len(neighbors)]option
	options := y.options(buffer[:0], l, rest, !single && offset.Len() > 0)
	for i, o := range options {
		m := l.Members[o.member]
		inner := rest.Plus(-o.element*l.Size - m.Offset)
		k := inner.Constant().Low()
		c := choice{l, o.member, o.element, gcd(rest), rest.Constant().Low()}
		if rest.Len() == 0 && (k < 0 || k > m.Bytes() || k == m.Bytes() && !reached(m.Layout, inner)) || y.avoided[c] {
			continue
		}
		step := check.Step{Index: index.Plus(o.element), Member: o.member}
		if found, ok := y.descend(m.Layout, inner, m.Count == 1 && rest.Len() == 0 && k < m.Bytes(), reached, append(steps, step)); ok {
			if rest.Len() > 0 && i+1 < len(options) && options[i+1].misfit < notAnArray {
				y.rivalled = append(y.rivalled, c)
			}
			return found, true
		}
	}
	return nil, false
}

// An option is a member of an element, in which an offset may lie.
type option struct {
	member  int
	element int64 // -1, 0 or 1 from the one that the offset seems to be in
	misfit  int
}

// How ill a member suits an offset that varies.
const (
	otherStride = 1 + iota
	notAnArray
)

// neighbors is the order in which members are tried, from the one that has the constant part of an offset.
// An index such as i-1 takes that out of its member, and perhaps out of its element.
var neighbors = [...]int{0, 1, -1, 2, -2, 3, 4, -3, 5, 6, 7, 8}

func (y *typer) options(all []option, l *layout.Layout, rest form, crosses bool) []option {
	at, n := rest.Constant().Low(), len(l.Members)
	if y.program.AsLowered && rest.Len() > 0 { // Without the loose bytes, the constant part is sure to be in the member.
		static := ((at-y.loose)%l.Size + l.Size) % l.Size
		o := option{member: sort.Search(n, func(i int) bool { return l.Members[i].Offset > static }) - 1}
		// An index within the member may have taken it into the next element, or the one before.
		if crosses && max(at-static, static-at) > l.Size/2 {
			o.element = sideOf(at - static).sign()
		}
		if o.member >= 0 {
			return append(all, o)
		}
	}
	near := sort.Search(n, func(i int) bool { return l.Members[i].Offset > at }) - 1
	for try, d := range neighbors {
		if rest.Len() == 0 && try > 2 {
			break
		}
		if rest.Len() == 0 {
			d = -d
		}
		o := option{member: near + d}
		if crosses && (o.member < 0 || o.member >= n) && -n <= o.member && o.member < 2*n {
			o = option{member: (o.member + n) % n, element: int64((o.member+n)/n - 1)}
		}
		if o.member < 0 || o.member >= n {
			continue
		}
		switch m, stride := l.Members[o.member], gcd(rest); {
		case rest.Len() == 0:
		case stride > m.Bytes():
			continue
		case stride == m.Bytes():
			o.misfit = notAnArray
		case stride != m.Layout.Size && m.Layout.Size > 1:
			o.misfit = otherStride
		}
		all = append(all, o)
	}
	slices.SortStableFunc(all, func(a, b option) int { return a.misfit - b.misfit })
	return all
}
