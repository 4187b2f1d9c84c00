package jit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize"
	"github.com/residua/residua/x64native/internal/marshal"
	"github.com/residua/residua/x64native/internal/rewrite"
	"github.com/residua/residua/x64native/internal/screen"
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
	originals := make([]screen.Static, len(r.statics))
	for i, s := range r.statics {
		snapshot, err := r.snapshot(s, &originals[i])
		if err != nil {
			return err
		}
		r.snapshots = append(r.snapshots, snapshot)
	}
	if err := r.planScreens(originals); err != nil {
		return err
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
		if in.Op == op.Same || in.Op == op.Apart || in.Op == op.EqualAny {
			return true
		}
	}
	name, _, _ := strings.Cut(path, ".")
	return r.check() != nil || slices.ContainsFunc(indexes(r.source, r.entries), func(fn int) bool {
		param := slices.Index(r.source.Funcs[fn].ParamNames, name)
		return param >= 0 && r.checked.MayWrite(fn, param)
	})
}

// snapshot copies a static value, as the type that the first entry with its path gives it, and describes the original.
func (r *request) snapshot(s static, original *screen.Static) (specialize.Static, error) {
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
	original.Path, original.Type = s.path, t
	value, err := r.constant(s.value, original)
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

func (r *request) constant(value any, s *screen.Static) (_ specialize.Value, err error) {
	t := s.Type
	if t.NumWords() > core.MaxLanes { // Only a field behind a pointer can be.
		s.Original, err = marshal.InMemory(t, value)
		if err != nil {
			return specialize.Value{}, err
		}
		objects, err := r.camera.Memory(t, s.Original)
		s.Pieces = []screen.Piece{{Objects: objects}}
		return specialize.Constant(objects...), err
	}
	var scope marshal.Scope
	defer scope.Close()
	words := make([]uint64, t.NumWords())
	if err := (&marshal.Realm{Errors: r.sentinels}).Encode(&scope, value, t, words); err != nil {
		return specialize.Value{}, err
	}
	if scope.HoldsErrors() {
		return specialize.Value{}, errors.New("a static error must be one that the program declares, and bound with jit.Error")
	}
	s.Original, s.Flattened = unsafe.Pointer(unsafe.SliceData(words)), true
	return r.fromWords(t, words, 0, &s.Pieces)
}

// fromWords copies the value that starts at the given word, and appends its storable parts to pieces.
func (r *request) fromWords(t *core.Type, words []uint64, first int, pieces *[]screen.Piece) (specialize.Value, error) {
	if t.Storable() {
		objects, err := r.camera.Words(t, words[first:])
		*pieces = append(*pieces, screen.Piece{Word: first, Objects: objects})
		return specialize.Constant(objects...), err
	}
	if t.Kind() == op.Sum {
		if _, err := r.fromWords(core.Int, words, first, pieces); err != nil {
			return specialize.Value{}, err
		}
		i := int(words[first])
		payload, err := r.fromWords(t.Field(i).Type, words, first+t.FirstWord(i), pieces)
		return specialize.Variant(t, i, payload), err
	}
	fields := make([]specialize.Value, t.NumFields())
	for i := range fields {
		var err error
		fields[i], err = r.fromWords(t.Field(i).Type, words, first+t.FirstWord(i), pieces)
		if err != nil {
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
			if (in.Op == op.Cap || in.Op == op.Reslice || in.Op == op.Grow) && f.Types[in.Args[0]].Kind() == op.Slice {
				if elem := f.Types[in.Args[0]].Elem(); !slices.ContainsFunc(r.resliced, elem.Equal) {
					r.resliced = append(r.resliced, elem)
				}
			}
		}
	}
	return slices.ContainsFunc(r.resliced, t.Elem().Equal)
}
