//go:build amd64 || arm64

package explain_test

import (
	"context"
	"flag"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/residua/residua/corpus/support/kernels"
	"github.com/residua/residua/tools/internal/explain"
	"github.com/residua/residua/tools/internal/subject"
	"github.com/residua/residua/x64target"
)

var useBrowser = flag.Bool("browser", false, "use the page in Chromium")

// browse opens a page at the size of a laptop's screen, and runs in it a function of testdata/steps.js.
func browse(t *testing.T, page, steps string) {
	browser, err := exec.LookPath("chromium")
	if err != nil || !*useBrowser {
		t.Skip("it needs chromium and -browser")
	}
	script, err := os.ReadFile("testdata/steps.js")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	name := filepath.Join(dir, "page.html")
	if err := os.WriteFile(name, []byte(page+"<script>"+string(script)+"run("+steps+")</script>"), 0o600); err != nil {
		t.Fatal(err)
	}
	args := []string{"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + filepath.Join(dir, "profile"),
		"--window-size=1366,768", "--virtual-time-budget=5000", "--dump-dom"}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	dom, err := exec.CommandContext(ctx, browser, append(args, "file://"+name)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	if m := regexp.MustCompile(`<pre id="outcome">([^<]*)`).FindSubmatch(dom); m == nil {
		t.Error("the steps did not finish")
	} else if len(m[1]) > 0 {
		t.Errorf("it is not so that\n%s", html.UnescapeString(string(m[1])))
	}
}

func TestPageOfAKernel(t *testing.T) {
	nbody, _ := kernels.Lookup("nbody")
	s, err := subject.Load(subject.Spec{Entry: "Scale", Files: []subject.File{
		{Name: "dir/a.go", Text: string(nbody.Source)},
		{Name: "dir/b.go", Text: "package kernels" + strings.Repeat("\n", 100) + strings.TrimPrefix(goSource, "package p") + strings.Repeat("\n", 100)},
	}})
	if err != nil {
		t.Fatal(err)
	}
	c, err := explain.Compile(s, x64target.AVX512)
	if err != nil {
		t.Fatal(err)
	}
	browse(t, pageText(t, c), "kernel")
}

func TestPageOfAGuest(t *testing.T) { browse(t, pageText(t, echo(t)), "guest") }
