package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/residua/residua/gates/vms/internal/driver"
	"github.com/residua/residua/gates/vms/internal/workdir"
	"github.com/residua/residua/gates/vms/tally"
)

// A suite says which of a VM's own tests to run.
type suite struct {
	quick, all string   // package patterns, without and with -full
	skipped    []string // tests that fail on the published module too
}

var suites = map[string]suite{
	"tengo":    {quick: ". ./stdlib", all: "./..."},
	"lua":      {quick: ".", all: "./..."},
	"starlark": {quick: "./starlark", all: "./..."},
	"goja":     {quick: ".", all: "./..."},
	"expr":     {quick: ". ./vm ./builtin", all: "./..."},
	"regexp2":  {quick: ".", all: "./..."},
	"bpf":      {quick: "./bpf", all: "./bpf"},
}

// lastTest is added to each package that is tested. Examples run after all tests, and its file's name sorts last.
const lastTest = `package %s_test

import "github.com/residua/residua/gates/vms/tally"

func Example_tally() {
	tally.Print()
	// Output:
}
`

// TestSuites runs each VM's own tests on its JIT, and logs the share of guest instructions that ran natively.
func TestSuites(t *testing.T) {
	eachVM(t, func(t *testing.T, s *subject) {
		programs := suites[s.Name].build(t, s, must(t, s.generated))
		// Only eager sees every instruction, so its total also serves the default thresholds, which do not count the cold loop's.
		var total uint64
		for _, settings := range []string{"eager", "eager,check", "default"} {
			t.Run(settings, func(t *testing.T) {
				var counts tally.Counts
				for _, p := range programs {
					p.Settings = counted(settings)
					counts.Add(runSuite(t, p))
				}
				if settings != "default" || total == 0 {
					total = counts.Native + counts.Other
				}
				t.Logf("%s, %s: %.1f%% of %d guest instructions ran natively; %d compilations, %d failed",
					s.Name, settings, 100*float64(counts.Native)/float64(max(total, 1)), total, counts.Compilations, counts.Failures)
				if native && settings != "default" && counts.Native == 0 {
					t.Error("nothing ran natively")
				}
			})
		}
	})
}

// counted returns the value of RESIDUA that adds counting to the named settings.
func counted(settings string) string { return strings.TrimPrefix(settings+",report", "default,") }

// build returns the test program of each package whose tests reach the VM's loop.
func (u suite) build(t *testing.T, s *subject, c *workdir.Copy) (programs []driver.Process) {
	patterns := u.quick
	if *full {
		patterns = u.all
	}
	goCommand := func(args ...string) string { return must(t, func() (string, error) { return c.Go(args...) }) }
	loop := path.Join(s.Module, s.Package)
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
		goCommand("test", "-c", "-vet=off", "-o", program, tested)
		programs = append(programs, driver.Process{Path: program, Dir: dir, Args: []string{"-test.skip=^(" + strings.Join(u.skipped, "|") + ")$"}})
	}
	if len(programs) == 0 {
		t.Fatalf("no test of %s reaches %s", patterns, loop)
	}
	return programs
}

func runSuite(t *testing.T, p driver.Process) (counts tally.Counts) {
	var log bytes.Buffer
	p.Log = &log
	if out, _, err := p.Run(patience(t), nil); err != nil {
		t.Errorf("in %s: %v%s%s", p.Dir, err, driver.Excerpt(out), driver.Excerpt(log.Bytes()))
	}
	_, line, _ := bytes.Cut(log.Bytes(), []byte("\n"+tally.Prefix))
	if err := json.NewDecoder(bytes.NewReader(line)).Decode(&counts); err != nil && !t.Failed() {
		t.Errorf("%s gave no counts: %v", p.Path, err)
	}
	return counts
}
