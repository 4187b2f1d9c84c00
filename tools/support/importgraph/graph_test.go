package importgraph

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/residua/residua/core/support/goldentest"
)

// toyWorkspace unpacks testdata/toy.txt, in which "-- name --" starts a file.
func toyWorkspace(t *testing.T, newline string) string {
	archive, err := os.ReadFile("testdata/toy.txt")
	if err != nil {
		t.Fatal(err)
	}
	files := fstest.MapFS{}
	for _, section := range strings.Split("\n"+string(archive), "\n-- ")[1:] {
		name, text, _ := strings.Cut(section, " --\n")
		files[name] = &fstest.MapFile{Data: []byte(strings.ReplaceAll(text, "\n", newline))}
	}
	root := t.TempDir()
	if err := os.CopyFS(root, files); err != nil {
		t.Fatal(err)
	}
	return root
}

func TestWrite(t *testing.T) {
	for _, newline := range []string{"\n", "\r\n"} {
		g, err := Load(toyWorkspace(t, newline))
		if err != nil {
			t.Fatal(err)
		}
		for level, nodes := range map[string][]Node{"modules": g.Modules, "packages": g.Packages} {
			for _, format := range []Format{Text, Mermaid, JSON} {
				var got strings.Builder
				if err := Write(&got, nodes, format); err != nil {
					t.Fatal(err)
				}
				goldentest.Check(t, "testdata/"+level+"."+string(format), got.String())
			}
		}
	}
}

func TestErrors(t *testing.T) {
	if err := Write(io.Discard, nil, "dot"); err == nil {
		t.Error("an unknown format was accepted")
	}
	root := toyWorkspace(t, "\n")
	if err := os.WriteFile(filepath.Join(root, "core", "bad.go"), []byte("package core\nimport 3"), 0o666); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(root); err == nil || !strings.HasPrefix(err.Error(), "core/bad.go:2:") {
		t.Errorf("got %v, want an error at core/bad.go:2", err)
	}
}

func TestMermaidKeepsNamesAsText(t *testing.T) {
	var got strings.Builder
	if err := Write(&got, []Node{{Name: `a"]<b>`}}, Mermaid); err != nil || !strings.Contains(got.String(), `n0["a#34;]#60;b>"]`) {
		t.Errorf("got %s, %v", &got, err)
	}
}
