package main

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/residua/residua/tools/internal/release"
)

var install = flag.Bool("install", false, "release a clone of HEAD and install from it")

const (
	prefix     = "github.com/residua/residua"
	userModule = "example.com/user"
)

// TestInstall tests the project as an outsider gets it: it releases a clone of the current commit, installs the
// libraries and the command outside that clone, and runs them. It needs git and the full history.
func TestInstall(t *testing.T) {
	if !*install {
		t.Skip("pass -install to run")
	}
	repo, thirdParty := releaseClone(t)
	proxy := t.TempDir()
	if _, err := repo.WriteProxy(t.Context(), proxy); err != nil {
		t.Fatal(err)
	}
	for _, route := range []struct {
		name, version string
		env           []string
	}{
		{"proxy", "latest", []string{"GOPROXY=" + release.FileURL(proxy) + "," + thirdParty, "GOPRIVATE=", "GONOPROXY=none"}},
		{"git", "main", append(repo.GitEnv(), "GOPROXY="+thirdParty)},
	} {
		t.Run(route.name, func(t *testing.T) {
			// The third-party modules had their checksums verified on the way in.
			env := slices.Concat(route.env, isolated(t.TempDir()), []string{"GOSUMDB=off", "GOWORK=off"})
			for name, test := range map[string]func(shell, string){"core": getCore, "libraries": getLibraries, "command": installCommand, "tool": generateWithTool} {
				t.Run(name, func(t *testing.T) { test(shell{t, t.TempDir(), env}, route.version) })
			}
		})
	}
}

// releaseClone releases a clone of the current commit, which changes nothing if
// that is a release already. It also returns a proxy with only the third-party
// modules, so that an install can find ours by no route but the one under test.
func releaseClone(t *testing.T) (repo *release.Repo, thirdParty string) {
	here := shell{t: t}
	clone := shell{t: t, dir: t.TempDir()}
	clone.run("git", "clone", "--quiet", "--no-tags", here.run("git", "rev-parse", "--show-toplevel"), ".")
	clone.run("git", "checkout", "--quiet", "-B", "main", here.run("git", "rev-parse", "HEAD"))
	clone.run("git", "config", "user.name", "test")
	clone.run("git", "config", "user.email", "test@example.com")

	repo, err := release.Open(t.Context(), clone.dir)
	if err != nil {
		t.Fatal(err)
	}
	cache := t.TempDir()
	downloaded := release.FileURL(filepath.Join(here.run("go", "env", "GOMODCACHE"), "cache", "download"))
	repo.Env = append(isolated(cache), "GOPROXY="+downloaded+","+here.run("go", "env", "GOPROXY"))
	if _, err := repo.Release(t.Context()); err != nil {
		t.Fatal(err)
	}
	if err := repo.Tidy(t.Context()); err != nil {
		t.Fatal(err)
	}
	if changes := clone.run("git", "status", "--porcelain"); changes != "" {
		t.Fatalf("go mod tidy and go work sync change a released tree:\n%s", changes)
	}
	downloads := filepath.Join(cache, "cache", "download")
	if err := os.RemoveAll(filepath.Join(downloads, prefix)); err != nil {
		t.Fatal(err)
	}
	return repo, release.FileURL(downloads)
}

// isolated gives the go command a module cache of its own, and keeps git local.
func isolated(cache string) []string {
	return []string{"GOMODCACHE=" + cache, "GOFLAGS=-modcacherw -trimpath", "GIT_ALLOW_PROTOCOL=file", "CGO_ENABLED=0"}
}

func getCore(sh shell, version string) {
	sh.run("go", "mod", "init", userModule)
	sh.run("go", "get", prefix+"/core/...@"+version)
	sh.allowModules(prefix + "/core")
	sh.run("go", "build", prefix+"/core/...")
}

func getLibraries(sh shell, version string) {
	program, err := os.ReadFile("testdata/main.go")
	if err != nil {
		sh.t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(sh.dir, "main.go"), program, 0o666); err != nil {
		sh.t.Fatal(err)
	}
	sh.run("go", "mod", "init", userModule)
	sh.run("go", "get", prefix+"/x64native@"+version) // as the README has it
	sh.expect("42 [42 6]\n270 [270 6]", "go", "run", ".", sh.guest())

	sh.run("go", "get", prefix+"/x64process@"+version, prefix+"/corpus@"+version)
	allowed := []string{"golang.org/x/arch", "golang.org/x/sys"}
	for _, library := range []string{"core", "corpus", "machineir", "x64target", "x64image", "x64native", "x64process"} {
		allowed = append(allowed, prefix+"/"+library)
	}
	sh.allowModules(allowed...)
}

