package core

import (
	"errors"
	"fmt"

	"github.com/residua/residua/core/op"
)

// A typeSet checks that types are well formed and within the limits, each once.
type typeSet struct {
	seen map[*Type]bool
	work []*Type
}

// isPlain reports whether t is a scalar or a view of scalars, which most types are.
func (t *Type) isPlain() bool {
	if t != nil && t.kind.IsView() && (t.kind != op.String || t == String) {
		t = t.elem
	}
	return t != nil && t.kind.IsScalar() && t.views == 0
}

func (s *typeSet) check(root *Type) error {
	if root.isPlain() {
		return nil
	}
	if s.seen == nil {
		s.seen = map[*Type]bool{}
	}
	for s.work = append(s.work[:0], root); len(s.work) > 0; {
		t := s.work[len(s.work)-1]
		s.work = s.work[:len(s.work)-1]
		if t.isPlain() || s.seen[t] {
			continue
		}
		if err := t.checkOutermost(); err != nil {
			return err
		}
		s.seen[t] = true
		if t.elem != nil {
			s.work = append(s.work, t.elem)
		}
		for _, f := range t.fields {
			s.work = append(s.work, f.Type)
		}
	}
	return nil
}

// checkOutermost checks a type that is not plain, but not the types in it.
func (t *Type) checkOutermost() error {
	switch {
	case t == nil || t.kind <= op.F64 || t.kind > op.Opaque || t.kind.IsView() && t.elem == nil:
		return errors.New("a type is missing or malformed")
	case t.depth > MaxNesting:
		return &LimitError{"levels of nesting in a type", MaxNesting}
	case t.terms > maxTypeTerms:
		return &LimitError{"terms in a type", maxTypeTerms}
	case t.pending:
		return fmt.Errorf("record %v is declared but never defined", t)
	case t.early:
		return fmt.Errorf("%v holds a record that was not yet defined; a record can refer to itself only through a view", t)
	case t.count < 0:
		return fmt.Errorf("%v has a negative length", t)
	case t.size > MaxTypeSize || t.count > MaxTypeSize:
		return &LimitError{"bytes or elements in a type", MaxTypeSize}
	case t.views > MaxLanes:
		return &LimitError{"fields that are views in a type", MaxLanes}
	case t.kind == op.Sum && len(t.fields) == 0:
		return errors.New("a sum needs a variant")
	case t.kind == op.String && (t.writable || t.elem.kind != op.U8):
		return errors.New("a string is a read-only view of u8")
	case t.kind.IsView() && t.elem.sums:
		return fmt.Errorf("%v cannot be in memory, since it holds a sum", t.elem)
	}
	return nil
}

func (s *typeSet) checkValue(t *Type) error {
	if err := s.check(t); err != nil {
		return err
	}
	if t.words > MaxLanes {
		return fmt.Errorf("%v is too large to be a value, so use it through a ref: %w", t, &LimitError{"words in a value", MaxLanes})
	}
	return nil
}

// checkList checks the parameters or results of a function.
func (s *typeSet) checkList(types []*Type, what string) error {
	words := 0
	for _, t := range types {
		if err := s.checkValue(t); err != nil {
			return err
		}
		words += t.words
		if words > MaxLanes {
			return &LimitError{"words in the " + what + " of a function", MaxLanes}
		}
	}
	return nil
}

func (s *typeSet) checkHost(host Host) error {
	if err := s.checkList(host.Params, "parameters"); err != nil {
		return err
	}
	if err := s.checkList(host.Results, "results"); err != nil {
		return err
	}
	first := op.Invalid
	if len(host.Params) > 0 {
		first = host.Params[0].kind
	}
	switch {
	case host.Kind > Apply:
		return errors.New("it is of no known kind")
	case host.Kind == Method && first != op.Interface:
		return errors.New("the first parameter of a method must be an interface")
	case host.Kind == Apply && first != op.Opaque:
		return errors.New("the first parameter must be the opaque type of the function to call")
	}
	return nil
}

// checkSymbols checks the externs and concrete types of a program.
// The embedder binds them by name, so namesakes must have one type.
func (s *typeSet) checkSymbols(p *Program) error {
	named := map[string]*Type{}
	check := func(name string, t *Type) error {
		err := s.checkValue(t)
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", name, err)
		case t.sums:
			return fmt.Errorf("%s: %v cannot be in memory, since it holds a sum", name, t)
		case named[name] != nil && !named[name].Equal(t):
			return fmt.Errorf("%s is declared as both %v and %v", name, named[name], t)
		}
		named[name] = t
		return nil
	}
	for _, e := range p.Externs {
		if err := check("extern "+e.Name, e.Type); err != nil {
			return err
		}
	}
	for _, c := range p.Concretes {
		if err := check("concrete type "+c.Name, c.Type); err != nil {
			return err
		}
		if c.Type.kind == op.Interface || c.In == nil || c.In.kind != op.Interface {
			return fmt.Errorf("concrete type %s: %v cannot be held in %v", c.Name, c.Type, c.In)
		}
	}
	return nil
}

// A slot is a view within a type. All the elements of an array share the slots of the first.
type slot struct {
	offset int32
	view   *Type
}

func (t *Type) appendSlots(slots []slot, offset int64) []slot {
	switch {
	case t.views == 0:
	case t.kind.IsView():
		slots = append(slots, slot{int32(offset), t})
	case t.kind == op.Array:
		slots = t.elem.appendSlots(slots, offset)
	default:
		for i, f := range t.fields {
			slots = f.Type.appendSlots(slots, offset+t.offsets[i])
		}
	}
	return slots
}

// firstSlot returns where the slots of a field, array element or payload begin.
func (t *Type) firstSlot(member int) (first int) {
	for _, f := range t.fields[:min(member, len(t.fields))] {
		first += f.Type.views
	}
	return first
}
