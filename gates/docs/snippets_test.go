package docs

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/residua/residua/core"
)

// exported returns the exported top-level names of the public packages, by the last element of their paths.
func exported(t *testing.T) map[string]map[string]bool {
	packages := map[string]map[string]bool{}
	for _, name := range sources(t) {
		if strings.HasSuffix(name, "_test.go") || strings.Contains(name, "internal") || strings.Contains(name, "gates") {
			continue
		}
		f, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		if packages[f.Name.Name] == nil {
			packages[f.Name.Name] = map[string]bool{}
		}
		names := packages[f.Name.Name]
		ast.Inspect(f, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.FuncDecl:
				names[n.Name.Name] = names[n.Name.Name] || n.Recv == nil
				return false
			case *ast.TypeSpec:
				names[n.Name.Name] = true
			case *ast.ValueSpec:
				for _, id := range n.Names {
					names[id.Name] = true
				}
			}
			return true
		})
	}
	return packages
}

func TestNamesOfTheAPIExist(t *testing.T) {
	packages := exported(t)
	for _, p := range pages(t) {
		for _, m := range regexp.MustCompile(`[^\w.](core|op|build|gosrc|specialize|interp|jit|machineir|x64\w+|evidence|qualify|suite)\.([A-Z]\w*)`).FindAllStringSubmatch(p.text, -1) {
			if !packages[m[1]][m[2]] {
				t.Errorf("%s: there is no %s.%s", p.name, m[1], m[2])
			}
		}
	}
}

// parses reports whether text is a file, cases of a switch, or declarations followed by statements.
func parses(text string) bool {
	if strings.HasPrefix(text, "case ") {
		text = "switch {\n" + text + "}\n"
	}
	lines := strings.SplitAfter(text, "\n")
	for split := range len(lines) + 1 {
		file := strings.Join(lines[:split], "") + "\nfunc _() {\n" + strings.Join(lines[split:], "") + "}"
		for _, header := range []string{"", "package p\n"} {
			if _, err := parser.ParseFile(token.NewFileSet(), "", header+file, parser.SkipObjectResolution); err == nil {
				return true
			}
		}
	}
	return false
}

func TestSnippetsParse(t *testing.T) {
	for _, p := range pages(t) {
		for _, text := range p.snippets("go") {
			if !parses(text) {
				t.Errorf("%s: this is not Go:\n%s", p.name, text)
			}
		}
		for _, text := range p.snippets("core") {
			prog, err := core.Parse(p.name, []byte(text))
			if err == nil {
				_, err = core.Check(prog)
			}
			if err != nil {
				t.Error(err)
			}
		}
	}
}

func output(t *testing.T, path, command string, args ...string) string {
	cmd := exec.Command(command, args...)
	cmd.Dir, cmd.Env = root, append(os.Environ(), "PATH="+path+string(os.PathListSeparator)+os.Getenv("PATH"))
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Errorf("%s %q: %v\n%s", command, args, err, out)
	}
	return string(out)
}

// TestProgramsAndSessionsRun runs each snippet that states its output: a whole program, or a console session.
func TestProgramsAndSessionsRun(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the snippets show native code")
	}
	dir := t.TempDir()
	output(t, dir, "go", "build", "-o", dir, "./tools/cmd/residua")
	for _, p := range pages(t) {
		for _, text := range p.snippets("go") {
			if m := regexp.MustCompile(`// Output: (.*\n)`).FindStringSubmatch(text); m != nil && strings.HasPrefix(text, "package main") {
				name := filepath.Join(dir, "main.go")
				if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
					t.Fatal(err)
				}
				if got := output(t, dir, "go", "run", name); got != m[1] {
					t.Errorf("%s: the program prints %q, not %q", p.name, got, m[1])
				}
			}
		}
		for _, text := range p.snippets("console") {
			for _, step := range strings.Split("\n"+text, "\n$ ")[1:] {
				line, want, _ := strings.Cut(step, "\n")
				if got := output(t, dir, "sh", "-c", line); strings.TrimSpace(got) != strings.TrimSpace(want) {
					t.Errorf("%s: %s prints\n%s", p.name, line, got)
				}
			}
		}
	}
}
