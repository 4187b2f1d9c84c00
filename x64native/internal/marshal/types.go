package marshal

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
)

// Types gives each name in a program at most one Go type. It is safe for concurrent use.
//
// An interface or record takes the first type of a host function's signature that it is matched with, the latter only
// if their names agree, until Freeze. An opaque type may do so at any time, as its values are one pointer whatever it is.
type Types struct {
	mu      sync.Mutex
	byName  map[string]reflect.Type
	frozen  bool
	applied []core.Host // the hosts that call function values
}

// NewTypes returns the types that start as those given.
func NewTypes(bound map[string]reflect.Type, hosts []core.Host) *Types {
	ts := &Types{byName: maps.Clone(bound)}
	for _, h := range hosts {
		if h.Kind == core.Apply {
			ts.applied = append(ts.applied, h)
		}
	}
	return ts
}

// Freeze ends the learning of interfaces and records.
func (ts *Types) Freeze() {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	ts.frozen = true
}

// Lookup returns the type of a name, or nil. A name such as []*T or map[string]int is built from its parts.
func (ts *Types) Lookup(name string) reflect.Type {
	if ts == nil {
		return predeclared(name)
	}
	ts.mu.Lock()
	g := ts.byName[name]
	ts.mu.Unlock()
	if g != nil {
		return g
	}
	if rest, ok := strings.CutPrefix(name, "*"); ok && ts.Lookup(rest) != nil {
		return reflect.PointerTo(ts.Lookup(rest))
	}
	open, rest, _ := strings.Cut(name, "[")
	inside, rest, ok := strings.Cut(rest, "]")
	if !ok || strings.HasPrefix(name, "interface{") {
		return predeclared(name)
	}
	elem := ts.Lookup(rest)
	n, err := strconv.ParseUint(inside, 10, 16)
	switch {
	case elem == nil:
	case open == "" && inside == "":
		return reflect.SliceOf(elem)
	case open == "" && err == nil && elem.Size() < 1<<16:
		return reflect.ArrayOf(int(n), elem)
	case open == "map":
		if key := ts.Lookup(inside); key != nil && key.Comparable() {
			return reflect.MapOf(key, elem)
		}
	}
	return nil
}

func predeclared(name string) reflect.Type {
	switch name {
	case "any", "interface{}", "interface {}":
		return anyType
	case "error":
		return errorType
	case "errors.errorString": // The rest of these are what Go source makes errors of, and looks into them with.
		return reflect.TypeOf(errors.New("")).Elem()
	case "fmt.wrapError":
		return reflect.TypeOf(fmt.Errorf("%w", errors.ErrUnsupported)).Elem()
	case "interface{Unwrap() error}":
		return reflect.TypeFor[interface{ Unwrap() error }]()
	case "interface{Unwrap() []error}":
		return reflect.TypeFor[interface{ Unwrap() []error }]()
	case "interface{Is(error) bool}":
		return reflect.TypeFor[interface{ Is(error) bool }]()
	case "byte":
		name = "uint8"
	case "rune":
		name = "int32"
	}
	for _, zero := range append(goScalars[op.Bool:len(goScalars):len(goScalars)], 0, uint(0), uintptr(0), "", complex64(0), 0i, struct{}{}) {
		if g := reflect.TypeOf(zero); strings.ReplaceAll(g.String(), " ", "") == name {
			return g
		}
	}
	return nil
}

// learn gives a name a type unless it has one, and returns the one that it has then, if any.
func (ts *Types) learn(t *core.Type, g reflect.Type) reflect.Type {
	if known := ts.Lookup(t.Name()); known != nil {
		return known
	}
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if ts.byName[t.Name()] == nil && (!ts.frozen || t.Kind() == op.Opaque) {
		if ts.byName == nil {
			ts.byName = map[string]reflect.Type{}
		}
		ts.byName[t.Name()] = g
	}
	return ts.byName[t.Name()]
}

// named matches an interface or an opaque type. Without types, as for a value that is only to be copied, any of its kind will do.
func (m *matcher) named(t *core.Type, g reflect.Type) *Mismatch {
	kinds := []reflect.Kind{reflect.Map, reflect.Chan, reflect.Func, reflect.UnsafePointer}
	if t.Kind() == op.Interface {
		kinds = []reflect.Kind{reflect.Interface}
	}
	if !slices.Contains(kinds, g.Kind()) {
		return &Mismatch{Core: t, Go: g}
	}
	ts := m.types()
	if ts == nil || !m.firstMeeting(t, g) {
		return nil
	}
	for _, h := range ts.applied {
		if h.Params[0].Equal(t) {
			if bad := m.function(t, g, &h); bad != nil {
				return bad
			}
		}
	}
	switch known := ts.learn(t, g); {
	case known == nil:
		return &Mismatch{Core: t, Go: g, Hint: "bind it with jit.Type"}
	case known != g:
		return &Mismatch{Core: t, Go: g, Hint: fmt.Sprintf("that name stands for %v", known)}
	}
	return nil
}

func (m *matcher) types() *Types {
	if m.realm == nil {
		return nil
	}
	return m.realm.Types
}

// function matches the type of a function value or method, which belongs to t, with the host that calls it.
func (m *matcher) function(t *core.Type, g reflect.Type, h *core.Host) *Mismatch {
	params := h.Params[1:]
	if g.Kind() != reflect.Func || g.NumIn() != len(params) || g.NumOut() != len(h.Results) {
		return &Mismatch{Core: t, Go: g, Hint: fmt.Sprintf("%s takes %v and gives %v", h.Name, params, h.Results)}
	}
	for i, g := range slices.AppendSeq(slices.Collect(g.Ins()), g.Outs()) {
		if bad := m.memory(slices.Concat(params, h.Results)[i], g); bad != nil {
			return bad.within("." + h.Name)
		}
	}
	return nil
}

// CheckLayout returns an error unless the Go type g has the layout of t in memory.
func (r *Realm) CheckLayout(t *core.Type, g reflect.Type) error {
	if bad := (&matcher{realm: r}).memory(t, g); bad != nil {
		return bad
	}
	return nil
}

// CheckMethod returns an error unless a Go interface has the method that a host calls.
func (r *Realm) CheckMethod(h *core.Host, iface reflect.Type) error {
	method, ok := iface.MethodByName(h.Name)
	if !ok {
		return fmt.Errorf("%v has no method %s", iface, h.Name)
	}
	if bad := (&matcher{realm: r}).function(h.Params[0], method.Type, h); bad != nil {
		return bad
	}
	return nil
}

// InInterface returns a new variable of the Go type of the interface t, which holds a value.
func (r *Realm) InInterface(t *core.Type, value any) (reflect.Value, error) {
	iface := r.Types.Lookup(t.Name())
	if iface == nil || iface.Kind() != reflect.Interface {
		iface = anyType
	}
	cell := reflect.New(iface).Elem()
	if value != nil {
		if !reflect.TypeOf(value).Implements(iface) {
			return cell, fmt.Errorf("%T does not implement %v", value, iface)
		}
		cell.Set(reflect.ValueOf(value))
	}
	return cell, nil
}
