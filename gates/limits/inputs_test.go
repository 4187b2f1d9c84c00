//go:build amd64 || arm64

package limits

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/build"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/x64native/jit"
)

// lines repeats a line n times, with # standing for its number from 0 and @ for the next.
func lines(n int, line string) string {
	var text strings.Builder
	for i := range n {
		text.WriteString(strings.ReplaceAll(strings.ReplaceAll(line, "#", strconv.Itoa(i)), "@", strconv.Itoa(i+1)) + "\n")
	}
	return text.String()
}

func nested(n int, before, inside, after string) string {
	return strings.Repeat(before, n) + inside + strings.Repeat(after, n)
}

// compile takes the function F of a program through every stage.
func compile(prog *core.Program, err error, options ...jit.Option) error {
	if err != nil {
		return err
	}
	unit, err := jit.Compile(prog, "F", options...)
	unit.Close()
	return err
}

func compileGo(decls string, options ...jit.Option) error {
	prog, err := gosrc.Compile("a.go", []byte("package p\n"+decls), "F")
	return compile(prog, err, options...)
}

func goBody(body string) string { return "func F(x, y int, s []int) int {\n" + body + "return x }" }

func coreText(n int) string {
	return "func F(x0 i64, y i64) -> i64 {\n" + lines(n, "x@ = mul x#, y") + fmt.Sprintf("return x%d\n}\n", n)
}

func compileText(text string) error {
	return compile(core.ParseWithin(core.Limits{}, "a.core", []byte(text)))
}

func straightLine(b *build.Builder, n int) (*core.Program, error) {
	f := b.Func("F", core.I64)
	x, y := f.Param("x", core.I64), f.Param("y", core.I64)
	for range n / 2 {
		x = f.Xor(f.Mul(x, y), y)
	}
	f.Return(x)
	return b.Program()
}

func staticStrings(n int, options ...jit.Option) error {
	words := make([]string, n)
	for i := range words {
		words[i] = strconv.Itoa(i)
	}
	return compileGo("func F(words []string, i int) int { return len(words[i]) }", append(options, jit.Static("words", words))...)
}

// staticLoop has the specializer repeat a statement on large values.
func staticLoop(statement string) error {
	return compileGo("func F(code []byte) (n int) { var a, b [1 << 20]byte\n//residua:key pc\n"+
		"for pc := 0; pc < len(code); pc++ { switch code[pc] { case 0: "+statement+"; case 1: n-- } }; return n + int(a[1]+b[1]) }",
		jit.Static("code", make([]byte, 1<<20)))
}

// loopingInitializer declares a variable whose initializer repeats a statement on large values for ever.
func loopingInitializer(statement string) string {
	return "var n = spin()\nfunc F() int { return n }\n" +
		"func spin() (n int) { var a, b [4 << 20]byte; for n >= 0 { " + statement + " }; return int(a[1] + b[1]) }"
}

const strings31 = "const s0 = `ab`\n"