func generateWithTool(sh shell, version string) {
	const program = `package main

import "fmt"

//go:gen` + `erate go tool residua generate sum

func sum(xs []int) (n int) {
	for _, x := range xs {
		n += x
	}
	return n
}

func main() { fmt.Println(sumJIT([]int{40, 2})) }
`
	if err := os.WriteFile(filepath.Join(sh.dir, "main.go"), []byte(program), 0o666); err != nil {
		sh.t.Fatal(err)
	}
	sh.run("go", "mod", "init", userModule)
	sh.run("go", "get", "-tool", prefix+"/tools/cmd/residua@"+version)
	sh.run("go", "generate")
	sh.run("go", "tool", "residua", "generate", "-check", "sum")
	sh.expect("42", "go", "run", ".")
}

func installCommand(sh shell, version string) {
	sh.env = append(slices.Clip(sh.env), "GOBIN="+sh.dir)
	sh.run("go", "install", prefix+"/tools/cmd/residua@"+version)
	residua := filepath.Join(sh.dir, "residua")
	output := sh.run(residua, "run", "-static", "code=[0,1]", sh.guest(), "Run", "[4,6]", "3")
	if result, _, _ := strings.Cut(output, "\n"); result != "42" {
		sh.t.Errorf("residua run printed %q, want 42", output)
	}
	if output := sh.run(residua, "demo"); !strings.Contains(output, "-1094.8671875") {
		sh.t.Errorf("residua demo printed no -1094.8671875:\n%s", output)
	}
	for line := range strings.Lines(sh.run("go", "version", "-m", residua)) {
		if fields := strings.Fields(line); fields[0] == "dep" && !strings.HasPrefix(fields[1], prefix+"/") &&
			!slices.Contains([]string{"golang.org/x/arch", "golang.org/x/mod", "golang.org/x/sync", "golang.org/x/sys", "golang.org/x/tools"}, fields[1]) {
			sh.t.Errorf("the command links %s", fields[1])
		}
	}
}

// A shell runs commands in one directory and ends the test if one fails.
type shell struct {
	t   *testing.T
	dir string
	env []string
}

func (sh shell) run(name string, args ...string) string {
	sh.t.Helper()
	cmd := exec.CommandContext(sh.t.Context(), name, args...)
	cmd.Dir, cmd.Stderr = sh.dir, sh.t.Output()
	cmd.Env = append(cmd.Environ(), sh.env...)
	output, err := cmd.Output()
	if err != nil {
		sh.t.Fatalf("%v: %v\n%s", cmd, err, output)
	}
	return strings.TrimSpace(string(output))
}

func (sh shell) expect(want, name string, args ...string) {
	sh.t.Helper()
	if got := sh.run(name, args...); got != want {
		sh.t.Errorf("%s %q printed %q, want %q", name, args, got, want)
	}
}

// allowModules checks what the user's module and ours require. Test libraries
// may appear in the graph; gates/imports keeps them out of the code.
func (sh shell) allowModules(allowed ...string) {
	sh.t.Helper()
	allowed = append(allowed, "go", "github.com/google/go-cmp", "pgregory.net/rapid")
	graph := sh.run("go", "mod", "graph")
	if !strings.Contains(graph, userModule+" "+prefix+"/core@") {
		sh.t.Errorf("the module graph lacks core:\n%s", graph)
	}
	for edge := range strings.Lines(graph) {
		from, to, _ := strings.Cut(edge, " ")
		to, _, _ = strings.Cut(to, "@")
		if (from == userModule || strings.HasPrefix(from, prefix)) && !slices.Contains(allowed, to) {
			sh.t.Errorf("%s brings %s into a user's build", from, to)
		}
	}
}

// guest returns the location of the Go file to compile.
func (sh shell) guest() string {
	name, err := filepath.Abs("testdata/vm.go")
	if err != nil {
		sh.t.Fatal(err)
	}
	return name
}
