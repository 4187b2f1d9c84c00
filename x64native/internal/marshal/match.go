package marshal

import (
	"fmt"
	"reflect"
	"strconv"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// A Part is one of several values that lie in one Go value, such as a parameter in a struct of arguments.
type Part struct {
	Core   *core.Type
	Go     reflect.Type
	Offset uintptr
}

// Mismatch says why a Go type cannot stand for a Core type.
type Mismatch struct {
	Part int    // which Part
	Path string // the way from there to the types below, such as ".Tags[]"
	Core *core.Type
	Go   reflect.Type
	Hint string
}

func (m *Mismatch) Error() string {
	text := fmt.Sprintf("cannot use %v as %v", m.Go, m.Core)
	if m.Path != "" {
		text = "at " + m.Path + ", " + text
	}
	if m.Hint != "" {
		text += ": " + m.Hint
	}
	return text
}

// within puts a step in front of the path.
func (m *Mismatch) within(step string) *Mismatch {
	m.Path = step + m.Path
	return m
}

// Match returns the plan whose words are those of the parts, in order.
func (r *Realm) Match(parts ...Part) (*Plan, *Mismatch) {
	m := matcher{realm: r}
	plan, word := &Plan{realm: r}, 0
	for i, part := range parts {
		if bad := m.value(plan, part.Core, part.Go, part.Offset, word); bad != nil {
			bad.Part = i
			return nil, bad
		}
		word += part.Core.NumWords()
	}
	plan.records = m.records
	return plan, nil
}

type typePair struct {
	core   *core.Type
	goType reflect.Type
}

type matcher struct {
	realm   *Realm
	seen    map[typePair]bool // the types whose layouts are being compared, or have been
	records map[*core.Type]reflect.Type
}

var (
	errorType = reflect.TypeFor[error]()
	anyType   = reflect.TypeFor[any]()
)

// value adds the moves of a value that travels in words.
func (m *matcher) value(plan *Plan, t *core.Type, g reflect.Type, offset uintptr, word int) *Mismatch {
	mv := move{word: word, offset: offset, core: t, goType: g}
	switch k := t.Kind(); {
	case g == anyType && standIn(t, g) == g && !t.Equal(core.Any), g == errorType && IsError(t):
		plan.boxed = append(plan.boxed, mv)
	case k.IsScalar() && kindOf(g) == k:
		l := load{offset: offset, word: int32(word), size: uint8(t.Size())}
		if k.IsSigned() {
			l.sign = 1 << (k.Bits() - 1)
		}
		plan.loads = append(plan.loads, l)
	case k.IsNilable():
		if bad := m.view(t, g); bad != nil {
			return bad
		}
		plan.views = append(plan.views, mv)
		for i := range t.NumWords() {
			plan.loads = append(plan.loads, load{offset: offset + 8*uintptr(i), word: int32(word + i), size: 8, inView: true})
		}
	case k == op.Sum:
		return m.sum(plan, mv)
	case k.IsAggregate():
		return m.fields(t, g, func(i int, f reflect.StructField) *Mismatch {
			return m.value(plan, t.Field(i).Type, f.Type, offset+f.Offset, word+t.FirstWord(i))
		})
	default:
		return &Mismatch{Core: t, Go: g}
	}
	return nil
}

// sum matches a struct that has the variant's number, then a field for each payload.
func (m *matcher) sum(plan *Plan, mv move) *Mismatch {
	t, g := mv.core, mv.goType
	if g.Kind() != reflect.Struct || g.NumField() != 1+t.NumFields() || g.Field(0).Type.Kind() != reflect.Int {
		return &Mismatch{Core: t, Go: g, Hint: "use a struct of an int, the variant's number, and then a field for each variant"}
	}
	if bad := misnamed(t, g, 1); bad != nil {
		return bad
	}
	for i := range t.NumFields() {
		f, variant := g.Field(1+i), &Plan{realm: m.realm}
		if bad := m.value(variant, t.Field(i).Type, f.Type, f.Offset, t.FirstWord(i)); bad != nil {
			return bad.within("." + f.Name)
		}
		mv.variants = append(mv.variants, variant)
	}
	plan.boxed = append(plan.boxed, mv)
	return nil
}

// fields pairs off the fields or elements of two aggregates, unless they have no words.
func (m *matcher) fields(t *core.Type, g reflect.Type, each func(int, reflect.StructField) *Mismatch) *Mismatch {
	if bad := m.shape(t, g); bad != nil {
		return bad
	}
	if bad := misnamed(t, g, 0); bad != nil {
		return bad
	}
	g = standIn(t, g)
	for i := 0; i < t.NumFields() && t.NumWords() > 0; i++ {
		if g.Kind() == reflect.Array {
			if bad := each(i, reflect.StructField{Type: g.Elem(), Offset: uintptr(i) * g.Elem().Size()}); bad != nil {
				return bad.within("[" + strconv.Itoa(i) + "]")
			}
		} else if bad := each(i, g.Field(i)); bad != nil {
			return bad.within("." + g.Field(i).Name)
		}
	}
	return nil
}

// shape checks that two aggregates have equally many parts.
func (m *matcher) shape(t *core.Type, g reflect.Type) *Mismatch {
	switch s := standIn(t, g); {
	case t.Kind() == op.Array && (g.Kind() != reflect.Array || g.Len() != t.NumFields()):
		return &Mismatch{Core: t, Go: g}
	case t.Kind() != op.Array && (s.Kind() != reflect.Struct || s.NumField() != t.NumFields()):
		return &Mismatch{Core: t, Go: g, Hint: fmt.Sprintf("it takes a struct of %d fields", t.NumFields())}
	case t.Kind() == op.Record:
		if m.records == nil {
			m.records = map[*core.Type]reflect.Type{}
		}
		m.records[t] = g
		if ts := m.types(); ts != nil && g.Name() != "" && g.Name() == t.Name() {
			ts.learn(t, g)
		}
	}
	return nil
}

func (m *matcher) view(t *core.Type, g reflect.Type) *Mismatch {
	switch k := t.Kind(); {
	case !k.IsView():
		return m.named(t, g)
	case g.Kind() == reflect.String && isText(t), g == unsafePointerType && IsOpaque(t):
		return nil
	case g.Kind() == reflect.Pointer && k == op.Ref, g.Kind() == reflect.Slice && (k == op.Slice || k == op.Span):
		bad := m.memory(t.Elem(), g.Elem())
		switch {
		case bad != nil && bad.Path == "" && bad.Hint == "":
			return &Mismatch{Core: t, Go: g}
		case bad != nil && k != op.Ref:
			return bad.within("[]")
		}
		return bad
	}
	return &Mismatch{Core: t, Go: g}
}

// memory checks that two types have one layout.
func (m *matcher) memory(t *core.Type, g reflect.Type) (bad *Mismatch) {
	switch k := t.Kind(); {
	case k.IsScalar() && kindOf(g) == k:
		return nil
	case IsError(t):
		return &Mismatch{Core: t, Go: g, Hint: "an error cannot lie behind a pointer or in a slice"}
	case k == op.Span && g.Kind() == reflect.Slice:
		return &Mismatch{Core: t, Go: g, Hint: "in memory a span has no capacity, so the program must declare a slice"}
	case k.IsNilable():
		return m.view(t, g)
	case !k.IsAggregate():
		return &Mismatch{Core: t, Go: g}
	case !m.firstMeeting(t, g):
		return nil
	}
	if t.Kind() != op.Array {
		bad = m.fields(t, g, func(i int, f reflect.StructField) *Mismatch {
			if int64(f.Offset) != t.Offset(i) {
				return &Mismatch{Core: t.Field(i).Type, Go: f.Type, Hint: "it lies at another offset"}
			}
			return m.memory(t.Field(i).Type, f.Type)
		})
	} else {
		bad = m.elements(t, g)
	}
	if bad == nil && int64(g.Size()) != t.Size() {
		return &Mismatch{Core: t, Go: g, Hint: "their sizes differ"}
	}
	return bad
}

// elements checks that two arrays have one layout.
func (m *matcher) elements(t *core.Type, g reflect.Type) *Mismatch {
	if bad := m.shape(t, g); bad != nil {
		return bad
	}
	if bad := m.memory(t.Elem(), g.Elem()); bad != nil {
		return bad.within("[]")
	}
	return nil
}

// firstMeeting reports whether two types are yet to be compared, and notes that they are being.
func (m *matcher) firstMeeting(t *core.Type, g reflect.Type) bool {
	if m.seen == nil {
		m.seen = map[typePair]bool{}
	}
	met := m.seen[typePair{t, g}]
	m.seen[typePair{t, g}] = true
	return !met
}

// IsError reports whether Go sees t as an error.
func IsError(t *core.Type) bool { return t.Kind() == op.U32 && t.Name() == core.Error.Name() }

// isText reports whether a Go string can stand for the view t.
func isText(t *core.Type) bool {
	return t.Kind() == op.String || t.Kind() == op.Span && !t.Writable() && t.Elem().Kind() == op.U8
}

var scalarKinds = [...]op.Kind{
	reflect.Bool: op.Bool, reflect.Float32: op.F32, reflect.Float64: op.F64,
	reflect.Int: op.I64, reflect.Int8: op.I8, reflect.Int16: op.I16, reflect.Int32: op.I32, reflect.Int64: op.I64,
	reflect.Uint: op.U64, reflect.Uint8: op.U8, reflect.Uint16: op.U16, reflect.Uint32: op.U32, reflect.Uint64: op.U64,
	reflect.Uintptr: op.U64,
}

// kindOf returns the kind of a Go scalar, and one that is no scalar's for any other type.
func kindOf(g reflect.Type) op.Kind {
	if g.Kind() == reflect.Invalid || int(g.Kind()) >= len(scalarKinds) {
		return op.Tuple
	}
	return scalarKinds[g.Kind()]
}
