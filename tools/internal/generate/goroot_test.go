//go:build linux && amd64 && !residua_portable

package generate

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"go/build"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/residua/residua/corpus/support/goroot"
)

var (
	sample  = flag.Int("programs", 0, "how many of the programs in GOROOT/test to generate and run; 1000 covers all")
	seed    = flag.Uint64("seed", 1, "picks those programs")
	only    = flag.String("only", "", "a regular expression that the names of those programs must match")
	keepDir = flag.String("dir", "", "a directory to keep their module in, so that a second run compiles only what has changed")
)

// notRun lists the programs that are generated and vetted but not run, with the reasons.
var notRun = map[string]string{
	"heapsampling.go": "it looks in the memory profile for the functions and lines that allocate",
	"linkmain_run.go": "it spends minutes in the go command",
	"linkobj.go":      "it spends minutes in the go command",
	"mallocfin.go":    "it counts finalizers, and compiled code holds a batch of up to 128 new objects while it runs",
	"nosplit.go":      "it spends minutes in the go command",
}

// alone lists the programs that need an executable of their own, with the reasons.
var alone = map[string]string{
	"devirtualization_nil_panics.go": "it looks for the path main on the stack",
	"init1.go":                       "its initializer keeps the collector busy",
	"typeparam/issue49547.go":        "it prints the path main",
	"typeparam/nested.go":            "it prints the path main",
}

// A subject is a program of GOROOT/test as a package of a module.
type subject struct {
	goroot.Program
	dir    string // below the module's
	inMain bool   // main itself has been translated
}

// Each program that tests Go's own compiler by running must do the same with its main as a kernel.
// To be quick, the test generates them all from one listing and links them into one executable.
func TestGoTestPrograms(t *testing.T) {
	m := newModule(t)
	subjects := m.addPrograms(t)
	subjects = m.generateAll(t, subjects)
	t.Run("run", func(t *testing.T) {
		subjects := slices.DeleteFunc(slices.Clone(subjects), func(s *subject) bool { return notRun[s.Name] != "" })
		shared := m.link(t, slices.DeleteFunc(slices.Clone(subjects), func(s *subject) bool { return alone[s.Name] != "" }))
		var inGo []string
		for _, s := range subjects {
			executable := shared
			if alone[s.Name] != "" {
				executable = m.path("alone")
				output(t, m.goCommand(t, "build", "-ldflags=-w", "-o", executable, "./"+s.dir))
			}
			if !s.run(t, executable) {
				inGo = append(inGo, s.Name)
			}
		}
		t.Logf("%d programs ran, %d of them with main in native code. It stays in Go in %v", len(subjects), len(subjects)-len(inGo), inGo)
		if len(subjects) >= 30 && len(inGo) > len(subjects)/2 {
			t.Error("main stays in Go in most programs")
		}
	})
	t.Run("arm64", func(t *testing.T) {
		cmd := m.goCommand(t, append([]string{"list", "-export"}, patterns(subjects)...)...) // It compiles without linking.
		cmd.Env = append(cmd.Env, "GOARCH=arm64")
		output(t, cmd)
	})
	t.Run("vet", func(t *testing.T) { m.vet(t, subjects) })
}

// A module is the directory of one that is in a workspace with the libraries.
type module string

func newModule(t *testing.T) module {
	if *sample == 0 {
		t.Skip("it needs -programs")
	}
	m := module(*keepDir)
	if m == "" {
		m = module(t.TempDir())
	}
	work := "go 1.26.0\nuse .\n"
	for _, name := range []string{"core", "machineir", "x64target", "x64image", "x64native"} {
		path, err := filepath.Abs("../../../" + name)
		if err != nil {
			t.Fatal(err)
		}
		work += fmt.Sprintf("use %q\n", path)
	}
	m.write(t, "go.work", work)
	m.write(t, "go.mod", "module test\ngo 1.26.0\n")
	t.Setenv("GOWORK", m.path("go.work"))
	t.Setenv("CGO_ENABLED", "0")
	return m
}

