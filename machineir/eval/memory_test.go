package eval_test

import (
	"errors"
	"strings"
	"testing"
	"unsafe"

	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/eval"
)

// prelude starts an entry that takes a span of four words, v1 and v2, and an offset, v3.
// Its first two words are a span of the third. v4 points to a slot of 16 bytes, and v5 to 16 bytes of data.
const prelude = `transfer 2
segment "00000000000000000000000000000000"
service host 0
shape 8 len
shape 8 one
func "f"
frame 16
b0(v1: ptr(0), v2: i64, v3: i64):
	v4: ptr = slot #0
	v5: ptr = data
	v6: i64 = const #0
	v7: i64 = const #16
`

// TestRegions runs each piece of code with the last offset that it may have, and then with one that it may not.
func TestRegions(t *testing.T) {
	for name, c := range map[string]struct {
		code      string // statements, with semicolons between them
		good, bad int64
		want      eval.Violation
	}{
		"past a parameter":    {"v10: ptr = ptradd v1, v3; v11: i64 = load v10", 24, 25, eval.OutOfRegion},
		"before a parameter":  {"v10: ptr = ptradd v1, v3; store8 v10, v6 #8", -8, -9, eval.OutOfRegion},
		"round the addresses": {"v10: ptr = ptradd v1, v3; v11: i64 = load v10", 0, 1<<63 - 4, eval.OutOfRegion},
		"past a slot":         {"v10: ptr = ptradd v4, v3; store16 v10, v6", 14, 15, eval.OutOfRegion},
		"past the data":       {"v10: ptr = ptradd v5, v3; v11: i32 = load v10", 12, 13, eval.OutOfRegion},
		"nil":                 {"v9: ptr = const #0; v10: ptr = select.eq v3, v6, v1, v9; v11: i64 = load v10", 0, 1, eval.OutOfRegion},
		"into a neighbour": {"v8: i64 = address v1; v9: i64 = address v4; v10: i64 = sub v8, v9; v11: i64 = and v10, v3;" +
			"v12: ptr = ptradd v4, v11; store v12, v6", 0, -1, eval.OutOfRegion},
		"the last lane":   {"v10: ptr = ptradd v1, v3; v11: i32x4 = load v10", 16, 17, eval.OutOfRegion},
		"a widening load": {"v10: ptr = ptradd v1, v3; v11: i32x8 = load8u v10", 24, 25, eval.OutOfRegion},
		"a masked load": {"v8: i64x8 = splat v3; v9: i64x8 = iota #1; v10: i64x8 = mask.gt v8, v9;" +
			"v11: i64x8 = loadmasked v1, v10", 4, 5, eval.OutOfRegion},
		"a masked store": {"v8: i64x8 = splat v3; v9: i64x8 = iota #1; v10: i64x8 = mask.gt v8, v9;" +
			"storemasked v4, v9, v10", 2, 3, eval.OutOfRegion},
		"clearing":         {"memzero v4, v3", 16, 17, eval.OutOfRegion},
		"a negative count": {"memzero v4, v3", 0, -1, eval.OutOfRegion},
		"copying to":       {"memmove v4, v1, v3", 16, 17, eval.OutOfRegion},
		"copying from":     {"memmove v1, v4, v3", 16, 17, eval.OutOfRegion},
		"along an edge":    {"v10: ptr = ptradd v4, v3; jump -> b1(v10); b1(v11: ptr):; store v11, v6", 8, 9, eval.OutOfRegion},
		"through a call": {"call v4, v3 #1; v10: ptr = result #1; store v10, v6; return;" +
			`func "g" ptr ptr; b0(v1: ptr, v2: i64):; v3: ptr = ptradd v1, v2; return v1, v3`, 8, 9, eval.OutOfRegion},
		"through the context": {"ctxstore v4 #104; v9: ptr = ctxload #104; v10: ptr = ptradd v9, v3; store v10, v6", 8, 9, eval.OutOfRegion},
		"through memory": {"store.view v4, v1; store.view v4, v7 #8; v9: ptr(0) = load.view v4;" +
			"v10: ptr = ptradd v9, v3; store v10, v6", 24, 25, eval.OutOfRegion},
		"through a copy": {"store.view v4, v4; store.view v4, v7 #8; memmove.pointers v1, v4, v7; v9: ptr(0) = load.view v1;" +
			"v10: ptr = ptradd v9, v3; store v10, v6", 8, 9, eval.OutOfRegion},
		"a span that Go wrote": {"v9: ptr(0) = load.view v1; v10: ptr = ptradd v9, v3; store8 v10, v6", 7, 8, eval.OutOfRegion},
		"a host's result":      {"ctxstore v1 #104; exit #0; v9: ptr(1) = ctxload #104; v10: ptr = ptradd v9, v3; store8 v10, v6", 7, 8, eval.OutOfRegion},
		"naming a slot":        {"v10: ptr = select.eq v3, v6, v4, v1; store v10, v6 @slot0", 0, 1, eval.WrongView},
		"naming a parameter":   {"v10: ptr = select.eq v3, v6, v1, v4; store v10, v6 @param0", 0, 1, eval.WrongView},
		"naming the data":      {"v10: ptr = select.eq v3, v6, v5, v1; v11: i64 = load v10 @data", 0, 1, eval.WrongView},
		"storing to the data":  {"v10: ptr = select.eq v3, v6, v1, v5; store v10, v6", 0, 1, eval.WritesConstant},
		"a callee's slot": {"call #1; v9: ptr = result #0; v10: ptr = select.eq v3, v6, v4, v9; store v10, v6; return;" +
			`func "g" ptr; frame 8; b0:; v1: ptr = slot #0; return v1`, 0, 1, eval.DeadSlot},
	} {
		t.Run(name, func(t *testing.T) {
			if !strings.Contains(c.code, "return") {
				c.code += "; return"
			}
			p := parse(prelude + strings.ReplaceAll(c.code, ";", "\n"))
			if env, err := runOnSpan(p, c.good); err != nil || env.Unbounded != 0 {
				t.Errorf("offset %d: %v, and %d accesses are unbounded", c.good, err, env.Unbounded)
			}
			_, err := runOnSpan(p, c.bad)
			if access, ok := errors.AsType[*eval.AccessError](err); !ok || access.Violation != c.want || !errors.Is(err, eval.ErrUndefined) {
				t.Errorf("offset %d: got %v, want an access that %s", c.bad, err, c.want)
			}
		})
	}
}

func TestAccessesWithoutAShapeAreCounted(t *testing.T) {
	env, err := runOnSpan(parse(prelude+"v9: ptr = load.view v1\nstore v9, v6\nstore v9, v6 #8\nreturn"), 0)
	if err != nil || env.Unbounded != 2 {
		t.Errorf("%v, and %d accesses are unbounded", err, env.Unbounded)
	}
}

func runOnSpan(p *machineir.Program, offset int64) (*eval.Env, error) {
	span := make([]uint64, 4)
	at := uint64(uintptr(unsafe.Pointer(&span[0])))
	span[0], span[1] = at+16, 1
	env := &eval.Env{Exit: func(_ machineir.ExitCall, words []uint64) error {
		words[0] = uint64(uintptr(unsafe.Pointer(&span[0]))) // which also keeps the span on the heap
		return nil
	}}
	return env, eval.Run(p, env, []uint64{at, 4, uint64(offset)}, nil)
}
