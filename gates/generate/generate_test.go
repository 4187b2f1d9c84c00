//go:build linux && amd64 && !residua_portable

// Package generate, for contributors, holds that the entries which residua generate writes behave as their
// originals do.
package generate

import (
	"bytes"
	"flag"
	"fmt"
	"go/format"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var full = flag.Bool("full", false, "also try other builds, stale files and faulty source")

var entries = []string{"Machine.Run", "Exits", "Recovers", "Shares", "Foreign", "Dot", "Defers", "Local", "Largest", "Counts"}

var corners = []string{
	"Hides", "Direct", "Constants", "Fault", "Closes", "Rereads", "Backtracks", "Frames", "Instances",
	"Tail", "Calls", "Namesakes", "Shrinks", "Locked.Sum", "EmptyKey",
}

// A module is a copy of testdata/module, in a workspace with the libraries.
type module struct {
	*testing.T
	dir, residua string
}

func newModule(t *testing.T) module {
	m := module{t, t.TempDir(), filepath.Join(t.TempDir(), "residua")}
	m.must(os.CopyFS(m.dir, os.DirFS("testdata/module")))
	work := "go 1.26.0\nuse .\n"
	for _, name := range []string{"core", "machineir", "x64target", "x64image", "x64native"} {
		path, err := filepath.Abs("../../" + name)
		m.must(err)
		work += fmt.Sprintf("use %q\n", path)
	}
	m.write("go.work", work)
	m.write("go.mod", "module example.com/m\ngo 1.26.0\n")
	if out, err := exec.Command("go", "build", "-o", m.residua, "github.com/residua/residua/tools/cmd/residua").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return m
}

func (m module) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m module) read(name string) string {
	text, err := os.ReadFile(filepath.Join(m.dir, name))
	m.must(err)
	return string(text)
}

func (m module) write(name, text string) {
	m.must(os.WriteFile(filepath.Join(m.dir, name), []byte(text), 0o666))
}

// try runs a command in a directory of the module, with a setting of the environment.
func (m module) try(dir, setting string, command ...string) (stdout, stderr string, err error) {
	var out, log bytes.Buffer
	cmd := exec.CommandContext(m.Context(), command[0], command[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = filepath.Join(m.dir, dir), &out, &log
	cmd.Env = append(cmd.Environ(), "GOWORK="+filepath.Join(m.dir, "go.work"), "GOFLAGS=", "RESIDUA=", setting)
	err = cmd.Run()
	return out.String(), log.String(), err
}

func (m module) run(dir, setting string, command ...string) (stdout, stderr string) {
	m.Helper()
	stdout, stderr, err := m.try(dir, setting, command...)
	if err != nil {
		m.Fatalf("%s %q: %v\n%s%s", setting, command, err, stdout, stderr)
	}
	return stdout, stderr
}

func (m module) generate(flags ...string) (log string, err error) {
	_, log, err = m.try("vm", "", append(append([]string{m.residua, "generate"}, flags...), entries...)...)
	return log, err
}

func (m module) expect(text string, parts ...string) {
	m.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			m.Errorf("there is no %q in\n%s", part, text)
		}
	}
}

