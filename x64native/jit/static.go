package jit

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize"
	"github.com/residua/residua/x64native/internal/marshal"
	"github.com/residua/residua/x64native/internal/rewrite"
)

type static struct {
	path  string
	value any
}

// takeSnapshots copies the static values, and lets go of the caller's.
func (r *request) takeSnapshots() (err error) {
	if len(r.statics) == 0 {
		return nil
	}
	r.camera = &marshal.Camera{Meter: core.Meter{Limits: r.limits}, Roomy: r.seesCapacity}
	for _, s := range r.statics {
		snapshot, err := r.snapshot(s)
		if err != nil {
			return err
		}
		r.snapshots = append(r.snapshots, snapshot)
	}
	slices.SortStableFunc(r.snapshots, func(a, b specialize.Static) int { return cmp.Compare(a.Path, b.Path) })
	r.camera.Overlaps(func(a, b string) {
		if err == nil && (r.seesAliases(a) || r.seesAliases(b)) {
			err = &ArgumentError{r.entries[0], "static " + b, fmt.Errorf(
				"it overlaps static %s, and the program could tell that from their copies: pass copies, or one of them at run time", a)}
		}
	})
	r.statics, r.camera = nil, nil
	return err
}

// seesAliases reports whether the program may write to the parameter that a path starts at, or compares pointers.
func (r *request) seesAliases(path string) bool {
	for _, in := range rewrite.Instrs(r.source) {
		if in.Op == op.Same {
			return true
		}
	}
	name, _, _ := strings.Cut(path, ".")
	return r.check() != nil || slices.ContainsFunc(indexes(r.source, r.entries), func(fn int) bool {
		param := slices.Index(r.source.Funcs[fn].ParamNames, name)
		return param >= 0 && r.checked.MayWrite(fn, param)
	})
}

// snapshot copies a static value, as the type that the first entry with its path gives it.
func (r *request) snapshot(s static) (specialize.Static, error) {
	var t *core.Type
	var failure error
	for _, entry := range r.entries {
		found, err := specialize.TypeOf(r.source, entry, s.path)
		if err == nil {
			t = found
			break
		} else if failure == nil {
			failure = err
		}
	}
	if t == nil {
		return specialize.Static{}, r.blameStatic(failure)
	}
	r.camera.Label = s.path
	value, err := r.constant(s.value, t)
	if err != nil {
		return specialize.Static{}, &ArgumentError{r.entries[0], "static " + s.path, err}
	}
	return specialize.Static{Path: s.path, Value: value}, nil
}

// blameStatic words the specializer's refusal of a path as any other wrong argument is.
func (r *request) blameStatic(err error) error {
	if _, ok := errors.AsType[*specialize.RequestError](err); ok {
		return &ArgumentError{Func: r.entries[0], Err: err}
	}
	return err
}

func (r *request) constant(value any, t *core.Type) (specialize.Value, error) {
	if t.NumLanes() > core.MaxLanes { // Only a field behind a pointer can be.
		objects, err := r.camera.Value(t, value)
		return specialize.Constant(objects...), err
	}
	defer runtime.KeepAlive(value)
	var scope marshal.Scope
	defer scope.Close()
	lanes := make([]uint64, t.NumLanes())
	if err := (&marshal.Realm{Errors: r.sentinels}).Encode(&scope, value, t, lanes); err != nil {
		return specialize.Value{}, err
	}
	if scope.HoldsErrors() {
		return specialize.Value{}, errors.New("a static error must be one that the program declares, and bound with jit.Error")
	}
	return r.fromLanes(t, lanes)
}

func (r *request) fromLanes(t *core.Type, lanes []uint64) (specialize.Value, error) {
	if t.Storable() {
		objects, err := r.camera.Lanes(t, lanes)
		return specialize.Constant(objects...), err
	}
	if t.Kind() == op.Sum {
		i := int(lanes[0])
		payload, err := r.fromLanes(t.Field(i).Type, lanes[t.FirstLane(i):])
		return specialize.Variant(t, i, payload), err
	}
	fields := make([]specialize.Value, t.NumFields())
	for i := range fields {
		var err error
		if fields[i], err = r.fromLanes(t.Field(i).Type, lanes[t.FirstLane(i):]); err != nil {
			return specialize.Value{}, err
		}
	}
	return specialize.Aggregate(t, fields...), nil
}

// seesCapacity reports whether the program could tell a slice of type t from one without spare capacity.
func (r *request) seesCapacity(t *core.Type) bool {
	if r.resliced == nil {
		r.resliced = []*core.Type{}
		for f, in := range rewrite.Instrs(r.source) {
			if (in.Op == op.Cap || in.Op == op.Reslice) && f.Types[in.Args[0]].Kind() == op.Slice {
				if elem := f.Types[in.Args[0]].Elem(); !slices.ContainsFunc(r.resliced, elem.Equal) {
					r.resliced = append(r.resliced, elem)
				}
			}
		}
	}
	return slices.ContainsFunc(r.resliced, t.Elem().Equal)
}
