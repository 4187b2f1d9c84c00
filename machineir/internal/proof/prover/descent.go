package prover

import (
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
func (x *index) descend(l *layout.Layout, offset form, single bool, reached aim, steps []check.Step) ([]check.Step, bool) {
	if reached(l, offset) {
		return steps, true
	}
	if len(l.Members) == 0 {
		return nil, false
	}
	index, rest := form{}, offset
	if !single {
		index, rest = x.Split(offset, l.Size)
	}
	at, n := rest.Constant().Low(), len(l.Members)
	near := sort.Search(n, func(i int) bool { return l.Members[i].Offset > at }) - 1
	// An index such as i-1 takes the constant part out of its member, and perhaps out of its element.
	// An array of one element is tried last.
	for try, d := range [...]int{0, -1, 1, 2, -2, 3, 4, -3, 5, 6, 7, 8, 0} {
		slack := int64(1 - try/12)
		if rest.Len() > 0 && (d == 1 || d == -1) {
			d = -d
		}
		i, element := near+d, int64(0)
		if !single && offset.Len() > 0 && (i < 0 || i >= n) && -n <= i && i < 2*n {
			element = int64((i+n)/n - 1)
			i = (i + n) % n
		}
		if i < 0 || i >= n {
			continue
		}
		m := l.Members[i]
		inner := rest.Plus(-element*l.Size - m.Offset)
		k := inner.Constant().Low()
		if rest.Len() == 0 && (k < 0 || k > m.Bytes() || k == m.Bytes() && !reached(m.Layout, inner)) || rest.Len() > 0 && gcd(rest) > m.Bytes()-slack {
			continue
		}
		step := check.Step{Index: index.Plus(element), Member: i}
		if found, ok := x.descend(m.Layout, inner, m.Count == 1 && rest.Len() == 0 && k < m.Bytes(), reached, append(steps, step)); ok {
			return found, true
		}
	}
	return nil, false
}