func (m module) path(names ...string) string {
	return filepath.Join(string(m), filepath.Join(names...))
}

func (m module) write(t *testing.T, name, text string) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(m.path(name)), 0o777), os.WriteFile(m.path(name), []byte(text), 0o666)); err != nil {
		t.Fatal(err)
	}
}

func (m module) goCommand(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir = string(m)
	cmd.Env = cmd.Environ()
	return cmd
}

func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var log strings.Builder
	cmd.Stderr = &log
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go %s: %v\n%s", cmd.Args[1], err, &log)
	}
	return string(out)
}

func patterns(subjects []*subject) (dirs []string) {
	for _, s := range subjects {
		dirs = append(dirs, "./"+s.dir)
	}
	return dirs
}

// addPrograms writes a package for each program that is meant for this platform, and one that imports them all.
func (m module) addPrograms(t *testing.T) (subjects []*subject) {
	root := strings.TrimSpace(output(t, m.goCommand(t, "env", "GOROOT")))
	programs, err := goroot.Programs(root, ".", "ken", "typeparam", "abi")
	if err != nil {
		t.Fatal(err)
	}
	if len(programs) == 0 {
		t.Skip("this installation of Go has no test directory")
	}
	wanted := regexp.MustCompile(*only)
	imports := ""
	for _, p := range goroot.Sample(programs, *sample, *seed) {
		target := build.Default
		target.CgoEnabled = false
		target.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(string(p.Source))), nil }
		if built, _ := target.MatchFile("", "main.go"); !built || !wanted.MatchString(p.Name) { // A file with a fault is not built.
			continue
		}
		s := &subject{Program: p, dir: "go_" + strings.ReplaceAll(strings.TrimSuffix(p.Name, ".go"), "/", "_")}
		m.writeOriginal(t, s)
		start := "package main\nfunc ResiduaMain() { mainJIT() }\n"
		if alone[s.Name] != "" { // Its file comes last, and so does this initializer.
			start = fmt.Sprintf("package main\nimport \"os\"\nfunc init() { print(%q); mainJIT(); os.Exit(0) }\n", mainBegins)
		}
		m.write(t, s.dir+"/start.go", start)
		subjects, imports = append(subjects, s), imports+fmt.Sprintf("import _ \"test/%s\"\n", s.dir)
	}
	m.write(t, "all/all.go", "package all\n"+imports)
	return subjects
}

func (m module) writeOriginal(t *testing.T, s *subject) {
	if err := os.RemoveAll(m.path(s.dir)); err != nil {
		t.Fatal(err)
	}
	m.write(t, s.dir+"/main.go", string(s.Source))
}

