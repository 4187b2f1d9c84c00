package residual_test

import (
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/core/specialize/internal/fixture"
	"github.com/residua/residua/core/specialize/internal/partial"
	"github.com/residua/residua/core/specialize/internal/residual"
)

func TestOnlyWhatIsNeededIsWritten(t *testing.T) {
	f := fixture.New(t, `func run(x int, i int) -> int {
	unused = mul x, x
	private: *[2]int = scratch
	store private, 0, x
	indexed: *{[2]int, int} = scratch
	array = field indexed, 0
	other = field indexed, 1
	store array, 1, x
	store other, 4
	r = load array, i
	return r
}`, "")
	path, ev := f.Start()
	fixture.RunBlock(path, ev.Instr)
	path.Out.Kind, path.Out.Args = core.Return, []*partial.Value{path.Regs[f.Value("r")]}
	p := residual.Write(f.Drafts, 1, false).Program
	if _, err := core.Check(p); err != nil {
		t.Fatal(err)
	}
	counts := map[op.Op]int{}
	for _, in := range p.Funcs[0].Blocks[0].Instrs {
		counts[in.Op]++
	}
	if counts[op.Mul] != 0 || counts[op.Scratch] != 1 || counts[op.Store] != 1 || counts[op.Load] != 1 {
		t.Errorf("got\n%v", p)
	}
}
