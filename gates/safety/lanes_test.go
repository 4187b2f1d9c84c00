package safety

import (
	"errors"
	"strings"
	"testing"

	"github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/safety"
)

// prologue begins a function of two unknown integers, in which v3 points to 64 bytes.
const prologue = `trap bounds
func "F"
frame 64
b0(v1: i64, v2: i64):
	v3: ptr = slot #0
	v4: i64 = const #0
	v5: i64 = const #1
	v6: i64 = const #2
	v7: i64 = const #16
`

// A margin is the rest of a function that is safe, with changes of the form "old => new", each of which makes it unsafe.
type margin struct {
	code    string
	changes []string
}

// requireMargins requires that each function is proved, and that each change of it is refused.
func requireMargins(t *testing.T, margins map[string]margin) {
	t.Parallel()
	prove := func(code string) error {
		p := must(machineir.Parse([]byte(prologue + code + "\nreturn\n")))
		if err := p.Check(); err != nil {
			return err
		}
		_, err := safety.Prove(p, safety.Options{})
		return err
	}
	for name, m := range margins {
		if err := prove(m.code); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		for _, change := range m.changes {
			old, changed, _ := strings.Cut(change, " => ")
			if err := prove(strings.Replace(m.code, old, changed, 1)); !errors.Is(err, safety.Bounds) {
				t.Errorf("%s, with %s: got %v, want %v", name, change, err, safety.Bounds)
			}
		}
	}
}

