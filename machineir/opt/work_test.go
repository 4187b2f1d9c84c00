package opt_test

import (
	"testing"

	mir "github.com/residua/residua/machineir"
	"github.com/residua/residua/machineir/opt"
)

// TestChargeFollowsMovement runs one loop with several ways to choose the element that it loads next.
func TestChargeFollowsMovement(t *testing.T) {
	const iterations = 5000
	for _, c := range []struct {
		name, offset, next string // v7 is the last next, v9 the element that was loaded, and v2 is zero
		least, most        int64  // for an iteration
	}{
		{"chase", "add v7, v2", "add v9, v2", 16, 32},
		{"unknown stride", "add v7, v2", "add v7, v2", 32, 64},
		{"small table", "and v7, v5", "add v9, v2", 4, 12},
	} {
		p, err := mir.Parse([]byte(`func "entry"
b0(v20: ptr, v21: i64, v1: i64, v2: i64):
	v3: i64 = const #0
	v4: i64 = const #1
	v5: i64 = const #248
	jump -> b1(v3, v3)
b1(v6: i64, v7: i64):
	v12: i64 = ` + c.offset + `
	v8: ptr = ptradd v20, v12
	v9: i64 = load v8
	v10: i64 = ` + c.next + `
	v11: i64 = add v6, v4
	branch.lt v11, v1 -> b1(v11, v10), b2
b2:
	ctxstore v9 #0
	return
`))
		if err != nil {
			t.Fatal(err)
		}
		opt.Minimal(p, opt.Options{})
		if got := expectPolls(t, p, []int64{0}, []int64{iterations, 0}) / iterations; got < c.least || got > c.most {
			t.Errorf("%s: an iteration is charged %d:\n%v", c.name, got, p)
		}
	}
}