// generateAll returns the subjects whose files it has written.
func (m module) generateAll(t *testing.T, subjects []*subject) (done []*subject) {
	p, err := list(t.Context(), m.path("all"), nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range subjects {
		p.root = p.listed["test/"+s.dir]
		out, err := p.generate(t.Context(), Request{Dir: m.path(s.dir), Entries: []string{"main"}})
		if err != nil {
			t.Errorf("%s: %v", s.Name, err)
			continue
		}
		for path, text := range out.Files {
			m.write(t, filepath.Join(s.dir, filepath.Base(path)), string(text))
		}
		s.inMain = !slices.ContainsFunc(slices.Concat(out.Called, out.InGo), func(n Note) bool {
			if n.Func == "main" || n.Func == "main.main" {
				t.Logf("%s: main stays in Go: %s", s.Name, n.Reason)
				return true
			}
			return false
		})
		done = append(done, s)
	}
	return done
}

// link returns an executable that runs the subject which its environment names. The packages must keep the name main,
// which their types print. The go command imports no such package, so the last two steps go without it.
func (m module) link(t *testing.T, subjects []*subject) string {
	list := []string{"list", "-e", "-export", "-deps", "-f", "{{if .Export}}packagefile {{.ImportPath}}={{.Export}}{{end}}{{with .Error}}# {{printf \"%q\" .Err}}{{end}}"}
	for _, s := range subjects {
		list = append(list, fmt.Sprintf("-gcflags=test/%s=-p=test/%[1]s -dwarf=false", s.dir))
	}
	archives := output(t, m.goCommand(t, append(list, patterns(subjects)...)...))
	imports, cases := "", ""
	for _, s := range subjects {
		if !strings.Contains(archives, " test/"+s.dir+"=") {
			t.Errorf("%s does not build: %s", s.Name, regexp.MustCompile(`# test/`+s.dir+`\\n.*`).FindString(archives))
			continue
		}
		imports += fmt.Sprintf("import %s \"test/%[1]s\"\n", s.dir)
		cases += fmt.Sprintf("case %q: %s.ResiduaMain()\n", s.Name, s.dir)
	}
	m.write(t, "importcfg", archives)
	m.write(t, "_driver.go", fmt.Sprintf("package main\nimport \"os\"\n%sfunc main() {\nprint(%q)\nswitch os.Getenv(\"PROGRAM\") {\n%sdefault: os.Exit(1)\n}\n}\n", imports, mainBegins, cases))
	output(t, m.goCommand(t, "tool", "compile", "-p=main", "-l", "-importcfg=importcfg", "-o=driver.a", "_driver.go"))
	output(t, m.goCommand(t, "tool", "link", "-s", "-w", "-importcfg=importcfg", "-o=driver", "driver.a"))
	return m.path("driver")
}

// mainBegins is printed after whatever the initializers of all the programs print.
const mainBegins = "main begins\n"

// run checks the output and the exit status, and reports whether main ran as native code.
func (s *subject) run(t *testing.T, executable string) (native bool) {
	execute := func(setting string) (string, error) {
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
		defer cancel()
		cmd := exec.CommandContext(ctx, executable)
		cmd.Env = append(cmd.Environ(), "PROGRAM="+s.Name, "RESIDUA="+setting, "GOWORK=off")
		cmd.Dir = s.Dir
		out, err := cmd.CombinedOutput()
		_, text, _ := strings.Cut(string(out), mainBegins)
		return text, err
	}
	text, err := execute("report")
	got, compiled := strings.CutPrefix(text, "residua: main: compiled\n")
	if s.inMain && !compiled {
		t.Errorf("%s has been translated, but is not compiled: %.300s", s.Name, text)
		return false
	}
	if why, fellBack := strings.CutPrefix(got, "residua: main: keeps its checks"); fellBack {
		why, got, _ = strings.Cut(why, "\n")
		t.Logf("%s keeps its checks%s", s.Name, why)
	}
	if err != nil || got != string(s.Output) {
		original, originalErr := execute("off")
		t.Errorf("%s ends with %v and prints\n%.1500s\nThe original ends with %v and prints\n%.300s", s.Name, err, got, originalErr, original)
	}
	return s.inMain
}

// vet requires go vet to find nothing in a package unless it finds something in the original, which it then restores.
func (m module) vet(t *testing.T, subjects []*subject) {
	faulty := func(subjects []*subject) (found []*subject, log string) {
		if len(subjects) == 0 {
			return nil, ""
		}
		out, err := m.goCommand(t, append([]string{"vet"}, patterns(subjects)...)...).CombinedOutput()
		found = slices.DeleteFunc(slices.Clone(subjects), func(s *subject) bool { return !strings.Contains(string(out), s.dir+"/") })
		if err != nil && len(found) == 0 {
			t.Fatalf("go vet: %v\n%s", err, out)
		}
		return found, string(out)
	}
	generated, log := faulty(subjects)
	for _, s := range generated {
		m.writeOriginal(t, s)
	}
	originals, _ := faulty(generated)
	for _, s := range generated {
		if !slices.Contains(originals, s) {
			t.Errorf("go vet passes %s, but not its generated files: %q", s.Name, regexp.MustCompile(s.dir+"/.*").FindAllString(log, 3))
		}
	}
	t.Logf("go vet passes %d of %d programs, and finds faults in the originals of %d", len(subjects)-len(generated), len(subjects), len(originals))
}
