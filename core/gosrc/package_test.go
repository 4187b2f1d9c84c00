package gosrc_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/core/interp"
)

// resultOf compiles the function F of some files and calls it, or returns the refusal.
func resultOf(t *testing.T, files []gosrc.File) string {
	t.Helper()
	prog, err := gosrc.CompileFiles(files, "F")
	if err != nil {
		return err.Error()
	}
	var result [1]uint64
	err = interpreter(t, prog).Run(&interp.Env{}, prog.Func("F"), nil, result[:])
	return outcome(result[0], err)
}

func writeTree(t *testing.T, files map[string]string) string {
	t.Helper()
	tree, dir := fstest.MapFS{}, t.TempDir()
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	return dir
}

const ruleFile = "package p\nvar n = 1\nfunc F() int { return n }\n"

// Each sibling sets n to 2, if it is built. All three ways to name a package must agree.
func TestFilesArePickedAsByGoBuild(t *testing.T) {
	const sets = "package p\nfunc init() { n = 2 }\n"
	for _, test := range []struct{ name, text, want string }{
		{"b.go", sets, "2"},
		{"b_amd64.go", sets, "2"},
		{"b_linux_amd64.go", sets, "2"},
		{"arm64.go", sets, "2"},
		{"b.go", "//go:build amd64.v1 && unix && gc && go1.24 && cgo\n\n" + sets, "2"},
		{"b.go", "//go:build !purego\n\n" + sets, "2"},
		{"b.go", "package p\nimport \"C\"\nfunc init() { n = 2 }\n", "2"},
		{"b_arm64.go", sets, "1"},
		{"b_windows.go", sets, "1"},
		{"b_test.go", sets, "1"},
		{"b_test.go", "package p_test\n", "1"},
		{"_b.go", sets, "1"},
		{".b.go", sets, "1"},
		{"b.go", "//go:build ignore\n\npackage main\nfunc F( {", "1"},
		{"b.go", "\ufeff//go:build ignore\r\n\r\n" + sets, "1"},
		{"b.go", "// +build ignore\n\n" + sets, "1"},
		{"b.go", "//go:build amd64.v3 || !cgo || go1.999\n\n" + sets, "1"},
		{"b.go", "//go:build (\n\n" + sets, "b.go: parsing //go:build line"},
		{"b.go", "package p\nfunc init() { n = }\n", "b.go:2:19: syntax error"},
	} {
		dir := writeTree(t, map[string]string{"rule.go": ruleFile, test.name: test.text})
		ways := [][]gosrc.File{{{Name: "rule.go", Source: []byte(ruleFile)}, {Name: test.name, Source: []byte(test.text)}}}
		for _, path := range []string{dir, filepath.Join(dir, "rule.go")} {
			files, err := gosrc.ReadPackage(path)
			if err != nil {
				t.Fatal(err)
			}
			ways = append(ways, files)
		}
		for i, files := range ways {
			if got := resultOf(t, files); got != test.want && (len(test.want) == 1 || !strings.Contains(got, test.want)) {
				t.Errorf("%s %q, way %d: got %s, want %s", test.name, test.text, i, got, test.want)
			}
		}
	}
}

func TestInitializationFollowsTheOrderOfGoBuild(t *testing.T) {
	got := resultOf(t, []gosrc.File{
		{Name: "c.go", Source: []byte("package p; func init() { n = n*10 + 3 }")},
		{Name: "a.go", Source: []byte("package p; import \"C\"; func init() { n = n*10 + 4 }")},
		{Name: "rule.go", Source: []byte(ruleFile)},
		{Name: "b.go", Source: []byte("package p; func init() { n = n*10 + 2 }")},
	})
	if got != "1234" {
		t.Errorf("got %s, want 1234", got)
	}
}

func TestNamedFileTakesOnlyTheSiblingsThatBearOnIt(t *testing.T) {
	dir := writeTree(t, map[string]string{
		"rule.go":      ruleFile,
		"alias.go":     "package p; var m = &n",
		"a_setter.go":  "package p; func init() { *m = 5 }",
		"copy.go":      ruleFile,
		"broken.go":    "package p; func G( {",
		"unrelated.go": "package p; func H() {}",
		"other.go":     "package q; func init() { n = 3 }",
		"gen.go":       "//go:build ignore\n\npackage p; func F() int { return 7 + n }",
		"sub.go/x.go":  ruleFile,
	})
	for name, want := range map[string][]string{"rule.go": {"rule.go", "alias.go", "a_setter.go"}, "gen.go": {"gen.go"}} {
		files, err := gosrc.ReadPackage(filepath.Join(dir, name))
		var got []string
		for _, file := range files {
			got = append(got, filepath.Base(file.Name))
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v, want %v", name, got, err, want)
		}
	}
	if _, err := gosrc.ReadPackage(t.TempDir()); !errors.As(err, new(*fs.PathError)) {
		t.Errorf("an empty directory gives %v", err)
	}
	if got := resultOf(t, []gosrc.File{{Name: "a_arm64.go", Source: []byte("//go:build ignore\n\n" + ruleFile)}}); got != "1" {
		t.Errorf("a lone file gives %s", got)
	}
}

// Before Go 1.22 a loop has one variable for all its iterations.
func TestLanguageVersionDecidesWhatALoopVariableIs(t *testing.T) {
	for body, want := range map[string][2]string{
		"for i := 0; i < 3; i++ { p = &i }":                      {"3", "2"},
		"for i := range [3]int{} { if i == 0 { p = &i } }":       {"2", "0"},
		"for _, v := range []int{4, 5} { if v == 4 { p = &v } }": {"5", "4"},
	} {
		text := "package p\nfunc F() int { p := new(int); " + body + "; return *p }"
		for i, tree := range []map[string]string{
			{"p/a.go": text, "go.mod": "module m\n\ngo 1.21 // old\n"},
			{"p/a.go": "//go:build go1.18\n\n" + text, "go.mod": "module m\ngo 1.24\n"},
			{"p/a.go": "//go:build go1.22\n\n" + text, "go.mod": "module m\ngo 1.21\n"},
			{"p/a.go": text, "go.mod": "module m\ngo 1.22.0\n"},
		} {
			files, err := gosrc.ReadPackage(filepath.Join(writeTree(t, tree), "p"))
			if err != nil {
				t.Fatal(err)
			}
			// A variable of one iteration cannot be kept for a later one.
			if got := resultOf(t, files); got != want[i/2] && (i < 2 || !strings.Contains(got, "iteration")) {
				t.Errorf("%q: got %s, want %s", tree, got, want[i/2])
			}
		}
	}
}