func TestMasks(t *testing.T) {
	// v11 points to element v1 of 16, and each lane of v14 holds how many are left from there.
	const tail = `
		check.ule v1, v7 #0
		v10: i64 = shl v1, v6
		v11: ptr = ptradd v3, v10
		v12: i64 = sub v7, v1
		v13: i32 = narrow v12
		v14: i32x8 = splat v13
		v15: i32x8 = iota #1`
	requireMargins(t, map[string]margin{
		"a tail": {tail + `
			v16: i32x8 = mask.gt v14, v15
			storemasked v11, v15, v16`,
			[]string{"mask.gt => mask.ge", "mask.gt => mask.ne", "v14, v15 => v15, v14", "iota #1 => iota #0", "iota #1 => iota #-1", "iota #1 => iota #1073741824", "v15, v16 => v15, v16 #1", "v15, v16 => v15, v16 #-1"},
		},
		"a tail and a condition": {tail + `
			v16: i32x8 = mask.gt v14, v15
			v17: i32x8 = load v3
			v18: i32x8 = mask.lt v17, v15
			v19: i32x8 = and v18, v16
			v20: i32x8 = loadmasked v11, v19`,
			[]string{"= and => = or", "= and => = xor", "= and => = andnot"},
		},
		"the complement of a tail": {tail + `
			v16: i32x8 = mask.le v14, v15
			v17: i32x8 = load v3
			v18: i32x8 = mask.lt v17, v15
			v19: i32x8 = or v18, v16
			v20: i32x8 = const #-1
			v21: i32x8 = xor v19, v20
			storemasked v11, v15, v21`,
			[]string{"= or => = and", "const #-1 => const #0", "mask.le => mask.lt"},
		},
		"a tail by a minimum": {tail + `
			v16: i32x8 = minu v14, v15
			v17: i32x8 = mask.eq v16, v14
			v18: i32x8 = not v17
			storemasked v11, v15, v18`,
			[]string{"minu => maxu", "v16, v14 => v16, v15", "mask.eq => mask.ne"},
		},
		"the complement of a narrowed mask": {`
			v10: i64x4 = iota #1
			v11: i64x4 = const #2
			v12: i64x4 = mask.ge v10, v11
			v13: i32x4 = narrow v12
			v14: i32x4 = not v13
			v15: i32x4 = loadmasked v3, v14 #56`,
			[]string{"#56 => #57", "i32x4 = narrow v12\n\t\t\tv14: i32x4 = not v13\n\t\t\tv15: i32x4 => i32x8 = narrow v12\nv14: i32x8 = not v13\nv15: i32x8"},
		},
		"one of two tails": {tail + `
			v16: i32x8 = mask.gt v14, v15
			v17: i32x8 = mask.lt v15, v14
			v18: i32x8 = or v16, v17
			storemasked v11, v15, v18`,
			[]string{"mask.gt => mask.ge", "mask.lt => mask.le"},
		},
		"the complement of both of two": {tail + `
			v16: i32x8 = mask.le v14, v15
			v17: i32x8 = mask.ge v15, v14
			v18: i32x8 = and v16, v17
			v19: i32x8 = not v18
			storemasked v11, v15, v19`,
			[]string{"mask.le => mask.lt", "mask.ge => mask.gt"},
		},
		"one of four tails": {tail + `
			v16: i32x8 = mask.gt v14, v15
			v17: i32x8 = mask.ge v14, v15
			v18: i32x8 = or v16, v16
			v19: i32x8 = or v16,  v16
			v20: i32x8 = or v18, v19
			storemasked v11, v15, v20`,
			[]string{"v16, v16 => v17, v16", "v16, v16 => v16, v17", "v16,  v16 => v17, v16", "v16,  v16 => v16, v17"},
		},
		"a mask truncated from two halves": {`
			v10: i64x4 = iota #1
			v11: i64x4 = const #2
			v12: i64x4 = mask.lt v10, v11
			v19: i64x4 = const #-1
			v13: i64x2 = half v12 #0
			v14: i64x2 = half v12 #1
			v15: i64x2 = shuffle v13, v14 #136
			v16: i32x4 = bitcast v15
			storemasked v3, v16, v16 #56`,
			[]string{"#56 => #57", "v13, v14 #136 => v13, v13 #136", "v12 #1 => v12 #0", "v12 #1 => v19 #1", "v13, v14 => v14, v13"},
		},
		"a mask truncated beside a zero": {`
			v10: i64x2 = iota #1
			v11: i64x2 = const #1
			v12: i64x2 = mask.lt v10, v11
			v13: i64x2 = const #0
			v14: i64x2 = shuffle v12, v13 #136
			v15: i32x4 = bitcast v14
			storemasked v3, v15, v15 #60`,
			[]string{"#60 => #61", "#136 => #128", "i64x2 = const #0 => i64x2 = const #-1"},
		},
		"lanes below some bits": {`
			v10: i32x8 = load v3
			v11: i32x8 = const #3
			v12: i32x8 = and v10, v11
			v13: i32x8 = iota #1
			v14: i32x8 = mask.ult v13, v12
			storemasked v3, v13, v14 #52`,
			[]string{"#52 => #53", "const #3 => const #4", "const #3 => const #-2", "= and => = or"},
		},
		"lanes below the top bits": {`
			v10: i32x8 = load v3
			v11: i32x8 = const #30
			v12: i32x8 = shru v10, v11
			v13: i32x8 = iota #1
			v14: i32x8 = mask.ult v13, v12
			storemasked v3, v13, v14 #52`,
			[]string{"#52 => #53", "#30 => #29", "#30 => #0", "shru => shrs"},
		},
		"a lane that equals an index": {`
			v10: i64 = const #3
			check.ule v1, v10 #0
			v11: i64x4 = splat v1
			v12: i64x4 = iota #1
			v13: i64x4 = mask.eq v11, v12
			v14: i64 = shl v1, v10
			v15: i64 = neg v14
			v16: ptr = ptradd v3, v15
			storemasked v16, v12, v13 #56`,
			[]string{"#56 => #57", "mask.eq => mask.ne", "mask.eq => mask.le"},
		},
		"equal lanes without their signs": {`
			v10: i32x8 = load v3
			v11: i32x8 = load v3 #32
			v12: i32x8 = mask.eq v10, v11
			v13: i32x8 = iota #1
			v14: i32x8 = mask.ult v13, v10
			v15: i32x8 = mask.ult v11, v13
			v16: i32x8 = and v12, v14
			v17: i32x8 = and v16, v15
			storemasked v3, v13, v17 #60`,
			[]string{"mask.eq => mask.ne", "mask.eq => mask.le"},
		},
		"a field": {`
			v10: i64x4 = iota #1
			v11: i64x4 = const #3
			v12: i64x4 = mask.gt v11, v10
			v13: i64x4 = const #4294967295
			v14: i64x4 = and v12, v13
			v15: i32x8 = bitcast v14
			storemasked v3, v15, v15 #44`,
			[]string{"#44 => #45", "#4294967295 => #-4294967296", "#4294967295 => #-1", "= and => = or", "const #3 => const #4"},
		},
		"the second of four fields": {`
			v10: i64x2 = const #0xffff0000
			v11: i16x8 = bitcast v10
			storemasked v3, v11, v11 #52`,
			[]string{"#52 => #53", "#0xffff0000 => #0xffff00000000"},
		},
		"a uniform mask": {`
			v10: i64 = const #32
			v11: i64 = mask.ule v1, v10
			v12: i64x4 = splat v11
			v13: ptr = ptradd v3, v1
			storemasked v13, v12, v12`,
			[]string{"#32 => #33", "mask.ule => mask.le", "mask.ule => mask.ugt", "mask.ule v1 => mask.ule v2"},
		},
		"a ramp": {`
			v10: i32x8 = iota #1
			v11: i32x8 = const #13
			v12: i32x8 = const #8
			v13: i64 = const #8
			jump -> b1(v4, v10)
		b1(v20: i64, v21: i32x8):
			poll v5
			v22: i32x8 = mask.gt v11, v21
			v23: i64 = shl v20, v6
			v24: ptr = ptradd v3, v23
			storemasked v24, v21, v22 #12
			v25: i64 = add v20, v13
			v26: i32x8 = add v21, v12
			branch.lt v25, v7 -> b1(v25, v26), b2
		b2:`,
			[]string{"#13 => #14", "i32x8 = const #8 => i32x8 = const #7", "b1(v25, v26) => b1(v25, v21)", "b1(v4, v10) => b1(v5, v10)", "iota #1 => iota #0"},
		},
	})
}

