package link

import (
	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// Records holds the record types of one program. A record is equal only to itself, so two programs that were
// made from one Go struct disagree about it, until both have adopted theirs here. The zero value is empty.
type Records struct {
	byName  map[string][]*core.Type
	adopted map[*core.Type]*core.Type
	definer Definer
}

// Adopt returns t with each record in it replaced by the first that was adopted with the same name and fields.
func (r *Records) Adopt(t *core.Type) *core.Type {
	if t.Kind().IsScalar() {
		return t
	}
	if r.adopted == nil {
		r.byName, r.adopted = map[string][]*core.Type{}, map[*core.Type]*core.Type{}
	}
	t = r.convert(t)
	r.definer.Finish()
	return t
}

func (r *Records) convert(t *core.Type) *core.Type {
	if r.adopted[t] != nil || r.keep(t) {
		return r.adopted[t]
	}
	fields := func() []core.Field {
		list := make([]core.Field, t.NumFields())
		for i := range list {
			list[i] = core.Field{Name: t.Field(i).Name, Type: r.definer.Complete(r.convert(t.Field(i).Type))}
		}
		return list
	}
	var made *core.Type
	switch k := t.Kind(); {
	case k == op.Record:
		if first := r.firstLike(t); first != nil {
			made = r.adopted[first]
		} else {
			made = r.definer.Declare(t.Name(), fields)
			r.byName[t.Name()] = append(r.byName[t.Name()], t)
		}
	case k == op.Array:
		made = core.ArrayOf(t.NumFields(), r.definer.Complete(r.convert(t.Elem())))
	case k.IsView():
		made = core.ViewOf(k, r.convert(t.Elem()), t.Writable())
	case k == op.Sum:
		made = core.SumOf(fields()...)
	default:
		var members []*core.Type
		for _, f := range fields() {
			members = append(members, f.Type)
		}
		made = core.TupleOf(members...)
	}
	r.adopted[t], r.adopted[made] = made, made
	return made
}

// keep adopts t and all that it reaches as they are, and reports true, unless one of them is to be replaced.
func (r *Records) keep(t *core.Type) bool {
	reached, seen := []*core.Type{t}, map[*core.Type]bool{t: true}
	for i := 0; i < len(reached); i++ {
		if t := reached[i]; t.Kind() == op.Record && r.firstLike(t) != nil {
			return false
		}
		for _, part := range partsOf(reached[i]) {
			switch known := r.adopted[part]; {
			case known != nil && known != part:
				return false
			case known == nil && !seen[part]:
				reached, seen[part] = append(reached, part), true
			}
		}
	}
	for _, t := range reached {
		r.adopted[t] = t
		if t.Kind() == op.Record {
			r.byName[t.Name()] = append(r.byName[t.Name()], t)
		}
	}
	return true
}

func partsOf(t *core.Type) []*core.Type {
	if t.Elem() != nil {
		return []*core.Type{t.Elem()}
	}
	parts := make([]*core.Type, t.NumFields())
	for i := range parts {
		parts[i] = t.Field(i).Type
	}
	return parts
}

// firstLike returns the record that was first adopted with the name and fields of t, as it was then, or nil.
func (r *Records) firstLike(t *core.Type) *core.Type {
	for _, first := range r.byName[t.Name()] {
		if alike(t, first, map[[2]*core.Type]bool{}) {
			return first
		}
	}
	return nil
}

// alike is Equal with records compared by their names and fields. It takes the pairs that it has met to be alike.
func alike(t, u *core.Type, met map[[2]*core.Type]bool) bool {
	switch {
	case t == u || met[[2]*core.Type{t, u}]:
		return true
	case t.Kind().IsScalar():
		return t.Equal(u) && t != core.Error && u != core.Error
	case t.Kind() != u.Kind() || t.Name() != u.Name() || t.Writable() != u.Writable() || t.NumFields() != u.NumFields():
		return false
	}
	met[[2]*core.Type{t, u}] = true
	if t.Elem() != nil {
		return alike(t.Elem(), u.Elem(), met)
	}
	for i := range t.NumFields() {
		if t.Kind() == op.Record && t.Field(i).Name != u.Field(i).Name || !alike(t.Field(i).Type, u.Field(i).Type, met) {
			return false
		}
	}
	return true
}