// explosive holds short Go sources that would take time or memory out of all proportion.
var explosive = map[string]string{
	"string/len":       strings31 + lines(31, "const s@ = s# + s#") + "func F() int { return len(s31) }",
	"string/value":     strings31 + lines(31, "const s@ = s# + s#") + "func F() string { return s31 }",
	"string/backwards": "func F() bool { return s0 < `a` }\nconst s40 = `a`\n" + lines(40, "const s# = (s@) + max(s@, ``)"),
	"string/empty":     "const s0 = ``\n" + lines(60, "const s@ = s# + s#") + "func F() int { return len(s60) }",
	"string/shadowed":  "func F() int { const s = `a`\n" + nested(40, "{ const s = s + s\n", "return len(s)", "}") + "}",
	"string/converted": "type T U; type U string; const s0 = T(rune(65))\n" + lines(40, "const s@ = T(s#) + T(s#)") + "func F() int { return len(s40) }",
	"string/many":      strings31 + lines(22, "const s@ = s# + s#") + goBody(lines(2000, "x += len(s22 + `#`)")),
	"string/repeated":  strings31 + lines(22, "const s@ = s# + s#") + "const (\nn = len(s22 + `a`)\n" + lines(2000, "n#") + ")\nfunc F() {}",
	"string/quoted":    strings31 + lines(22, "const s@ = s# + s#") + "func F() {}\nfunc G() {\n" + lines(5000, "var _ int = s22") + "}",
	"type/struct":      "type T0 int\n" + lines(50, "type T@ struct{ a, b T# }") + "func F() {}",
	"type/empty":       "func F() { type T0 struct{}\n" + lines(50, "type T@ struct{ a T#; b [1]T# }") + "}",
	"type/interface":   "type T0 any\n" + lines(50, "type T@ interface{ T#; T# }") + "func F() {}",
	"type/alias":       "type T0 = int\ntype U0 = int\n" + lines(50, "type T@ = func(T#) T#\ntype U@ = func(U#) U#") + "func F() { var t T50; var _ U50 = t }",
	"type/literal":     "func F() { var x " + nested(50, "struct{ a, b ", "int", "}") + "; _ = x }",
	"type/generic":     "type P[T any] struct{ a, b T }\ntype Q " + nested(50, "P[", "int", "]") + "\nfunc F() {}",
	"type/arguments":   "type P[A, B any] *int\ntype T0[T any] struct{ a T }\n" + lines(50, "type T@[T any] struct{ a T#[P[T, T]] }") + "var v T50[int]\nfunc F() {}",
	"type/inferred":    "func twice[T any](T) (r struct{ a, b T }) { return }\nfunc F() { _ = " + nested(50, "twice(", "1", ")") + "}",
	"type/paired":      "type P[A, B any] struct{}\nfunc pair[A, B any](A, B) (p P[A, B]) { return }\nfunc F(x0 int) {\n" + lines(50, "x@ := pair(x#, x#)") + "_ = x50 }",
	"type/instances":   "type P[A, B any] struct{}\nfunc f50[T any]() {}\n" + lines(50, "func f#[T any]() { f@[P[T, T]]() }") + "func F() { f0[int]() }",
	"type/chain":       "type T0 int\n" + lines(5000, "type T@ struct{ a T# }") + "func F() {}",
	"number/square":    "const c0 = 3\n" + lines(60, "const c@ = c# * c#") + "func F() int { return c60 >> 9999 }",
	"number/float":     "const c0 = 1.5\n" + lines(60, "const c@ = c# * c#") + "func F() float64 { return c60 }",
	"number/exponent":  "const c = 1e600000000\nfunc F() int { return int(c+1) }\nfunc G() { var _ int = c }",
	"number/squared":   "const c0 = 1e100\n" + lines(22, "const c@ = c# * c#") + goBody(lines(1000, "_ = c22 + #")),
	"repeated":         "const (\nc = len([...]int{" + lines(5000, "iota,") + "})\n" + lines(5000, "c#") + ")\nfunc F() {}",
	"type/selected":    "type P[A, B any] struct{}\ntype N[T any] struct{ next *N[P[T, T]] }\nfunc F(n N[int]) { _ = n" + strings.Repeat(".next", 50) + " }",
	"number/digits":    "func F() int { return " + strings.Repeat("7", 1<<20) + " }",
}

// endless holds initializers that use up all the operations allowed, which takes a second or two.
var endless = map[string]string{
	"initializer/copy":   loopingInitializer("copy(a[:], b[:])"),
	"initializer/clear":  loopingInitializer("clear(a[:])"),
	"initializer/equal":  loopingInitializer("if a != b { n++ }"),
	"initializer/text":   loopingInitializer("if string(a[:]) < string(b[:]) { n++ }"),
	"initializer/assign": loopingInitializer("a = b"),
	"initializer/local":  loopingInitializer("var c [4 << 20]byte; n += int(c[n])"),
	"initializer/call":   loopingInitializer("n += big(n)") + "\nfunc big(i int) int { var c [4 << 20]byte; return int(c[i]) }",
	"initializer/long":   loopingInitializer(lines(2000, "n = n*3 & 0xffff")),
	"initializer/math":   "import `math`\n" + loopingInitializer("n += int(math.Jn(1<<30, float64(n+1)))"),
	"initializer/many":   "func spin() (n int) { for i := range 1 << 24 { n += i }; return }\n" + lines(1000, "var v# = spin()") + goBody(lines(1000, "x += v#")),
}

