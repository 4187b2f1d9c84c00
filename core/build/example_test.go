package build_test

import (
	"fmt"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
)

func Example() {
	b := build.New()
	f := b.Func("SumPositive", core.F64)
	xs := f.Param("xs", core.SpanOf(core.F64))
	sum := f.Var("sum", f.Float(0))
	f.Range(f.Len(xs), func(i build.Value) {
		x := f.Name("x", f.LoadAt(xs, i))
		f.If(f.Gt(x, f.Float(0)), func() { f.Set(sum, f.Add(f.Get(sum), x)) })
	})
	f.Return(f.Get(sum))

	p, err := b.Program()
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Print(p)
	// Output:
	// core 1
	//
	// func SumPositive(xs span[const f64]) -> f64 {
	// 	sum: f64 = const 0
	// 	%1 = len xs
	// 	i = const 0
	// 	jump b1(sum, i)
	// b1(sum%2 f64, i%2 int):
	// 	%2 = lt i%2, %1
	// 	branch %2, b2, b6
	// b2:
	// 	x = load xs, i%2
	// 	%3: f64 = const 0
	// 	%4 = gt x, %3
	// 	branch %4, b3, b4(sum%2)
	// b3:
	// 	sum%3 = add sum%2, x
	// 	jump b4(sum%3)
	// b4(sum%4 f64):
	// 	jump b5
	// b5:
	// 	%5 = const 1
	// 	i%3 = add i%2, %5
	// 	jump b1(sum%4, i%3)
	// b6:
	// 	return sum%2
	// }
}

func ExampleFunc_At() {
	b := build.New()
	f := b.Func("Rule", core.Bool)
	name := f.Param("name", core.String)
	f.At(core.Position{File: "adult.rule", Line: 1, Col: 6})
	f.Return(f.Ge(f.Int(18), name))

	_, err := b.Program()
	fmt.Println(err)
	// Output: adult.rule:1:6: ge needs operands of one type, not int and string
}
