package mutate

// This file calls a function on generated arguments, and digests all that can be seen of the call.

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"time"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/x64native/jit"
	"github.com/residua/residua/x64native/pipeline"
)

// A subject is the original or a mutant, ready to be called.
type subject struct {
	unit   *jit.Unit
	random *rand.Rand    // of the call in progress
	seen   *seal.Encoder // what it has done
}

// load validates and maps the job's program, after any change. Its host
// functions note their arguments and return generated values.
func (j *job) load(change func(*pipeline.Artifact) error) (*subject, error) {
	prog, err := j.program()
	if err != nil {
		return nil, err
	}
	s, options := new(subject), j.options()
	if change != nil {
		options = append(options, jit.Rewrite(change))
	}
	for _, host := range prog.Hosts {
		function, err := s.host(host)
		if err != nil {
			return nil, err
		}
		options = append(options, jit.Grant(host.Name, function))
	}
	s.unit, err = jit.Compile(prog, j.Entry, options...)
	return s, err
}

func (s *subject) host(h core.Host) (any, error) {
	var lists [2][]reflect.Type
	for i, types := range [...][]*core.Type{h.Params, h.Results} {
		for _, t := range types {
			g, err := jit.GoType(t)
			if err != nil {
				return nil, fmt.Errorf("mutate: host %s: %w", h.Name, err)
			}
			lists[i] = append(lists[i], g)
		}
	}
	return reflect.MakeFunc(reflect.FuncOf(lists[0], lists[1], false), func(args []reflect.Value) (results []reflect.Value) {
		s.seen.Text(h.Name)
		for _, arg := range args {
			s.note(arg)
		}
		for _, t := range h.Results {
			results = append(results, s.generate(t, 0))
		}
		return results
	}).Interface(), nil
}

const (
	calls     = 32                    // the argument lists that are tried
	callLimit = 50 * time.Millisecond // one on which the original takes longer is left out
)

// survey returns the seeds on which the subject soon ends, and its behaviour on each.
func (s *subject) survey(ctx context.Context) (seeds []uint64, behaviours []string, err error) {
	for seed := range uint64(calls) {
		limited, cancel := context.WithTimeout(ctx, callLimit)
		behaviour, err := s.observe(limited, seed)
		cancel()
		if err == nil {
			seeds, behaviours = append(seeds, seed), append(behaviours, behaviour)
		} else if ctx.Err() != nil || !errors.Is(err, context.DeadlineExceeded) {
			return nil, nil, err
		}
	}
	if len(seeds) == 0 {
		return nil, nil, ErrNoCalls
	}
	return seeds, behaviours, nil
}

// observe makes one call, and returns a digest of its results or trap, its host calls, and its arguments afterwards.
func (s *subject) observe(ctx context.Context, seed uint64) (string, error) {
	s.random, s.seen = rand.New(rand.NewPCG(seed, 0)), new(seal.Encoder)
	// Slices of one length take a loop over several to its end; unequal ones make it trap on the way.
	length := s.random.IntN([...]int{4, 40, 600, 600}[seed%4])
	var args []any
	for _, p := range s.unit.Signature().Params {
		if seed%8 >= 6 {
			length = s.random.IntN(600)
		}
		args = append(args, s.generate(p.Type, length).Interface())
	}
	results, err := s.unit.Call(ctx, args...)
	if trap, ok := errors.AsType[*core.Trap](err); ok {
		s.seen.Text(fmt.Sprint(trap, trap.Stack))
	} else if err != nil {
		return "", err
	}
	s.note(reflect.ValueOf([][]any{results, args}))
	return s.seen.Sum().String(), nil
}

// generate returns a value of a type, whose outermost slices and strings have the given length.
func (s *subject) generate(t *core.Type, length int) reflect.Value {
	g, err := jit.GoType(t)
	if err != nil { // a record that refers to itself, which can only be reached through a view that may be nil
		g = reflect.TypeFor[any]()
	}
	v := reflect.New(g).Elem()
	if err == nil {
		s.fill(v, t, length)
	}
	return v
}

// fill mostly chooses small numbers, since they tend to be counts and indices.
func (s *subject) fill(v reflect.Value, t *core.Type, length int) {
	r, inner := s.random, min(length, 3)
	number := r.Int64N(20)
	if r.IntN(8) == 0 {
		number = int64(r.Uint64()) >> r.UintN(64)
	}
	switch kind := v.Kind(); {
	case t.Kind() == op.Sum:
		i := r.IntN(t.NumFields())
		v.Set(reflect.ValueOf(jit.Variant{Index: i, Payload: s.generate(t.Field(i).Type, length).Interface()}))
	case v.CanInt():
		v.SetInt(number)
	case v.CanUint():
		v.SetUint(uint64(number) << r.UintN(4))
	case v.CanFloat():
		v.SetFloat(r.NormFloat64())
	case kind == reflect.Bool:
		v.SetBool(number&1 != 0)
	case kind == reflect.String:
		v.SetString(string(s.generate(core.SliceOf(t.Elem()), length).Bytes()))
	case kind == reflect.Pointer:
		v.Set(s.generate(t.Elem(), length).Addr())
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), length, length))
		fallthrough
	case kind == reflect.Array:
		for i := range v.Len() {
			s.fill(v.Index(i), t.Elem(), inner)
		}
	case kind == reflect.Struct:
		for i := range v.NumField() {
			s.fill(v.Field(i), t.Field(i).Type, length)
		}
	}
}

// note adds a value to what has been seen. All NaNs are alike.
func (s *subject) note(v reflect.Value) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		s.seen.Bool(v.IsNil())
		if !v.IsNil() {
			s.note(v.Elem())
		}
	case reflect.Slice, reflect.Array:
		s.seen.Count(v.Len())
		for i := range v.Len() {
			s.note(v.Index(i))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			s.note(v.Field(i))
		}
	case reflect.Float32, reflect.Float64:
		s.seen.Bool(math.IsNaN(v.Float()))
		if !math.IsNaN(v.Float()) {
			s.seen.U64(math.Float64bits(v.Float()))
		}
	default:
		s.seen.Text(fmt.Sprint(v))
	}
}
