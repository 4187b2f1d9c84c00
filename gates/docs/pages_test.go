package docs

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const root = "../.."

type page struct{ name, text string }

func read(t *testing.T, name string) string {
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func pages(t *testing.T) (all []page) {
	top, _ := filepath.Glob(root + "/*.md") // The patterns are valid.
	manual, _ := filepath.Glob(root + "/docs/*.md")
	for _, name := range append(top, manual...) {
		all = append(all, page{name, read(t, name)})
	}
	if len(manual) == 0 {
		t.Fatal("there are no pages")
	}
	return all
}

var fenced = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

func (p page) snippets(language string) (texts []string) {
	for _, m := range fenced.FindAllStringSubmatch(p.text, -1) {
		if m[1] == language {
			texts = append(texts, m[2])
		}
	}
	return texts
}

// prose returns the page without its code.
func (p page) prose() string {
	return regexp.MustCompile("`[^`]*`").ReplaceAllString(fenced.ReplaceAllString(p.text, ""), "code")
}

func anchors(text string) (names []string) {
	for _, m := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(text, -1) {
		words := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(m[1]), "")
		names = append(names, strings.ReplaceAll(words, " ", "-"))
	}
	return names
}

func TestLinks(t *testing.T) {
	readme := read(t, root+"/README.md")
	for _, p := range pages(t) {
		if name := filepath.Base(p.name); name != "README.md" && !strings.Contains(readme, name+")") {
			t.Errorf("the README does not link to %s", name)
		}
		for _, m := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`).FindAllStringSubmatch(p.prose(), -1) {
			target := p.name
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(p.name), m[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", p.name, err)
			} else if m[2] != "" && !slices.Contains(anchors(read(t, target)), m[2]) {
				t.Errorf("%s: %s has no heading %s", p.name, target, m[2])
			}
		}
	}
}

// sources returns the names of the repository's Go files.
func sources(t *testing.T) (names []string) {
	err := filepath.WalkDir(root, func(name string, d fs.DirEntry, err error) error {
		if err == nil && d.Name() == "testdata" {
			return fs.SkipDir
		}
		if strings.HasSuffix(name, ".go") {
			names = append(names, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return names
}

func TestNamedTestsAndPathsExist(t *testing.T) {
	var tests strings.Builder
	for _, name := range sources(t) {
		if strings.HasSuffix(name, "_test.go") {
			tests.WriteString(read(t, name))
		}
	}
	for _, p := range pages(t) {
		for _, m := range regexp.MustCompile("`((?:Test|Fuzz|Benchmark)[A-Z]\\w+)`").FindAllStringSubmatch(p.text, -1) {
			if !strings.Contains(tests.String(), "func "+m[1]+"(") {
				t.Errorf("%s: there is no %s", p.name, m[1])
			}
		}
		for _, m := range regexp.MustCompile("`((?:core|corpus|gates|machineir|tools|x64\\w+)/[a-z0-9_/]+(?:\\.go)?)`").FindAllStringSubmatch(p.text, -1) {
			if _, err := os.Stat(filepath.Join(root, m[1])); err != nil {
				t.Errorf("%s: %v", p.name, err)
			}
		}
	}
}
