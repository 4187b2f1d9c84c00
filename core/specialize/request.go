package specialize

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/core/specialize/internal/budget"
	"github.com/residua/residua/core/specialize/internal/statics"
)

// Request says what to specialize, and to what.
type Request struct {
	Entries []string // the functions that the residual program offers
	Static  []Static // every other parameter is dynamic
	Policy  Policy
	// Budget makes going past any of its limits an error. If it is nil the limits
	// are DefaultBudget; the default policy then also rations work by the size of
	// the guest program, and falls back on fewer keys rather than fail.
	Budget *budget.Budget
	// IgnoreKeys has keys inferred even where the program names them.
	IgnoreKeys bool
	// Plain starts with what the default policy otherwise falls back on last: no keys, and little unfolding.
	// It is for a caller who has found the residual program too large.
	Plain bool
	// LabelKeys fills in Keys in the residual program's positions. It does not change the code.
	LabelKeys bool
	// Context, unless it is nil, stops Run once it is done. Run then returns its error.
	Context context.Context
}

// Static gives a value to a parameter of each entry that has one of that name.
type Static struct {
	// Path is the parameter's name, which the residual entry then lacks, or a field
	// of it such as "vm.code". In that case callers still pass the whole, and the
	// program sees the static value whatever they put in that field.
	Path  string
	Value Value
}

// RequestError is the refusal of a request that does not fit its program.
type RequestError struct {
	Path string // of the static value at fault, if any
	Err  error
}

func (e *RequestError) Error() string {
	if e.Path == "" {
		return "specialize: " + e.Err.Error()
	}
	return fmt.Sprintf("specialize: static %s: %v", e.Path, e.Err)
}

// Unwrap returns the cause.
func (e *RequestError) Unwrap() error { return e.Err }

// Validated is a request that fits its program. It is safe for concurrent use.
type Validated struct {
	source  *core.Checked
	request Request
	budget  budget.Budget
	entries []int
	data    []core.Data            // the program's, then those of the static values
	bound   [][]*statics.Field     // for each entry, what is static of each parameter
	leaves  map[int]*statics.Field // by the index of their data
	fields  int
}

// Validate checks a request against a program and the request's policy. A
// refusal is a *RequestError or an *AdmissionError.
func Validate(source *core.Checked, r Request) (*Validated, error) {
	r.Entries, r.Static = slices.Clone(r.Entries), slices.Clone(r.Static)
	slices.SortStableFunc(r.Static, func(a, b Static) int { return strings.Compare(a.Path, b.Path) })
	v := &Validated{source: source, request: r, budget: DefaultBudget(), leaves: map[int]*statics.Field{}}
	if r.Budget != nil {
		v.budget = *r.Budget
		v.request.Budget = &v.budget
	}
	if err := v.checkForm(); err != nil {
		return nil, &RequestError{Err: err}
	}
	v.data = slices.Clip(source.Program.Data)
	for _, s := range r.Static {
		if err := v.bind(s); err != nil {
			return nil, &RequestError{Path: s.Path, Err: err}
		}
	}
	if r.Policy == Strict {
		if err := v.admit(); err != nil {
			return nil, err
		}
	}
	return v, nil
}

func (v *Validated) checkForm() error {
	switch {
	case v.source == nil || v.source.Program == nil:
		return errors.New("there is no program")
	case len(v.request.Entries) == 0:
		return errors.New("the request names no entry")
	case v.request.Policy > Strict:
		return fmt.Errorf("there is no policy %d", v.request.Policy)
	case v.request.Policy == Strict && v.request.Plain:
		return errors.New("the strict policy has no plain form")
	}
	for _, name := range v.request.Entries {
		fn := v.source.Program.Func(name)
		if fn < 0 {
			return fmt.Errorf("there is no function %s", name)
		} else if slices.Contains(v.entries, fn) {
			return fmt.Errorf("the entry %s is named twice", name)
		}
		v.entries = append(v.entries, fn)
		v.bound = append(v.bound, make([]*statics.Field, len(v.source.Program.Funcs[fn].Params())))
	}
	return v.budget.Check()
}

func (v *Validated) bind(s Static) error {
	var missing error
	found := false
	for e, fn := range v.entries {
		f := v.source.Program.Funcs[fn]
		steps, t, err := resolvePath(f, s.Path)
		if steps == nil {
			missing = err
			continue
		} else if err != nil {
			return err
		}
		if err := s.Value.check(t, checkData); err != nil {
			return err
		}
		leaf, err := v.leaf(&v.bound[e][steps[0]], f.Types[f.Params()[steps[0]]], steps[1:], false)
		if err != nil {
			return err
		}
		leaf.Path, leaf.Value, found = s.Path, v.adopt(s.Value), true
		v.leaves[leaf.Value.Data] = leaf
		if leaf.Behind && leaf.Value.Data < 0 {
			return errors.New("a field behind a ref needs a constant")
		}
	}
	if !found {
		return missing
	}
	return nil
}