// large holds inputs that are too slow to make in a test.
var large = map[string]func() error{
	"go/600KB":    func() error { return compileGo(goBody(lines(50_000, "x = x*y + #"))) },
	"go/2MB":      func() error { return compileGo(goBody(lines(130_000, "x = x*y + #"))) },
	"go/9MB":      func() error { return compileGo(goBody(lines(530_000, "x = x*y + #"))) },
	"go/dense":    func() error { return compileGo(goBody(lines(4_000_000, "x++"))) },
	"go/indexing": func() error { return compileGo(goBody(lines(60_000, "s[x] += s[y+#]"))) },
	"go/branches": func() error { return compileGo(goBody(lines(60_000, "if x > # { x -= y }"))) },
	"go/functions": func() error {
		return compileGo(lines(60_000, "func f#(x int) int { return f@(x) + # }") + "func f60000(x int) int { return x }" + "\nfunc F(x int) int { return f0(x) }")
	},
	"go/table": func() error {
		return compileGo("var t = []byte{" + lines(2_500_000, "0x12,") + "}\nfunc F(i int) byte { return t[i] }")
	},
	"go/chain": func() error {
		return compileGo(lines(600_000, "const c# = c@") + "const c600000 = 1\nfunc F() int { return c0 }")
	},
	"go/aggregates": func() error {
		return compileGo("type T struct{ a, b, c, d, e, f, g, h int }\nfunc F(p, q *T) {\n" + lines(100_000, "*p, *q = *q, *p") + "}")
	},
	"go/increments": func() error { return compileGo(goBody(lines(740_000, "x++"))) },
	"go/blocks":     func() error { return compileGo(goBody(lines(990_000, "{}"))) },
	"go/literals":   func() error { return compileGo(goBody(lines(370_000, "_ = func() {}"))) },
	"go/sums":       func() error { return compileGo(goBody(lines(2900, "x = x"+strings.Repeat("+y", 500)))) },
	"go/names":      func() error { return compileGo("type T struct{" + lines(1_400_000, "f#,") + "g int }\nfunc F() {}") },
	"builder/branches": func() error {
		b := build.New()
		f := b.Func("F", core.I64)
		x := f.Var("x", f.Param("x", core.I64))
		for i := range 140_000 {
			f.If(f.Lt(f.Get(x), f.Int(int64(i))), func() { f.Set(x, f.Mul(f.Get(x), f.Get(x))) })
		}
		f.Return(f.Get(x))
		return compile(b.Program())
	},
	"go/6MB": func() error { return compileGo(goBody(lines(320_000, "x = x*y + #"))) },
	"go/strings": func() error {
		return compileGo("var t = []string{" + strings.Repeat(`"a",`, 3_000_000) + "}\nfunc F(i int) string { return t[i] }")
	},
	"go/variables": func() error {
		return compileGo(goBody(lines(5000, "v# := y") + lines(900, "for x < # {") + lines(5000, "v#++") + lines(900, "}") + lines(5000, "x += v#")))
	},
	"text/operands": func() error {
		return compileText("func F(x i64) {\nreturn " + strings.Repeat("x,", 30_000_000) + "x\n}")
	},
	"builder/1.4M": func() error { return compile(straightLine(build.New(), 1_400_000)) },
	"static/copy":  func() error { return staticLoop("copy(a[:], b[:])") },
	"static/clear": func() error { return staticLoop("clear(a[:])") },
	"static/equal": func() error { return staticLoop("if string(code) < string(a[:]) { n++ }") },
	"text/9MB":     func() error { return compileText(coreText(360_000)) },
	"text/60MB":    func() error { return compileText(coreText(2_200_000)) },
	"builder/400k": func() error { return compile(straightLine(build.New(), 400_000)) },
	"builder/50M":  func() error { return compile(straightLine(build.New(), 50_000_000)) },
	"strings/1.4M": func() error { return staticStrings(1_400_000) },
	"strings/3M":   func() error { return staticStrings(3_000_000) },
}
