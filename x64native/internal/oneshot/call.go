package oneshot

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/machineir/abi"
	"github.com/residua/residua/machineir/eval"
	"github.com/residua/residua/x64native/failure"
	"github.com/residua/residua/x64native/suite"
	"github.com/residua/residua/x64native/support/record"
)

// sentinel fills the result words before a run. It is no canonical bool, narrow
// integer, float or length, and not zero; only a 64-bit integer can equal it.
const sentinel = 0xfff4dead5e171e11

// admitArguments checks the arguments against the signature and returns their words.
func (im *Image) admitArguments(args []suite.Value) ([]uint64, error) {
	if len(args) != len(im.params) {
		return nil, failure.InputArityMismatch.With("%d for %d parameters", len(args), len(im.params))
	}
	var words []uint64
	for i, arg := range args {
		if arg.Type() == nil || !arg.Type().Equal(im.params[i]) {
			return nil, failure.InputTypeMismatch.With("argument %d must have type %v", i, im.params[i])
		}
		own := arg.Words()
		if !canonical(arg.Type(), own, false) {
			return nil, failure.NonCanonicalInput.With("argument %d has the words %#x", i, own)
		}
		words = append(words, own...)
	}
	return words, nil
}

// canonical reports whether words are those of a value of type t; if oneNaN is set, with no NaN but the canonical one.
func canonical(t *core.Type, words []uint64, oneNaN bool) bool {
	switch k := t.Kind(); {
	case k == op.Bool:
		return words[0] <= 1
	case k.IsFloat() && oneNaN && math.IsNaN(k.Float(words[0])):
		return words[0] == k.CanonicalNaN()
	case k.IsScalar():
		return words[0] == k.Wrap(words[0])
	case k == op.Sum && words[0] >= uint64(t.NumFields()):
		return false
	}
	for i := range t.NumFields() {
		field := t.Field(i).Type
		own := words[t.FirstWord(i):][:field.NumWords()]
		absent := t.Kind() == op.Sum && words[0] != uint64(i)
		if !canonical(field, own, oneNaN) || absent && !allZero(own) {
			return false
		}
	}
	return true
}

func allZero(words []uint64) bool {
	return !slices.ContainsFunc(words, func(w uint64) bool { return w != 0 })
}

// admitSpans checks that each view among the words is a range of addresses that keeps clear of the context.
func (im *Image) admitSpans(words, context []uint64) (err error) {
	output := uint64(uintptr(unsafe.Pointer(&context[0])))
	suite.EachPart(core.TupleOf(im.params...), words, func(t *core.Type, view []uint64) {
		if t.Kind().IsView() && err == nil {
			count := view[len(view)-1]
			if t.Kind() == op.Ref {
				count = min(view[0], 1)
			}
			err = admitSpan(view[0], count, uint64(t.Elem().Size()), output, 8*uint64(len(context)))
		}
	})
	return err
}

func admitSpan(address, count, size, output, outputSize uint64) error {
	high, bytes := bits.Mul64(count, size)
	end, carry := bits.Add64(address, bytes, 0)
	switch {
	case count > math.MaxInt64 || high != 0 || carry != 0:
		return failure.InputSpanOverflow.With("%d elements of %d bytes", count, size)
	case count > 0 && address == 0:
		return failure.NonCanonicalInput.With("%d elements at the null address", count)
	case bytes > 0 && address < output+outputSize && output < end:
		return failure.InputOutputOverlap
	}
	return nil
}

// resultWords returns the number of words that a run's results take, with the zeros that make at least two.
func (im *Image) resultWords() int {
	return max(core.TupleOf(im.results...).NumWords(), abi.ResultWords)
}

// decode checks every word that a run left, and turns them into results and an observation.
func (im *Image) decode(fault op.Fault, words []uint64, args []suite.Value, data []uint64) (results []suite.Value, seen suite.Observation, err error) {
	words = slices.Clone(words)
	rest := words
	var memory []suite.Value // the values whose contents are part of the outcome
	if im.writes {
		memory = slices.Clone(args)
	}
	if fault != op.NoFault {
		seen.Outcome, seen.Effects = abi.TagTrap, []suite.Effect{suite.Effect(fault)}
		clear(words[abi.ResultWords:]) // Only the first two are defined after a trap.
	} else {
		for i, t := range im.results {
			own := rest[:t.NumWords()]
			if !canonical(t, own, true) {
				return nil, seen, failure.NonCanonicalOutput.With("result %d is %#x", i, own)
			}
			result, err := im.scheme.Result(t, own, args, data)
			if err != nil {
				return nil, seen, fmt.Errorf("result %d: %w", i, err)
			}
			if t.HasViews() && im.scheme != suite.Conformance() {
				memory = append(memory, result)
			}
			results, rest = append(results, result), rest[len(own):]
		}
	}
	if !allZero(rest) {
		return nil, seen, failure.NonCanonicalOutput.With("reserved words hold %#x", rest)
	}
	for _, w := range words {
		seen.Words = append(seen.Words, suite.Word(w))
	}
	if len(memory) > 0 {
		seen.Written, err = im.scheme.Contents(memory)
	}
	return results, seen, err
}

// Explain names the cause of a mismatch between the engines if one ran out of stack, at a depth on which they need not agree.
func Explain(mismatch error, native, evaluated suite.Observation) error {
	overflow := suite.Effect(op.StackOverflow)
	if !slices.Contains(native.Effects, overflow) && !slices.Contains(evaluated.Effects, overflow) ||
		record.Compare(native.Fields, evaluated.Fields) == nil {
		return mismatch
	}
	return failure.LimitExceeded.With("the case runs out of stack, which evaluation does at %d calls deep: %w", eval.MaxDepth, mismatch)
}
