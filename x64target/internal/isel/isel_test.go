package isel

import (
	"strings"
	"testing"

	"github.com/residua/residua/machineir"
	"github.com/residua/residua/x64target/internal/asm"
	"github.com/residua/residua/x64target/internal/isel/emit"
	"github.com/residua/residua/x64target/internal/layout"
	"github.com/residua/residua/x64target/internal/lir"
)

// TestLoadsFoldOnlyWhereTheyMayRun lists the instructions that touch memory other than the context.
func TestLoadsFoldOnlyWhereTheyMayRun(t *testing.T) {
	const add = "v4: i64 = add v2, v3\nctxstore v4 #0"
	for _, c := range []struct{ name, code, want string }{
		{"one use", add, "add"},
		{"past a check", "check.ult v1, v2 #0\n" + add, "add"},
		{"past a store", "store v1, v2 #8\n" + add, "mov mov"},
		{"past a poll", "poll v2\n" + add, "mov"},
		{"into another block", "jump -> b1\nb1:\n" + add, "mov"},
		{"two uses", add + "\nctxstore v3 #8", "mov"},
		{"both operands", "v4: i64 = add v3, v3\nctxstore v4 #0", "mov"},
		{"changed in place", "v4: i64 = sub v3, v2\nstore v1, v4", "sub"},
		{"subtracted", "v4: i64 = sub v2, v3\nstore v1, v4", "sub mov"},
		{"stored elsewhere", "v4: i64 = xor v3, v2\nstore v1, v4 #8", "xor mov"},
		{"stored narrower", "v4: i64 = or v3, v2\nstore32 v1, v4", "or mov"},
		{"unused", "", ""},
	} {
		p, err := machineir.Parse([]byte("trap bounds\nfunc \"f\"\nb0(v1: ptr, v2: i64):\nv3: i64 = load v1\n" + c.code + "\nreturn\n"))
		if err != nil {
			t.Fatal(c.name, err)
		}
		var out lir.Func
		var l layout.Layout
		l.Plan(p.Funcs[0])
		s := Selector{Emitter: emit.Emitter{Program: p}}
		if err := s.Func(p.Funcs[0], &l, &out); err != nil {
			t.Fatal(c.name, err)
		}
		var names []string
		for _, in := range out.Insts {
			if in.In[asm.B] == asm.Memory && in.In[asm.Base] != asm.Context {
				names = append(names, in.Op.String())
			}
		}
		if got := strings.Join(names, " "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
