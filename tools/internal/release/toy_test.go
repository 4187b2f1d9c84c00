package release

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const toyPrefix = "github.com/example/toy"

// A toy is a repository in which cmd imports mid and side, mid imports base,
// and the nested module cmd/bench imports mid. Like tools, cmd has no replace
// lines, and gate supplies them. No command reaches the network.
type toy struct {
	*Repo
	t *testing.T
}

func newToy(t *testing.T) toy {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip(err)
	}
	t.Parallel()
	root := filepath.Join(t.TempDir(), "toy repo")
	files := map[string]string{
		"go.work":            "go 1.26.0\n\nuse (\n\t./base\n\t./cmd\n\t./gate\n\t./mid\n\t./side\n)\n",
		"base/go.mod":        toyModFile("base", "../"),
		"base/base.go":       "package base\nconst N = 1\n",
		"side/go.mod":        toyModFile("side", "../"),
		"side/side.go":       "package side\nconst N = 20\n",
		"mid/go.mod":         toyModFile("mid", "../", "base"),
		"mid/mid.go":         "package mid\nimport \"$P/base\"\nconst N = base.N + 300\n",
		"cmd/go.mod":         toyModFile("cmd", "", "base", "mid", "side"),
		"cmd/main.go":        "package main\nimport (\"$P/mid\"; \"$P/side\")\nfunc main() { println(mid.N + side.N) }\n",
		"gate/go.mod":        toyModFile("gate", "../", "base", "mid", "side"),
		"gate/gate.go":       "package gate\nimport (_ \"$P/mid\"; _ \"$P/side\")\n",
		"cmd/bench/go.mod":   toyModFile("cmd/bench", "../../", "mid") + "replace $P/base => ../../base\n", // untidy
		"cmd/bench/bench.go": "package bench\nimport _ \"$P/mid\"\n",
	}
	for name, text := range files {
		writeFile(t, filepath.Join(root, name), text)
	}
	if output, err := exec.Command("git", "init", "--initial-branch=main", root).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	r, err := Open(t.Context(), root)
	if err != nil {
		t.Fatal(err)
	}
	r.Env = append(freshCache(t), "GOPROXY=off", "GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_GLOBAL="+os.DevNull,
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
	y := toy{r, t}
	y.commitAt(time.Now())
	return y
}

// toyModFile requires the siblings and, given the way up to the root, replaces them.
func toyModFile(name, up string, siblings ...string) string {
	text := "module $P/" + name + "\n\ngo 1.26.0\n"
	for _, sibling := range siblings {
		text += "require $P/" + sibling + " v0.0.0-00010101000000-000000000000\n"
		if up != "" {
			text += "replace $P/" + sibling + " => " + up + sibling + "\n"
		}
	}
	return text
}

func freshCache(t *testing.T) []string {
	return []string{"GOMODCACHE=" + t.TempDir(), "GOFLAGS=-modcacherw"}
}

func writeFile(t *testing.T, name, text string) {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(strings.ReplaceAll(text, "$P", toyPrefix)), 0o666); err != nil {
		t.Fatal(err)
	}
}

func (y toy) check(err error) {
	y.t.Helper()
	if err != nil {
		y.t.Fatal(err)
	}
}

func (y toy) do(env []string, name string, args ...string) {
	y.t.Helper()
	_, err := y.run(y.t.Context(), ".", env, name, args...)
	y.check(err)
}

func (y toy) commitAt(when time.Time) {
	y.do(nil, "git", "add", ".")
	y.do([]string{fmt.Sprintf("GIT_COMMITTER_DATE=@%d +0000", when.Unix())}, "git", "commit", "--message=Edit")
}

// edit commits a new text for one file, a minute after the last commit.
func (y toy) edit(name, text string) {
	_, last, err := y.head(y.t.Context())
	y.check(err)
	writeFile(y.t, y.ws.Abs(name), text)
	y.commitAt(last.Add(time.Minute))
}

func (y toy) release(wantSubjects []string, names ...string) {
	y.t.Helper()
	subjects, err := y.Release(y.t.Context(), names...)
	y.check(err)
	y.check(y.requireClean(y.t.Context()))
	if !slices.Equal(subjects, wantSubjects) {
		y.t.Errorf("commits %q, want %q", subjects, wantSubjects)
	}
}

func (y toy) wantStale(want ...string) {
	y.t.Helper()
	stale, err := y.Stale(y.t.Context())
	y.check(err)
	var got []string
	for _, pin := range stale {
		got = append(got, pin.Module+">"+pin.Sibling)
	}
	if !slices.Equal(got, want) {
		y.t.Errorf("stale pins %q, want %q", got, want)
	}
}

// wantInstalled installs the command as an outsider would, and runs it.
func (y toy) wantInstalled(want, version string, env ...string) {
	y.t.Helper()
	bin := y.t.TempDir()
	y.do(slices.Concat(env, freshCache(y.t), []string{"GOBIN=" + bin, "GOWORK=off"}), "go", "install", toyPrefix+"/cmd@"+version)
	output, err := exec.Command(filepath.Join(bin, "cmd")).CombinedOutput()
	if err != nil || strings.TrimSpace(string(output)) != want {
		y.t.Errorf("the installed command gives %q, %v; want %s", output, err, want)
	}
}

func (y toy) proxyEnv() []string {
	dir := y.t.TempDir()
	_, err := y.WriteProxy(y.t.Context(), dir)
	y.check(err)
	return []string{"GOPROXY=" + FileURL(dir), "GONOSUMDB=" + toyPrefix, "GOPRIVATE=", "GONOPROXY=none"}
}
