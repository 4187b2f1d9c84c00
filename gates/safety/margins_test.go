package safety

import (
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc"
)

// TestMargins proves programs that one slip in lowering or the optimizer makes unsafe, and that the generators seldom make.
// None may fall back, so the checker alone finds such a slip.
func TestMargins(t *testing.T) {
	t.Parallel()
	programs := map[string]*core.Program{
		"word at a negative offset": must(core.Parse("f.core", []byte("core 1\nfunc F(s span[const u8], i int) -> u32 {\nx: u32 = load.le s, i\nreturn x\n}\n"))),
	}
	for name, body := range map[string]string{
		"capacity below the length":        "r = a[i:len(a):j][:k][k-1]",
		"constant divisor of -1":           "r = i / -1",
		"empty end of a slice in the heap": "s := make([]int, i); r = len(keep(s[j:])[0])",
		"unsigned minimum":                 "r = (*[128]int)(a)[min(uint(i), uint(int8(j)))]",
		"signed remainder":                 "r = (*[10]int)(a)[i%10]",
		"negative number shifted":          "if i < len(a) { r = a[uint(i)>>1] }",
		"run of checks":                    "a[i], a[i+1], a[i+2], a[i+3], a[i+4], a[i+5], a[i+6] = 1, 2, 3, 4, 5, 6, 7",
		"lower index second":               "for x := i; x < k; x++ { r = r*r + a[x]; r ^= a[x-1] }",
		"inclusive counter that wraps":     "for x := i; x <= j; x++ { r = r*r + a[x-i] }",
		"irreducible cycle":                "if i&1 == 0 { goto two }; one: i = i*3 + 1; if i == j { return 1 }; two: i ^= i >> 3; if i != k { goto one }",
		"indexes of two signs":             "for x := range k { r += a[x+i] ^ a[x+j] }",
		"quotient that no iteration takes": "for x := range a { if a[x] > 0 { if j < -1 { a[x] += i / j } } }",
		"masked store in a tail":           "for x := range b { if b[x] < 5 { b[x] = 7 } }",
	} {
		source := "package p\nfunc keep(s []int) [][]int { return append([][]int(nil), s) }\nfunc F(a []int, b []int32, i, j, k int) (r int) {\n" + body + "\nreturn r\n}\n"
		programs[name] = must(gosrc.Compile("f.go", []byte(source), "F"))
	}
	for name, p := range programs {
		if err := proveForms(t, name, p, p.Func("F")); err != nil {
			t.Error(err)
		}
	}
}
