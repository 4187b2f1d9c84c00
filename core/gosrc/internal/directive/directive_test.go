package directive

import (
	"go/ast"
	"go/parser"
	"go/token"
	"strings"
	"testing"
)

// outcome returns the first mistake in some declarations, or else what their directives are attached to.
func outcome(t *testing.T, decls string) string {
	t.Helper()
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "a.go", "package p\n"+decls, parser.ParseComments)
	if err != nil {
		t.Fatal(err)
	}
	switch s := Read(fset, []*ast.File{file}); {
	case len(s.Mistakes) > 0:
		return s.Mistakes[0].Msg
	case len(s.Hosts)+len(s.Keys)+len(s.Consts)+len(s.Embeds) == 0:
		return "nothing"
	default:
		return strings.Repeat("[host]", len(s.Hosts)) + strings.Repeat("[key]", len(s.Keys)) +
			strings.Repeat("[const]", len(s.Consts)) + strings.Repeat("[embed]", len(s.Embeds))
	}
}

func TestSpelling(t *testing.T) {
	for want, comments := range map[string][]string{
		"[host]":  {"//residua:host", "// residua:host", "//residua:host // why", "//residua:host\r", "//residua:host\n// More."},
		"unknown": {"//residua:hots", "//residua:Host", "//residua:host.", "//residua:", "//residua: import"},
		"misspelt directive: write //residua:host": {
			"//residua: host", "// residua: host", "//residua :host", "//Residua:host", "//RESIDUA:HOST", "//residua host", "// residua host",
			"//resdua:host", "//residual:host", "// reisdua:hosts", "//residua.host", "//residua-host", "//residua_host", "//residua::host",
			"//residuahost", "///residua:host", "/*residua:host*/", "/* residua:host */", "//go:residua:host", "//@residua:host",
		},
		"no arguments": {"//residua:host price"},
		"nothing": {
			"// Residua: host functions are granted.", "// residua run a.go F", "// residual host", "// Residua: key points",
			"// See //residua:host.", "//\t//residua:host", "//go:noinline", "//", "/**/",
		},
	} {
		for _, comment := range comments {
			if got := outcome(t, comment+"\nfunc f() {}"); !strings.Contains(got, want) {
				t.Errorf("%q: got %s, want %s", comment, got, want)
			}
		}
	}
}

func TestPlacement(t *testing.T) {
	for want, tests := range map[string][]string{
		"above a function": {
			"//residua:host\n\nfunc f() {}", "func f() {} //residua:host\nfunc g() {}", "func f() {\n//residua:host\n}\nfunc g() {}",
			"//residua:host\nvar f = func() {}", "//residua:host\ntype T int", "func f() {}\n//residua:host",
		},
		"init cannot": {"//residua:host\nfunc init() {}"},
		"above a loop": {
			"//residua:key pc\nfunc f() { for {} }", "func f() {\n//residua:key pc\n\nfor {} }", "func f() {\n//residua:key\nfor {} }",
			"func f() { for {\n//residua:key pc\n}\nfor {} }", "func f() {\n//residua:key pc\npc := 0; for {} }",
		},
		"misspelt": {"func f() {\n// residua: key pc\nfor {} }", "//residua: const\nvar A int"},
		"[key]":    {"func f() {\n//residua:key a, b\n// Why.\n//residua:key c\nL:\nfor {} }", "func f() {\nL:\n//residua:key a\nfor range 1 {} }"},
		"above a package-level variable": {
			"//residua:const\n\nvar A int", "var A int //residua:const\nvar B int", "func f() {\n//residua:const\nvar a int }",
			"//residua:const\nconst A = 1", "//residua:const\ntype T struct{ a int }", "func f(\n//residua:const\na int) {}",
		},
		"[const]": {
			"//residua:const\nvar A int", "var (\nA int\n//residua:const\nB int\n)",
			"type T struct {\n//residua:const\na []int\nb int\n}", "type T struct {\n//residua:const\n*q.U[int]\n}",
		},
		"[const][const]": {"//residua:const\nvar (\nA int\nB int\n)"},
		"[embed]":        {"var (\n//go:embed a\n\na string\nb string\n)"},
	} {
		for _, decls := range tests {
			if got := outcome(t, decls); !strings.Contains(got, want) || want[0] == '[' && got != want {
				t.Errorf("%q: got %s, want %s", decls, got, want)
			}
		}
	}
}
