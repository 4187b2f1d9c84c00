//go:build amd64 || arm64

package explain_test

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/residua/residua/tools/internal/explain"
	"github.com/residua/residua/tools/internal/subject"
	"github.com/residua/residua/x64target"
)

func compile(name, source, entry string, static ...subject.Static) *explain.Compilation {
	s, err := subject.Load(subject.Spec{Files: []subject.File{{Name: name, Text: source}}, Entry: entry, Static: static})
	if err != nil {
		log.Fatal(err)
	}
	c, err := explain.Compile(s, x64target.AVX2)
	if err != nil {
		log.Fatal(err)
	}
	return c
}

func ExampleCompilation_Text() {
	c := compile("first.go", "package p\nfunc First(xs []int) int { return xs[0] }", "First")
	stage, _ := explain.StageNamed("checks")
	fmt.Print(c.Text(stage))
	// Output: first.go:2:37: a bounds check remains, at loop depth 0
}

const attack = `</script></div><img src=x onerror="document.title='taken'"><script>document.title='taken'</script>`

const goSource = "package p\n// " + attack + `
func Scale(xs []float32, by float32) {
	for i := range xs {
		xs[i] *= by
	}
	if by < 0 {
		panic(` + "`" + attack + "`" + `)
	}
}
`

func TestEveryByteIsShownWithItsOwner(t *testing.T) {
	c := compile("p.go", goSource, "Scale")
	stage, _ := explain.StageNamed("code")
	var shown strings.Builder
	for _, m := range regexp.MustCompile(`(?m)^ *[0-9a-f]+  ([0-9a-f]+) .*; \w`).FindAllStringSubmatch(c.Text(stage), -1) {
		shown.WriteString(m[1])
	}
	if want := fmt.Sprintf("%x", c.Stages.Verified.Code()); shown.String() != want || strings.Contains(c.Text(stage), "unknown") {
		t.Errorf("the listing does not hold the image:\n%s", c.Text(stage))
	}
}

// browse returns the document after its scripts have run, with the given choices made.
func browse(t *testing.T, c *explain.Compilation, choices string) string {
	browser, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not installed")
	}
	var page bytes.Buffer
	dir := t.TempDir()
	name := filepath.Join(dir, "page.html")
	if err := c.HTML(&page); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, page.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	args := []string{"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + filepath.Join(dir, "profile"), "--dump-dom"}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	dom, err := exec.CommandContext(ctx, browser, append(args, "file://"+name+"#"+choices)...).Output()
	if err != nil {
		t.Fatal(err)
	}
	if strings.Contains(string(dom), "<title>taken") || strings.Contains(string(dom), "<img") || strings.Count(string(dom), "<script") != 1 {
		t.Errorf("the user's text became markup:\n%s", dom)
	}
	return string(dom)
}

func TestChoosingALineLightsUpItsInstructions(t *testing.T) {
	dom := browse(t, compile(attack+".go", goSource, "Scale"), "flow,5")
	for _, pattern := range []string{
		`Line 5 became [1-9]\d* instructions`,
		`class="row lit"[^>]*><span>[^<]*vmulps`,
		`class="row lit"[^>]*><span>[^<]*= mul `,
		`<g class="loop lit"`,
		`id="flow">`,
		`vectorized`,
	} {
		if !regexp.MustCompile(pattern).MatchString(dom) {
			t.Errorf("the page has no %s", pattern)
		}
	}
	if regexp.MustCompile(`class="row lit"[^>]*><span>[^<]* ret *<`).MatchString(dom) {
		t.Error("the return is lit too")
	}
}

func TestHostileNamesStayText(t *testing.T) {
	source := fmt.Sprintf("core 1\nfunc %[1]q%%1(x i64, y i64) -> i64 {\n%[1]q%%2 = mul x, y\nreturn %[1]q%%2\n}", attack)
	dom := browse(t, compile("p.core", source, attack, subject.Static{Name: "y", Value: "11"}), "report,3")
	if !strings.Contains(dom, "<h1>&lt;/script&gt;") {
		t.Errorf("the name is not shown:\n%s", dom)
	}
}
