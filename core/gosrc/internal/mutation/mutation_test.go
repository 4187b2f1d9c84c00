package mutation

import (
	"cmp"
	"go/types"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc/internal/load"
)

func TestChanges(t *testing.T) {
	const common = "import `fmt`; type box struct{ s []int }; var g = []int{1}; func read(s []int) int { return s[0] }\n"
	const setters = "type row []int; func (r row) set() { r[0] = 2 }; type outer struct{ row }\n"
	for code, want := range map[string]string{
		"func F(own []int) { own[0] = read(g) + read(own) }":        "constant",
		"func F() { b := box{g}; b = box{}; _ = b }":                "constant",
		"func F() { b := &box{g}; b.s[0] = 1 }":                     "written",
		"func F(rows [][]int) { rows[0] = g; rows[1][0]++ }":        "written",
		"func F() { missing(g) }":                                   "escapes",
		"func F() any { return &box{g} }":                           "escapes",
		"func init() { set(g) }; func set(s []int) { s[0] = 1 }":    "filled",
		"func init() { set() }; var f = set; func set() { g[0]++ }": "written",

		// A method's receiver may be loaded from an embedded field, or through a pointer.
		setters + "func call[T interface{ set() }](x T) { x.set() }; func F() { call(outer{g}) }":           "written",
		setters + "func call[T interface{ set() }](x T) { x.set() }; func F() { r := row(g); call(&r) }":    "written",
		setters + "func call[T interface{ set() }](x T) { x.set() }; func F() { _ = box{g}; call(row{1}) }": "constant",
		setters + "func F() { outer.set(outer{g}) }":                                                        "written",
		setters + "func F() { f := outer.set; f(outer{g}) }":                                                "written",
		setters + "func F() { r := row(g); (*row).set(&r) }":                                                "written",
		setters + "func F() { r := row(g); struct{ *row }{&r}.set() }":                                      "written",
		setters + "func (r row) String() string { r.set(); return `` }; func F() { fmt.Print([]row{g}) }":   "written",

		// An iterator hands what it yields to its caller.
		"func all(yield func([]int) bool) { yield(g) }; func F() { missing(all) }":                                                  "escapes",
		"func all(yield func([]int) bool) { yield(g) }; func F[S ~func(func([]int) bool)](seq S) { for s := range seq { s[0]++ } }": "written",
	} {
		got := verdict(t, "package main; "+common+code)
		if got != want {
			t.Errorf("%s: g is %s, want %s", code, got, want)
		}
	}
}

// verdict says what becomes of the variable g of a file.
func verdict(t *testing.T, text string) string {
	t.Helper()
	loader, err := load.Files(core.Limits{}, []load.File{{Name: "a.go", Source: []byte(text)}})
	if err != nil {
		t.Fatal(err)
	}
	scope := loader.Root().Types.Scope()
	g, _ := cmp.Or(scope.Lookup("g"), scope.Lookup("G")).(*types.Var)
	switch cause, changes := Analyze(loader.Root()).Changes(g); {
	case !changes:
		return "constant"
	case cause.InInit:
		return "filled"
	default:
		return [...]string{Written: "written", Escaped: "escapes", Exported: "exported"}[cause.Kind]
	}
}

func TestOtherPackages(t *testing.T) {
	const config = "type C struct{ N int }; var g C\n"
	const table = "var g = []int{1}\n"
	const hidden = "type H struct{ s []int }; var g = H{[]int{1}}; func Get() H { return g }\n"
	const promise = "//residua:const\n"
	for code, want := range map[string]string{
		"var G bool":  "exported",
		"var G error": "exported",
		"var G = [2]int{1, 2}; func init() { G[0] = 3 }": "exported",
		"import `errors`; var G = errors.New(`x`)":       "constant",
		"import `io`; var G error = io.EOF":              "constant",
		"//go:linkname g\nvar g int":                     "exported",

		config + "func Get() *C { return &g }":                                                           "exported",
		config + "func Get() *int { return &g.N }":                                                       "exported",
		config + "func get() *C { return &g }; func Get() (p *C) { p = get(); return }":                  "exported",
		config + "type t int; func (t) Get() *C { return &g }":                                           "exported",
		config + "var P = &g":                                                                            "exported",
		config + "var All = []*C{&g}":                                                                    "exported",
		config + "var ByName = map[string]*C{`g`: &g}":                                                   "exported",
		config + "func All() [1]*C { return [1]*C{&g} }":                                                 "exported",
		config + "var Get = func() *C { return &g }":                                                     "exported",
		config + "func Getter() func() *C { return func() *C { return &g } }":                            "exported",
		config + "func Get(out **C) { *out = &g }":                                                       "exported",
		config + "func Get(out []*C) { copy(out, []*C{&g}) }":                                            "exported",
		config + "func With(f func(*C)) { f(&g) }":                                                       "exported",
		config + "func All(yield func(int, *C) bool) { yield(0, &g) }":                                   "exported",
		config + "type O struct{ Visit func(*C) }; func Do(o O) { o.Visit(&g) }":                         "exported",
		config + "type V struct{ P *C }; func New() V { return V{&g} }":                                  "exported",
		config + "type V struct{ P *C }; func (v *V) Init() { v.set() }; func (v *V) set() { v.P = &g }": "exported",
		config + "type v struct{ *C }; type V struct{ v }; func New() *V { return &V{v{&g}} }":           "exported",
		config + "func Get(out any) { *out.(**C) = &g }":                                                 "escapes",
		config + "func Get[P ~*C]() P { return &g }":                                                     "exported",
		config + "func Get() C { return g }; func get() *C { return &g }":                                "constant",
		config + "type V struct{ p *C }; func New() *V { return &V{&g} }":                                "constant",

		table + "func Get() []int { return g[1:] }":                                                             "exported",
		table + "func Get() []int { return append([]int(nil), g...) }":                                          "constant",
		table + "func Sum[T ~int](s []T) T { return s[0] }; func F() int { return Sum(g) }":                     "constant",
		table + "type V struct{ S []int; n int }; func (v *V) Step() { v.n++ }; func F() { (&V{S: g}).Step() }": "constant",
		"var g [2]int; func Get() []int { return g[:] }":                                                        "exported",
		"type C struct{ S []int }; var g = C{[]int{1}}; func Get() C { return g }":                              "exported",
		"type C struct{ S []int }; var g = [1]C{{[]int{1}}}; func Get() [1]C { return g }":                      "exported",

		hidden + "func (h H) At() int { return h.s[0] }": "constant",
		hidden + "func (h H) Set() { h.s[0] = 2 }":       "written",
		hidden + "func (h H) All() []int { return h.s }": "exported",

		promise + "var G bool":                                        "constant",
		promise + "var (a int; G bool)":                               "constant",
		promise + "var G [2]int; func init() { G[0] = 1 }":            "filled",
		promise + "var G bool; func Set() { G = true }":               "written",
		promise + table + "func Get() []int { missing(g); return g }": "constant",
		config + promise + "var P = &g":                               "constant",
	} {
		if got := verdict(t, "package p\n"+code); got != want {
			t.Errorf("%s: g is %s, want %s", code, got, want)
		}
	}
	if got := verdict(t, "package main; var G int; func Get() *int { return &G }"); got != "constant" {
		t.Errorf("in package main, G is %s", got)
	}
}
