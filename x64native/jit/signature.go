package jit

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/x64native/internal/marshal"
)

// Signature is what an entry or a host function takes and gives. Static parameters are not part of it.
type Signature struct {
	Name    string
	Params  []core.Field
	Results []*core.Type
}

// String formats the signature as in Go.
func (s Signature) String() string {
	var params, results []string
	for _, p := range s.Params {
		params = append(params, strings.TrimSpace(p.Name+" "+p.Type.String()))
	}
	for _, t := range s.Results {
		results = append(results, t.String())
	}
	text := s.Name + "(" + strings.Join(params, ", ") + ")"
	if len(results) > 1 {
		return text + " (" + strings.Join(results, ", ") + ")"
	}
	return strings.TrimSpace(text + " " + strings.Join(results, ""))
}

// entrySignature leaves out the parameters that are static as a whole.
func entrySignature(f *core.Func, statics []static) Signature {
	s := Signature{Name: f.Name, Params: make([]core.Field, 0, len(f.Params())), Results: slices.Clone(f.Results)}
	for i, v := range f.Params() {
		p := core.Field{Type: f.Types[v]}
		if i < len(f.ParamNames) {
			p.Name = f.ParamNames[i]
		}
		if !slices.ContainsFunc(statics, func(st static) bool { return st.path == p.Name }) {
			s.Params = append(s.Params, p)
		}
	}
	return s
}

func hostSignature(h core.Host) Signature {
	s := Signature{Name: h.Name, Results: h.Results}
	for _, t := range h.Params {
		s.Params = append(s.Params, core.Field{Type: t})
	}
	return s
}

// A list is the parameters or the results of a signature.
type list struct {
	owner  string
	noun   string
	values []core.Field
	names  []string // of the values, as far as they are known, and then of the static parameters
	words  int
}

type lists struct{ params, results list }

// entryLists returns the lists of s, which is the signature of f.
func entryLists(s Signature, f *core.Func) lists {
	var names []string
	for _, p := range s.Params {
		names = append(names, p.Name)
	}
	for _, name := range f.ParamNames {
		if len(names) < len(f.ParamNames) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return s.lists(names, slices.Clone(f.ResultNames))
}

func (s Signature) lists(paramNames, resultNames []string) lists {
	results := make([]core.Field, len(s.Results))
	for i, t := range s.Results {
		results[i].Type = t
	}
	return lists{
		list{s.Name, "parameter", s.Params, paramNames, countWords(s.Params)},
		list{s.Name, "result", results, resultNames, countWords(results)},
	}
}

func countWords(values []core.Field) (words int) {
	for _, v := range values {
		words += v.Type.NumWords()
	}
	return words
}

// refuse blames value i.
func (l *list) refuse(i int, cause error) error {
	name := l.values[i].Name
	if name == "" {
		name = strconv.Itoa(i + 1)
	}
	return &ArgumentError{l.owner, l.noun + " " + name, cause}
}

// miscount says that something else has the wrong number of values.
func (l *list) miscount(format string, args ...any) error {
	names := Signature{Params: l.values}.String()
	return &ArgumentError{Func: l.owner, Err: fmt.Errorf("its %ss are %s, but %s", l.noun, names, fmt.Sprintf(format, args...))}
}

// match returns the plan for g, which is a struct with a field for each value, or the type of the only one.
func (l *list) match(realm *marshal.Realm, g reflect.Type) (*marshal.Plan, error) {
	fits := g.Kind() == reflect.Struct && g.NumField() == len(l.values)
	if len(l.values) == 1 {
		plan, bad := realm.Match(marshal.Part{Core: l.values[0].Type, Go: g})
		if bad == nil {
			return plan, nil
		} else if !fits {
			return nil, l.refuse(0, bad)
		}
	}
	if !fits {
		return nil, l.miscount("%v is no struct with a field for each", g)
	}
	if i, err := marshal.CheckNames(l.names, g, 0); err != nil {
		return nil, l.refuse(i, err)
	}
	return l.matchFields(realm, g)
}

// hasLayout reports whether each of the Go types has the layout of its value.
func (l *list) hasLayout(realm *marshal.Realm, types []reflect.Type) bool {
	return slices.EqualFunc(l.values, types, func(v core.Field, g reflect.Type) bool { return realm.CheckLayout(v.Type, g) == nil })
}

// matchFields returns the plan for a struct that has a field for each value.
func (l *list) matchFields(realm *marshal.Realm, g reflect.Type) (*marshal.Plan, error) {
	parts := make([]marshal.Part, len(l.values))
	for i, v := range l.values {
		parts[i] = marshal.Part{Core: v.Type, Go: g.Field(i).Type, Offset: g.Field(i).Offset}
	}
	plan, bad := realm.Match(parts...)
	if bad != nil {
		return nil, l.refuse(bad.Part, bad)
	}
	return plan, nil
}

func (s Signature) clone() Signature {
	return Signature{s.Name, slices.Clone(s.Params), slices.Clone(s.Results)}
}
