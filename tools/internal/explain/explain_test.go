//go:build amd64 || arm64

package explain_test

import (
	"fmt"
	"log"
	"regexp"
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/corpus/brainfuck"
	"github.com/residua/residua/corpus/support/kernels"
	"github.com/residua/residua/tools/internal/explain"
	"github.com/residua/residua/tools/internal/subject"
	"github.com/residua/residua/x64native/jit"
	"github.com/residua/residua/x64native/pipeline"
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

func stageText(c *explain.Compilation, name string) string {
	stage, _ := explain.StageNamed(name)
	return c.Text(stage)
}

// wantText checks that a regular expression matches the whole of a stage.
func wantText(t *testing.T, c *explain.Compilation, stage, pattern string) {
	t.Helper()
	if got := stageText(c, stage); !regexp.MustCompile(`^(?:` + pattern + `)$`).MatchString(got) {
		t.Errorf("stage %s is\n%swhich does not match\n%s", stage, got, pattern)
	}
}

const triangle = `package p
func Triangle(a []int) {
	for i := range a {
		for j := i + 1; j < len(a); j++ {
			a[j] += 3
		}
	}
}`

// echo returns the Brainfuck interpreter with a guest that has two loops.
func echo(t *testing.T) *explain.Compilation {
	guest, err := brainfuck.Compile(",[+.,]>,[.,]")
	if err != nil {
		t.Fatal(err)
	}
	return compile("interp.go", brainfuck.Source, "Run",
		subject.Static{Name: "code", Value: fmt.Sprintf("%q", guest.Code)},
		subject.Static{Name: "jumps", Value: strings.ReplaceAll(fmt.Sprint(guest.Jumps), " ", ",")})
}

func TestEachLoopHasItsOwnVerdict(t *testing.T) {
	wantText(t, compile("p.go", triangle, "Triangle"), "loops", `p.go:3:\d+: not vectorized: .*\np.go:4:\d+: vectorized: [^:\n]*\n`)
	wantText(t, echo(t), "loops", `interp.go:.* \(for pc=[1-5]\)\ninterp.go:.* \(for pc=([89]|1[01])\)\n`)

	nbody, _ := kernels.Lookup("nbody")
	c := compile(nbody.File, string(nbody.Source), nbody.Entry)
	if got, want := strings.Count(stageText(c, "loops"), "\n"), strings.Count(string(nbody.Source), "\tfor "); got != want {
		t.Errorf("NBody has %d loops, and these verdicts:\n%s", want, stageText(c, "loops"))
	}

	// A program without positions is what the builder makes if it is never told where it is.
	s := compile("p.go", triangle, "Triangle").Subject
	for _, f := range s.Program.Funcs {
		for b := range f.Blocks {
			f.Blocks[b].End.Pos = 0
		}
	}
	c, err := explain.Compile(s, x64target.AVX2)
	if err != nil {
		t.Fatal(err)
	}
	wantText(t, c, "loops", `in Triangle: not vectorized: .*\nin Triangle: vectorized: .*\n`)
}

func TestPassesLeadToTheOptimizedProgram(t *testing.T) {
	c := compile("p.go", triangle, "Triangle")
	text := stageText(c, "passes")
	if !strings.Contains(text, "// after vectorize\n") || !strings.HasSuffix(text, c.Stages.Optimized.String()) {
		t.Errorf("got\n%s", text)
	}
}

func TestChecksSayWhereTheyRemain(t *testing.T) {
	const source = `package p
func Copy(to, from []int) {
	for i := range to {
		to[i] = from[i] + 1
	}
}
func at(xs []int, i int) int { return xs[i] }
func Both(xs []int, i, j int) int {
	return at(xs, i) +
		at(xs, j)
}
func None(xs []int) (n int) {
	for _, x := range xs {
		n += x
	}
	return n
}`
	wantText(t, compile("p.go", source, "Copy"), "checks", `p.go:4:\d+: a bounds check remains, at loop depth 1, only in the remainder or fallback loop\n`)
	wantText(t, compile("p.go", source, "Both"), "checks", `p.go:7:.* \(inlined at p.go:9:\d+\)\np.go:7:.* \(inlined at p.go:10:\d+\)\n`)
	wantText(t, compile("p.go", source, "None"), "checks", `No bounds check remains.\n`)
}

func TestGuestPositionsLeadToTheirCode(t *testing.T) {
	c := echo(t)
	wantText(t, c, "guest", `static code = .+\nstatic jumps = \[0,5,.*\n(pc=\d: .*\n)+(pc=1\d: .*\n)+`)
	m := regexp.MustCompile(`pc=3: instructions: (\d+), at ([0-9a-f]+)`).FindStringSubmatch(stageText(c, "guest"))
	if m == nil {
		t.Fatalf("the guest's first output has no code:\n%s", stageText(c, "guest"))
	}
	labelled := regexp.MustCompile(`(?m)^.* pc=3$`).FindAllString(stageText(c, "code"), -1)
	if fmt.Sprint(len(labelled)) != m[1] || strings.Fields(labelled[0])[0] != m[2] || !strings.Contains(strings.Join(labelled, ""), "mov byte ptr") {
		t.Errorf("%s, but the listing has\n%s", m[0], strings.Join(labelled, "\n"))
	}
}

func TestLabelsLeaveTheCodeAlone(t *testing.T) {
	for _, c := range []*explain.Compilation{echo(t), compile("p.go", triangle, "Triangle")} {
		var plain jit.Stages
		if _, err := c.Subject.Translate(jit.Interpret(), jit.Trace(&plain)); err != nil {
			t.Fatal(err)
		}
		checked, err := core.Check(plain.Core)
		if err != nil {
			t.Fatal(err)
		}
		_, verified, err := pipeline.Compile(checked, []int{plain.Core.Func(c.Subject.Entry)}, pipeline.Options{Target: x64target.AVX2})
		if err != nil || verified.CodeHash() != c.Stages.Verified.CodeHash() {
			t.Errorf("%s is explained with other code than it runs (%v)", c.Subject.Entry, err)
		}
	}
}

func pageText(t *testing.T, c *explain.Compilation) string {
	var page strings.Builder
	if err := c.HTML(&page); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func TestLinksFollowLineDirectives(t *testing.T) {
	source := strings.Replace(triangle, "\t\t\ta[j]", "//line grammar.y:700\n\t\t\ta[j]", 1)
	page := pageText(t, compile("dir/p.go", source, "Triangle"))
	if !regexp.MustCompile(`data-lines="0:6"[^>]*><span>[^<]*vpaddq`).MatchString(page) {
		t.Error("the addition is not linked to line 6")
	}
}

func TestGraphNamesLinesAndEdges(t *testing.T) {
	page := pageText(t, compile("p.go", triangle, "Triangle"))
	for _, want := range []string{`>line 5</text>`, `class="legend"`, `class=" otherwise"`, `class="back `} {
		if !strings.Contains(page, want) {
			t.Errorf("the graph has no %s", want)
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	source := fmt.Sprintf("core 1\nfunc %[1]q%%1(x i64, y i64) -> i64 {\n%[1]q%%2 = mul x, y\nreturn %[1]q%%2\n}", attack)
	for _, c := range []*explain.Compilation{compile(attack+".go", goSource, "Scale"), compile("p.core", source, attack, subject.Static{Name: "y", Value: "11"})} {
		page := pageText(t, c)
		if strings.Contains(page, "<img") || strings.Count(page, "<script") != 1 || !strings.Contains(page, "&lt;/script&gt;") {
			t.Errorf("the user's text became markup:\n%s", page)
		}
	}
}
