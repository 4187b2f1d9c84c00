package jit

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/x64native/internal/marshal"
	"github.com/residua/residua/x64native/internal/rewrite"
)

// AssumeConstant compiles for one value of a scalar parameter. Like every
// assumption it holds for each entry that has the parameter, and is checked at
// the start of each call. A call that breaks it runs on the interpreter.
func AssumeConstant(param string, value any) Option { return AssumeRange(param, value, value) }

// AssumeRange compiles for a numeric parameter that is at least low and at most high.
func AssumeRange(param string, low, high any) Option {
	return assumption{param: param, kind: ofValue, low: low, high: high}
}

// AssumeLength compiles for a slice or string whose length is at least low and at most high.
func AssumeLength(param string, low, high int) Option {
	return assumption{param: param, kind: ofLength, low: low, high: high}
}

// AssumeAligned keeps native code for calls in which a slice, string or pointer
// starts at a multiple of the given power of two.
func AssumeAligned(param string, bytes int) Option {
	return assumption{param: param, kind: ofAlignment, bytes: bytes}
}

type assumptionKind uint8

const (
	ofValue assumptionKind = iota
	ofLength
	ofAlignment
)

type assumption struct {
	param     string
	kind      assumptionKind
	low, high any
	bytes     int
}

func (a assumption) apply(c *config) { c.assumptions = append(c.assumptions, a) }

// A guard is what native code assumes of the arguments of one entry. The code
// checks the bounds itself. Core has no addresses, so Go checks the alignments.
type guard struct {
	bounds     []rewrite.Bound
	alignments []alignment
}

// guards has a guard for each entry.
type guards []guard

type alignment struct {
	word int
	mask uint64
}

func (g *guard) aligned(args []uint64) bool {
	return !slices.ContainsFunc(g.alignments, func(a alignment) bool { return args[a.word]&a.mask != 0 })
}

func resolve(assumptions []assumption, signatures []Signature) (guards, error) {
	all := make(guards, len(signatures))
	for _, a := range assumptions {
		found := false
		for i, s := range signatures {
			param := slices.IndexFunc(s.Params, func(p core.Field) bool { return p.Name == a.param })
			if param < 0 {
				continue
			}
			if err := all[i].add(a, s, param); err != nil {
				return nil, &ArgumentError{s.Name, "assumption on " + a.param, err}
			}
			found = true
		}
		if !found {
			return nil, &ArgumentError{signatures[0].Name, "assumption on " + a.param, errors.New("there is no such parameter, or it is static")}
		}
	}
	return all, nil
}

func (g *guard) add(a assumption, s Signature, param int) error {
	t := s.Params[param].Type
	switch k := t.Kind(); {
	case a.kind == ofAlignment && k.IsView():
		if a.bytes <= 0 || bits.OnesCount(uint(a.bytes)) != 1 {
			return fmt.Errorf("%d is no power of two", a.bytes)
		}
		g.alignments = append(g.alignments, alignment{countWords(s.Params[:param]), uint64(a.bytes - 1)})
		return nil
	case a.kind == ofLength && k.IsView() && k != op.Ref:
		t = core.Int
	case a.kind != ofValue || !k.IsScalar() || marshal.IsError(t):
		return fmt.Errorf("it does not apply to a %v", t)
	}
	var limits [2]uint64
	for i, limit := range []any{a.low, a.high} {
		if err := new(marshal.Realm).Encode(new(marshal.Scope), limit, t, limits[i:i+1]); err != nil {
			return err
		}
	}
	if limits[0] != limits[1] {
		if ordered, _ := op.Eval(op.Lt, t.Kind(), t.Kind(), limits[0], limits[1]); ordered == 0 || t.Kind() == op.Bool {
			return fmt.Errorf("%v to %v is no range", a.low, a.high)
		}
	}
	g.bounds = append(g.bounds, rewrite.Bound{Param: param, Low: limits[0], High: limits[1]})
	return nil
}
