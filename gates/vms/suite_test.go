package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/residua/residua/gates/vms/internal/driver"
	"github.com/residua/residua/gates/vms/internal/workdir"
	"github.com/residua/residua/gates/vms/tally"
)

// A suite says which of a VM's own tests to run.
type suite struct {
	quick, all string // package patterns, without and with -full
	skipped    string // a pattern for the tests that never run
	notEager   string // and one for those that run only with the default thresholds
	// measuring is a pattern for those that count the whole process's allocations, or go by the clock.
	// A compilation in the background or a busy machine can fail them, so they need only pass once in several runs.
	measuring string
	env       []string
}

var suites = map[string]suite{
	"tengo": {quick: ". ./stdlib", all: "./...", measuring: "TestCompiled_RunContext"},
	// Its tests end the process if the whole heap, garbage included, passes 40 MB. They need 16, and eager's compilations 12 more.
	"lua": {quick: ".", all: "./...", measuring: "TestContext(Timeout|Cancel)", env: []string{"GOGC=20"}},
	// TestDeps forbids any new import.
	"starlark": {quick: "./starlark", all: "./...", skipped: "TestDeps", measuring: "TestProfile.*|TestUnpackArgNoEscape"},
	"goja":     {quick: ".", all: "./...", measuring: "TestProfiler.*"},
	"expr":     {quick: ". ./vm ./builtin", all: "./...", measuring: "TestMemoryBudget.*|TestExpr_timeout|TestBuiltin_memory_limits|TestVM_ProfileOperations"},
	// Eager settings compile in the very runs over which allocations are counted.
	"regexp2": {quick: ".", all: "./...", notEager: "Test.*Alloc.*", measuring: "Test.*(Alloc|Timeout|Deadline).*"},
	"bpf":     {quick: "./bpf", all: "./bpf"},
}

// lastTest is added to each package that is tested. Examples run after all tests, and its file's name sorts last.
const lastTest = `package %s_test

import "github.com/residua/residua/gates/vms/tally"

func Example_tally() {
	tally.Print()
	// Output:
}
`

// TestSuites runs each VM's own tests on its JIT, and logs the share of guest instructions that ran in specialized code.
// Under eager all the others must run natively too, in the step function compiled for any guest position.
func TestSuites(t *testing.T) {
	eachVM(t, func(t *testing.T, s *subject) {
		programs := suites[s.Name].build(t, s, must(t, s.generated))
		// Only eager sees every instruction, so its total also serves the default thresholds, which do not count the cold loop's.
		var total uint64
		for _, settings := range []string{"eager", "eager,check", "default"} {
			t.Run(settings, func(t *testing.T) {
				var counts tally.Counts
				for _, p := range programs {
					p.Settings, p.Args = counted(settings), []string{suites[s.Name].skipFlag(settings)}
					counts.Add(suites[s.Name].run(t, p))
				}
				if settings != "default" {
					total = counts.Specialized + counts.Stepped
				}
				t.Logf("%s, %s: %d guest instructions ran in specialized code; %d compilations, %d fell back, %d failed",
					s.Name, settings, counts.Specialized, counts.Compilations, counts.Fallbacks, counts.Failures)
				if total > 0 {
					t.Logf("%s, %s: that is %.1f%% of %d", s.Name, settings, 100*float64(counts.Specialized)/float64(total), total)
				} else if native && settings != "default" {
					t.Error("no guest instruction reached the JIT")
				}
			})
		}
	})
}

// counted returns the value of RESIDUA that adds counting to the named settings.
func counted(settings string) string { return strings.TrimPrefix(settings+",report", "default,") }

func (u suite) skipFlag(settings string) string {
	if settings == "default" {
		return "-test.skip=^(" + u.skipped + ")$"
	}
	return "-test.skip=^(" + u.skipped + "|" + u.notEager + ")$"
}