func TestJoinedFlags(t *testing.T) {
	const access = `
		v20: ptr = ptradd v3, v1
		v21: i32 = load8u v20 #48`
	requireMargins(t, map[string]margin{
		"both hold": {`
			v10: i32 = cmp.ge v1, v4
			v11: i32 = cmp.lt v1, v7
			v12: i32 = and v10, v11
			v13: i32 = const #0
			check.ne v12, v13 #0` + access,
			[]string{"= and => = or", "= and => = xor", "check.ne => check.eq", "cmp.lt => cmp.le", "i32 = const #0 => i32 = const #1"},
		},
		"neither holds": {`
			v10: i32 = cmp.lt v1, v4
			v11: i32 = cmp.ge v1, v7
			v12: i32 = or v10, v11
			v13: i32 = const #0
			check.eq v12, v13 #0` + access,
			[]string{"= or => = and", "check.eq => check.ne", "cmp.ge => cmp.gt"},
		},
		"a select": {`
			v10: i64 = select.ult v1, v7, v2, v4
			check.ne v10, v4 #0` + access,
			[]string{"v2, v4 => v4, v2", "v2, v4 => v2, v5", "check.ne => check.eq"},
		},
	})
}

func TestLemmas(t *testing.T) {
	requireMargins(t, map[string]margin{
		"a number with its low bits flipped": {`
			v10: i64 = const #3
			check.uge v1, v7 #0
			v11: i64 = const #60
			check.ule v1, v11 #0
			v12: i64 = xor v1, v10
			v13: ptr = ptradd v3, v12
			v14: i32 = load8u v13 #-13`,
			[]string{"#-13 => #-17", "const #3 => const #16"},
		},
		"a negative remainder": {`
			check.gt v2, v4 #0
			check.le v2, v7 #0
			v10: i64 = rems v1, v2
			v11: ptr = ptradd v3, v10
			v12: i32 = load8u v11 #15`,
			[]string{"#15 => #14", "check.le v2, v7 => check.ge v2, v7"},
		},
	})
}

func TestUnsignedCounters(t *testing.T) {
	requireMargins(t, map[string]margin{
		"up": {`
			v10: i32 = narrow v1
			v11: i32 = const #1
			v12: i32 = const #64
			jump -> b1(v10)
		b1(v20: i32):
			poll v5
			branch.ult v20, v12 -> b2, b3
		b2:
			v21: i64 = ext32u v20
			v22: ptr = ptradd v3, v21
			store8 v22, v20
			v23: i32 = add v20, v11
			jump -> b1(v23)
		b3:`,
			[]string{"branch.ult => branch.lt", "branch.ult => branch.ule", "v22, v20 => v22, v20 #1"},
		},
		"down": {`
			v10: i32 = const #63
			v11: i32 = const #1
			v12: i32 = const #0
			jump -> b1(v10)
		b1(v20: i32):
			poll v5
			v21: i64 = ext32u v20
			v22: ptr = ptradd v3, v21
			store8 v22, v20
			v23: i32 = sub v20, v11
			branch.ugt v20, v12 -> b1(v23), b2
		b2:`,
			[]string{"branch.ugt => branch.uge", "#63 => #64", "#63 => #-1", "i32 = const #1 => i32 = const #2"},
		},
	})
}
