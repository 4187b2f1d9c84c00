package eval_test

import (
	"fmt"
	"testing"

	"github.com/residua/residua/core/specialize/internal/fixture"
	"github.com/residua/residua/core/specialize/internal/partial"
)

func TestInstructions(t *testing.T) {
	for _, test := range []struct{ body, want string }{
		{"k = load code, 1\n r: int = convert k", "98"},
		{"y = add x, 9\n r = sub y, 2", "add x 7"},
		{"r = mul x, 1", "x"},
		{"s: *[4]int = scratch\n store s, 2, x\n r = load s, 2", "x"},
		{"s: *[4]int = scratch\n store s, 2, 5\n store s, x, 1\n r = load s, 2", "load view"},
		{"store xs, 0, 5\n store xs, 1, 6\n r = load xs, 0", "5"},
		{"store xs, 0, 5\n store ys, 1, 6\n r = load xs, 0", "load xs 0"},
		{"k = load code, 2\n r: int = convert k", "bounds"},
	} {
		f := fixture.New(t, "func run(code string, x int, xs []int, ys []int) -> int {\n "+test.body+"\n return r\n}", "ab")
		path, ev := f.Start()
		fixture.RunBlock(path, ev.Instr)
		var describe func(n *partial.Value) string
		describe = func(n *partial.Value) string {
			switch n.Form {
			case partial.Constant:
				return fmt.Sprint(n.Bits)
			case partial.Argument:
				return f.Entry.ParamNames[n.Bits]
			case partial.Result:
				text := n.Def.Op.String()
				for _, arg := range n.Def.Args {
					text += " " + describe(arg)
				}
				return text
			}
			return "view"
		}
		var got string
		if path.Running {
			got = describe(path.Regs[f.Value("r")])
		} else {
			got = path.Out.Source.Fault.String()
		}
		if got != test.want {
			t.Errorf("got %s, want %s, from\n %s", got, test.want, test.body)
		}
	}
}