// build returns the test program of each package whose tests reach the VM's loop.
func (u suite) build(t *testing.T, s *subject, c *workdir.Copy) (programs []driver.Process) {
	patterns := u.quick
	if *full {
		patterns = u.all
	}
	goCommand := func(args ...string) string { return must(t, func() (string, error) { return c.Go(args...) }) }
	loop := path.Join(s.Module, s.Package)
	// A test finds its dependencies' versions in go.mod, and the workspace may have chosen later ones.
	required := goCommand("list", "-deps", "-f", "{{with .Module}}{{if and .Version (not .Replace)}}-require={{.Path}}@{{.Version}}{{end}}{{end}}", loop)
	goCommand(append([]string{"mod", "edit", "-fmt"}, strings.Fields(required)...)...)
	// The main package of p's tests is listed as p.test, and a package that is rebuilt for them as "q [p.test]".
	listing := goCommand(append([]string{"list", "-test", "-f", `{{.ImportPath}} {{join .Deps " "}}`}, strings.Fields(patterns)...)...)
	for line := range strings.Lines(listing) {
		words := strings.Fields(line)
		tested, isTest := strings.CutSuffix(words[0], ".test")
		if !isTest || !slices.Contains(words, loop) {
			continue
		}
		name, dir, _ := strings.Cut(goCommand("list", "-f", "{{.Name}} {{.Dir}}", tested), " ")
		if err := os.WriteFile(filepath.Join(dir, "zzz_tally_test.go"), fmt.Appendf(nil, lastTest, name), 0o666); err != nil {
			t.Fatal(err)
		}
		program := filepath.Join(c.Source, "..", "tests", strings.ReplaceAll(tested, "/", "_")+".test")
		goCommand("test", "-c", "-vet=off", "-tags=generated", "-o", program, tested)
		programs = append(programs, driver.Process{Path: program, Dir: dir, Env: u.env})
	}
	if len(programs) == 0 {
		t.Fatalf("no test of %s reaches %s", patterns, loop)
	}
	return programs
}

// wholeLoopInGo matches the report of a stale package, or of a step function that did not compile.
var wholeLoopInGo = regexp.MustCompile(`(?m)^residua: \S+: stays in Go.*`)

func (u suite) run(t *testing.T, p driver.Process) (counts tally.Counts) {
	var log bytes.Buffer
	p.Log = &log
	if out, _, err := p.Run(patience(t), nil); err != nil && !u.passesOnRepeat(t, p, out, err) {
		t.Errorf("in %s: %v: %s failed\n%s%s", p.Dir, err, testsThat("FAIL", out), driver.Excerpt(out), driver.Excerpt(log.Bytes()))
	}
	if refusal := wholeLoopInGo.Find(log.Bytes()); native && refusal != nil {
		t.Errorf("in %s: %s", p.Dir, refusal)
	}
	_, line, _ := bytes.Cut(log.Bytes(), []byte("\n"+tally.Prefix))
	if err := json.NewDecoder(bytes.NewReader(line)).Decode(&counts); err != nil && !t.Failed() {
		t.Errorf("%s gave no counts: %v", p.Path, err)
	}
	return counts
}

// testsThat returns the top-level tests for which a test program has printed an outcome.
func testsThat(outcome string, out []byte) (names []string) {
	for _, match := range regexp.MustCompile(`(?m)^--- `+outcome+`: (\w+)`).FindAllSubmatch(out, -1) {
		names = append(names, string(match[1]))
	}
	return names
}

// repeats is how often a measuring test that has failed is run in one new process. On a busy machine regexp2's count of allocations fails four times in ten.
const repeats = 10

// passesOnRepeat reports whether a test program has failed only measuring tests, without crashing, and each then passes when it is repeated alone.
func (u suite) passesOnRepeat(t *testing.T, p driver.Process, out []byte, err error) bool {
	failed, measuring := testsThat("FAIL", out), regexp.MustCompile("^("+u.measuring+")$")
	exit, exited := errors.AsType[*exec.ExitError](err)
	if !exited || exit.ExitCode() != 1 || len(failed) == 0 {
		return false
	}
	for _, name := range failed {
		if !measuring.MatchString(name) {
			return false
		}
		p.Log, p.Args = io.Discard, []string{"-test.v", "-test.run=^" + name + "$", fmt.Sprint("-test.count=", repeats)}
		out, _, _ := p.Run(patience(t), nil)
		passes := len(testsThat("PASS", out))
		t.Logf("%s failed among the others, and passed %d of %d times alone", name, passes, repeats)
		if passes == 0 {
			return false
		}
	}
	return true
}