func checkData(objects []core.Data) error {
	_, err := core.Check(&core.Program{Data: objects})
	return err
}

// leaf adds the field that the steps select in a value of type t.
func (v *Validated) leaf(at **statics.Field, t *core.Type, steps []int, behind bool) (*statics.Field, error) {
	if f := *at; f != nil && (f.Value != nil || len(steps) == 0) {
		return nil, errors.New("it overlaps another static value")
	} else if f == nil {
		v.fields++
		*at = &statics.Field{ID: v.fields, Type: t, Behind: behind}
	}
	if len(steps) == 0 {
		return *at, nil
	}
	for t.Kind() == op.Ref {
		t, behind = t.Elem(), true
	}
	if (*at).Fields == nil {
		(*at).Fields = make([]*statics.Field, t.NumFields())
	}
	return v.leaf(&(*at).Fields[steps[0]], t.Field(steps[0]).Type, steps[1:], behind)
}

func (v *Validated) adopt(value Value) *statics.Value {
	s := &statics.Value{Type: value.typ, Data: -1, Variant: value.variant}
	if value.objects != nil {
		s.Data = len(v.data)
	}
	for _, d := range value.objects {
		d.Links = slices.Clone(d.Links)
		for i := range d.Links {
			d.Links[i].Target += s.Data
		}
		v.data = append(v.data, d)
	}
	for _, part := range value.parts {
		s.Parts = append(s.Parts, v.adopt(part))
	}
	return s
}

// TypeOf returns the type that a static value for a path of an entry must have.
func TypeOf(p *core.Program, entry, path string) (*core.Type, error) {
	fn := p.Func(entry)
	if fn < 0 {
		return nil, &RequestError{Err: fmt.Errorf("there is no function %s", entry)}
	}
	_, t, err := resolvePath(p.Funcs[fn], path)
	if err != nil {
		return nil, &RequestError{Path: path, Err: err}
	}
	return t, nil
}

// resolvePath returns the index of the parameter and of each field on a path. There are none if f lacks the parameter.
func resolvePath(f *core.Func, path string) (steps []int, t *core.Type, err error) {
	names := strings.Split(path, ".")
	param := slices.Index(f.ParamNames, names[0])
	if param < 0 || names[0] == "" {
		return nil, nil, fmt.Errorf("%s has no parameter %q, only (%s)", f.Name, names[0], strings.Join(f.ParamNames, ", "))
	}
	steps, t = []int{param}, f.Types[f.Params()[param]]
	for _, name := range names[1:] {
		for t.Kind() == op.Ref {
			t = t.Elem()
		}
		step := -1
		for i := 0; (t.Kind() == op.Record || t.Kind() == op.Tuple) && i < t.NumFields(); i++ {
			if name != "" && t.Field(i).Name == name || t.Kind() == op.Tuple && strconv.Itoa(i) == name {
				step = i
			}
		}
		if step < 0 {
			return steps, nil, fmt.Errorf("%v has no field %q", t, name)
		}
		steps, t = append(steps, step), t.Field(step).Type
	}
	return steps, t, nil
}

// Source returns the program that the request is for.
func (v *Validated) Source() *core.Checked { return v.source }

// Request returns a copy of the request, with its static values in order of path.
func (v *Validated) Request() Request {
	r := v.request
	r.Entries, r.Static = slices.Clone(r.Entries), slices.Clone(r.Static)
	if r.Budget != nil {
		r.Budget = new(v.budget)
	}
	return r
}

// Hash returns the identity of the request with its program. Equal requests give equal residual programs.
func (v *Validated) Hash() seal.Hash {
	e := seal.New("residua:specialize:request:v1")
	e.Hash(v.source.Program.Hash())
	e.Hash(v.request.Policy.Hash())
	e.Count(len(v.entries))
	for _, name := range v.request.Entries {
		e.Text(name)
	}
	e.Count(len(v.request.Static))
	for _, s := range v.request.Static {
		e.Text(s.Path)
		s.Value.encode(e)
	}
	e.Bool(v.request.IgnoreKeys)
	e.Bool(v.request.Budget != nil)
	for _, limit := range v.budget {
		e.Int(limit)
	}
	if v.request.Plain {
		e.Bool(true)
	}
	return e.Sum()
}
