package imports

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/residua/residua/tools/support/importgraph"
)

var standalone = flag.Bool("standalone", false, "build each module outside the workspace, which may download its requirements")

// TestStandalone builds each module from its own go.mod. The workspace would
// hide a missing requirement or checksum.
func TestStandalone(t *testing.T) {
	if !*standalone {
		t.Skip("needs -standalone")
	}
	g := load(t)
	for _, m := range g.Modules {
		if peerModules[m.Name] {
			continue // it is never in the workspace, and its peers are large
		}
		t.Run(m.Name, func(t *testing.T) {
			t.Parallel()
			dir := filepath.Join(g.Root, m.Name)
			modFile := "-modfile=go.mod"
			if m.Name == "tools" {
				modFile = "-modfile=" + withLocalSiblings(t, g, dir)
			}
			runGo(t, dir, "list", modFile, "-deps", "-test", "./...")
			runGo(t, dir, "build", modFile, "./...")
		})
	}
}

// withLocalSiblings returns a copy of a go.mod that takes its siblings from the
// checkout. An installable module cannot hold such replacements itself.
func withLocalSiblings(t *testing.T, g *importgraph.Graph, dir string) string {
	temp := t.TempDir()
	for _, name := range []string{"go.mod", "go.sum"} {
		data, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(temp, name), data, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	edit := []string{"mod", "edit"}
	for _, sibling := range moduleRules[filepath.Base(dir)].siblings {
		edit = append(edit, "-replace="+g.Prefix+"/"+string(sibling)+"=../"+string(sibling))
	}
	runGo(t, temp, edit...)
	return filepath.Join(temp, "go.mod")
}

func runGo(t *testing.T, dir string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir, cmd.Stderr = dir, t.Output()
	cmd.Env = append(cmd.Environ(), "GOWORK=off")
	if err := cmd.Run(); err != nil {
		t.Fatalf("%v: %v", cmd, err)
	}
}
