package rewrite

import (
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/core/op"
)

func compile(t *testing.T, body string) *core.Checked {
	t.Helper()
	p, err := gosrc.Compile("f.go", []byte(`package p
func host(string)
func size(s string) int { if len(s) > 9 { return size(s[9:]) }; return len(s) }
func F(names []string, n int) (sum int) {`+body+`; return }`), "F")
	if err != nil {
		t.Fatal(err)
	}
	return check(t, p)
}

func check(t *testing.T, p *core.Program) *core.Checked {
	t.Helper()
	c, err := core.Check(p)
	if err != nil {
		t.Fatalf("%v in\n%v", err, p)
	}
	return c
}

func count(p *core.Program, is func(*core.Instr) bool) (n int) {
	for _, in := range Instrs(p) {
		if is(in) {
			n++
		}
	}
	return n
}

func TestRewritesLeaveTheirInputAlone(t *testing.T) {
	p := compile(t, `if n > 0 { host(names[n]); host(""); host("a"); host("b") }`).Program
	before := p.StringWithPositions()
	counted := Count(p, func(_ int, _ core.BlockID, edge int) uint64 { return 100 * uint64(edge) })
	isSafePoint := func(in *core.Instr) bool { return in.Op == op.SafePoint }
	if some, none := count(check(t, Speculate(counted, 100)).Program, isSafePoint), count(Speculate(counted, 101), isSafePoint); some != 1 || none != 0 {
		t.Errorf("speculation made %d safe points, and %d on too little evidence", some, none)
	}
	if assumed, fn := Assume(p, p.Func("F"), []Bound{{0, 2, 2}, {1, 0, 1}}, "miss"); fn != len(p.Funcs) || check(t, assumed).Effects(fn)&op.User.Effect() == 0 {
		t.Errorf("the guarded copy is function %d of\n%v", fn, assumed)
	}
	anonymous := check(t, Anonymize(p)).Program
	if last := len(anonymous.Funcs) - 1; Places(p)[anonymous.Positions.At(anonymous.Funcs[last].Pos).Line] != p.Funcs[last].Pos || anonymous.Hash() != p.Hash() {
		t.Error("the anonymous program does not lead back to the original")
	}
	if p.StringWithPositions() != before {
		t.Error("the input was changed")
	}
}