func TestGeneratedEntries(t *testing.T) {
	m := newModule(t)
	log, err := m.generate()
	if err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	m.expect(log, "Defers stays in Go: the loop defers a call", "vm.go:175:1: Local stays in Go", "Largest stays in Go: it is generic")
	if strings.Count(log, "stays in Go") != 3 {
		t.Errorf("more than three entries stay in Go:\n%s", log)
	}
	text := m.read("vm/residua_generated.go")
	if formatted, err := format.Source([]byte(text)); err != nil || string(formatted) != text || strings.Contains(text, m.dir) {
		t.Errorf("the file is not formatted, or holds its own path: %v", err)
	}
	if log, err := m.generate("-check"); err != nil {
		t.Errorf("a second run gives other files: %s", log)
	}

	m.run("corners", "", append([]string{m.residua, "generate"}, corners...)...)

	// The program compares each entry with its copy.
	m.run("", "", "go", "build", "-o", "m")
	want, log := m.run("", "", "./m")
	m.expect(log, "allocations: 0\n")
	for _, setting := range []string{"off", "eager,report", "eager,check", "eager,fail"} {
		got, log := m.run("", "RESIDUA="+setting, "./m")
		if got != want {
			t.Errorf("with %s, got\n%s\nwant\n%s", setting, got, want)
		}
		if setting == "eager,report" {
			m.expect(log, "Machine.Run: compiled", "Exits: compiled", "Recovers: compiled", "Shares: compiled", "Foreign: compiled", "Dot: compiled",
				"Hides: compiled", "Direct: compiled", "Constants: compiled", "Fault: compiled", "Backtracks: compiled pc", "Frames: compiled pc")
			if !regexp.MustCompile(`Instances: pc .* has run`).MatchString(log) || regexp.MustCompile(`Instances: .*calls to Go`).MatchString(log) {
				t.Errorf("the instances of generic functions were not followed:\n%s", log)
			}
		}
	}

	out, _ := m.run("", "", m.residua, "check", "vm", "Foreign")
	m.expect(out, "compiled: ", "called: a statement: vm.go:127", "called: fmt.Errorf", "stays in Go: Defers: vm.go:169")

	if *full {
		m.testOtherBuilds()
		m.testStaleFiles(want)
		m.testFaults()
	}
}

func (m module) testOtherBuilds() {
	m.run("", "", "go", "vet", "./vm", "./corners")
	m.run("", "CGO_ENABLED=1", "go", "run", "-race", ".")
	// Other build tags select the file that only calls the originals.
	_, log := m.run("", "RESIDUA=eager,report", "go", "run", "-tags=other", ".")
	if log != "" {
		m.Errorf("with another tag, got %s", log)
	}
	// A file that imports C is built only with cgo, and so is what was generated with it.
	m.write("corners/c.go", "package corners\nimport \"C\"\n")
	m.run("corners", "CGO_ENABLED=0", append([]string{m.residua, "generate"}, corners...)...)
	m.expect(m.read("corners/residua_generated.go"), "&& !cgo")
	m.must(os.Remove(filepath.Join(m.dir, "corners/c.go")))
	files, _ := m.run("vm", "GOARCH=arm64", "go", "list", "-f", "{{.GoFiles}}")
	m.expect(files, "[residua_generated_other.go residua_generated_sources.go tags.go vm.go]")
}

func (m module) testStaleFiles(want string) {
	for _, change := range []struct{ file, old, new, stale string }{
		{"vm/vm.go", "sum += one", "sum += two", "vm.go has changed"},
		{"vm/op/op.go", "Add\n\tLoop", "Loop\n\tAdd", "package example.com/m/vm/op has changed"},
		{"shared/shared.go", "2 * x", "3 * x", "package example.com/m/shared has changed"},
	} {
		before := m.read(change.file)
		m.write(change.file, strings.Replace(before, change.old, change.new, 1))
		got, log := m.run("", "RESIDUA=eager,report", "go", "run", ".")
		if got == want || strings.Contains(log, "compiled") {
			m.Errorf("after a change to %s, the old behaviour remains:\n%s", change.file, log)
		}
		m.expect(log, change.stale)
		if change.file == "shared/shared.go" {
			log, _ = m.generate("-check")
			m.expect(log, "is stale: run residua generate Machine.Run")
		}
		m.write(change.file, before)
	}
}

func (m module) testFaults() {
	for _, fault := range []struct{ old, new, want string }{
		{"key m.Code m.PC", "key m.Code m.Pc", "vm.go:27:2: the key m.Pc names no field"},
		{"key m.Code m.PC", "key m.Code n", "the key n does not begin with a variable"},
		{"key m.Code m.PC", "keys m.Code", "vm.go:27:2: unknown directive"},
		{"sum += a[i] * b[i]", "_, _ = i, recover()", "Dot calls recover itself"},
		{"func Dot(", "func dot(", "has no function or method Dot"},
	} {
		before := m.read("vm/vm.go")
		m.write("vm/vm.go", strings.Replace(before, fault.old, fault.new, 1))
		log, _ := m.generate()
		m.expect(log, fault.want)
		m.write("vm/vm.go", before)
	}
}
