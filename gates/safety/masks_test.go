package safety

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/eval"
	"github.com/residua/residua/machineir/safety"
)

var fourWords = machineir.VectorOf(machineir.I32, 4)

// A maskWriter writes random masks after the prologue.
type maskWriter struct {
	strings.Builder
	*rand.Rand
	last int
}

func (w *maskWriter) emit(t machineir.Type, format string, args ...any) int {
	w.last++
	fmt.Fprintf(w, "v%d: %v = %s\n", w.last, t, fmt.Sprintf(format, args...))
	return w.last
}

func (w *maskWriter) vectorType() machineir.Type {
	lane := machineir.I8 + machineir.Type(w.IntN(4))
	return machineir.VectorOf(lane, 16<<w.IntN(2)/lane.Size())
}

// converted writes a vector of another type, and converts it to t.
func (w *maskWriter) converted(t machineir.Type, write func(machineir.Type) int) int {
	switch from := w.vectorType(); {
	case from.Bits() > t.Bits():
		return w.emit(t, "narrow v%d", write(from))
	case from.Bits() < t.Bits():
		return w.emit(t, "ext%ds v%d", from.Bits(), write(from))
	}
	return write(t)
}

// truncated writes a vector of 64-bit lanes, and picks their low halves as a target does that cannot narrow them, or nearly so.
func (w *maskWriter) truncated(write func(machineir.Type) int) int {
	pair := machineir.VectorOf(machineir.I64, 2)
	var low, high int
	if w.IntN(2) == 0 {
		low, high = write(pair), w.emit(pair, "const #%d", -w.IntN(6)/5)
	} else {
		whole := write(machineir.VectorOf(machineir.I64, 4))
		low, high = w.emit(pair, "half v%d #%d", whole, w.IntN(6)/5), w.emit(pair, "half v%d #%d", whole, 1-w.IntN(6)/5)
	}
	order := []int{0b10_00_10_00, 0b10_00_10_00, 0b10_00_10_00, w.IntN(256)}[w.IntN(4)]
	return w.emit(fourWords, "bitcast v%d", w.emit(pair, "shuffle v%d, v%d #%d", low, high, order))
}

func (w *maskWriter) number(t machineir.Type, depth int) int {
	switch n := w.IntN(8); {
	case t == fourWords && depth > 0 && w.IntN(4) == 0:
		return w.truncated(func(from machineir.Type) int { return w.number(from, depth-1) })
	case n == 3 && depth > 0 && w.IntN(2) == 0:
		return w.emit(t, "and v%d, v%d", w.number(t, depth-1), w.emit(t, "const #%d", w.IntN(6)-2))
	case n == 3 && depth > 0:
		return w.emit(t, "shru v%d, v%d", w.number(t, depth-1), w.emit(t, "const #%d", (int(t.Bits())-w.IntN(3))%int(t.Bits())))
	case n == 0 && depth > 0:
		return w.emit(t, "%s v%d, v%d", []string{"add", "xor"}[w.IntN(2)], w.number(t, depth-1), w.number(t, depth-1))
	case n == 1 && depth > 0:
		return w.converted(t, func(from machineir.Type) int { return w.number(from, depth-1) })
	case n == 2 && t.Bits() == 64:
		return w.emit(t, "splat v1")
	case n == 2:
		return w.emit(t, "splat v%d", w.emit(machineir.I32, "narrow v1"))
	case n < 6:
		return w.emit(t, "iota #%d", []int64{1, 1, -1, 100}[w.IntN(4)])
	}
	return w.emit(t, "const #%d", t.Wrap([]int64{1, 2, 3, -1, 1 << (t.Bits() - 1)}[w.IntN(5)]))
}

func (w *maskWriter) mask(t machineir.Type, depth int) int {
	switch n := w.IntN(8); {
	case depth == 0:
	case t == fourWords && w.IntN(3) == 0:
		return w.truncated(func(from machineir.Type) int { return w.mask(from, depth-1) })
	case n < 2:
		return w.emit(t, "%s v%d, v%d", []string{"and", "or", "andnot", "xor"}[w.IntN(4)], w.mask(t, depth-1), w.mask(t, depth-1))
	case n == 2:
		return w.emit(t, "not v%d", w.mask(t, depth-1))
	case n == 3:
		return w.converted(t, func(from machineir.Type) int { return w.mask(from, depth-1) })
	case n == 4 && t.Bits() < 64:
		record := t.As(t.Lane() + 1)
		fields := w.emit(record, "const #%d", record.Wrap((1<<t.Bits()-1)<<(t.Bits()*w.UintN(2))))
		return w.emit(t, "bitcast v%d", w.emit(record, "and v%d, v%d", w.mask(record, depth-1), fields))
	case n == 5:
		x := w.number(t, 1)
		return w.emit(t, "mask.eq v%d, v%d", w.emit(t, "%s v%d, v%d", []string{"minu", "maxu"}[w.IntN(2)], w.number(t, 1), x), x)
	}
	return w.emit(t, "mask.%v v%d, v%d", machineir.Cond(w.IntN(int(machineir.ULe)+1)), w.number(t, 2), w.number(t, 2))
}

// TestRandomMasks loads a vector that lies partly outside its slot. If that is proved, the evaluator must find every enabled lane inside.
func TestRandomMasks(t *testing.T) {
	t.Parallel()
	const programs = 4000
	proved := 0
	for seed := range uint64(programs) {
		w := &maskWriter{Rand: rand.New(rand.NewPCG(seed, 0)), last: 9}
		typ := w.vectorType()
		outside := (1 + w.IntN(typ.Lanes()-1)) * typ.Lane().Size()
		w.emit(typ, "loadmasked v3, v%d #%d", w.mask(typ, 3), []int{-outside, 64 - typ.Size() + outside}[w.IntN(2)])
		p := must(machineir.Parse([]byte(prologue + w.String() + "return\n")))
		if err := p.Check(); err != nil {
			t.Fatalf("%v in\n%s", err, p)
		}
		if _, err := safety.Prove(p, safety.Options{}); errors.Is(err, safety.Bounds) {
			continue
		} else if err != nil {
			t.Fatalf("%v in\n%s", err, p)
		}
		proved++
		for _, x := range []int64{0, 1, 2, 3, 7, 100, 127, 128, -1, -2, 1 << 31, -1 << 63} {
			if err := eval.Run(p, new(eval.Env), []uint64{uint64(x), 0}, nil); err != nil {
				t.Fatalf("seed %d is proved, but with the argument %d: %v in\n%s", seed, x, err, p)
			}
		}
	}
	if proved < programs/10 {
		t.Errorf("only %d of %d were proved", proved, programs)
	}
}
