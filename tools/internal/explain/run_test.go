//go:build amd64 || arm64

package explain_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/tools/internal/explain"
	"github.com/residua/residua/tools/internal/subject"
	"github.com/residua/residua/x64native/generated"
)

func writeFile(t *testing.T, dir, name, text string) string {
	name = filepath.Join(dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
	return name
}

// savedRun writes a VM of two packages and a report on it, and returns the report's file and the VM's directory.
func savedRun(t *testing.T) (name, dir string) {
	dir = t.TempDir()
	writeFile(t, dir, "vm.go", "package vm"+strings.Repeat("\n", 99)+"var lookup int"+strings.Repeat("\n", 100)+"var guard int\n")
	writeFile(t, dir, "object/int.go", "package object\nvar box int\n")
	spot := func(file string, line int, detail string, count uint64) []generated.Spot {
		return []generated.Spot{{Pos: core.Position{File: file, Line: line}, Guest: "pc 7", Detail: detail, Count: count}}
	}
	data, err := json.Marshal([]generated.Report{{Loop: "VM.run", Compiled: 1000, InGo: []string{"pc 2 stays in Go: it is too short"}, Regions: []generated.RegionReport{
		{Guest: "pc 4", Iterations: 900, Exits: spot("slices/sort.go", 1, "rare", 2), Calls: spot("vm.go", 100, "map lookup", 800)},
		{Guest: "pc 9", Iterations: 100, Exits: spot("vm.go", 200, attack, 50), Allocations: spot("example.com/vm/object/int.go", 2, "*Int", 70)},
	}}})
	if err != nil {
		t.Fatal(err)
	}
	return writeFile(t, dir, "run.json", "\uFEFF"+string(data)), dir
}

func runPage(t *testing.T) (text, page string) {
	r, err := explain.ReadRun(savedRun(t))
	if err != nil {
		t.Fatal(err)
	}
	var b strings.Builder
	if err := r.HTML(&b); err != nil {
		t.Fatal(err)
	}
	return r.Text(), b.String()
}

func TestRunRanksAndLinksItsSpots(t *testing.T) {
	text, page := runPage(t)
	if !regexp.MustCompile(`== Exits ==\n +50  vm.go:200: .*\n.*VM.run, pc 9\n +2  slices/sort.go:1: rare\n`).MatchString(text) {
		t.Errorf("the exits are not ranked:\n%s", text)
	}
	if !regexp.MustCompile(`^== Regions ==\n.*\n +50  exit at vm.go:200.*\n +800  call to Go .*\n +70  allocation (?s:.*)\npc 2 stays in Go`).MatchString(text) {
		t.Errorf("the summary lacks the most frequent spots, or what stays in Go:\n%s", text)
	}
	for _, want := range []string{`data-start="0:100"`, `data-lines="0:100"[^>]*><span> +800  vm.go`, `data-lines="1:2"[^>]*><span> +70  example.com`} {
		if !regexp.MustCompile(want).MatchString(page) {
			t.Errorf("the page has no %s", want)
		}
	}
	if strings.Contains(page, "<img") {
		t.Error("the report's text became markup")
	}
}

func TestBadRunsAreRefused(t *testing.T) {
	name, dir := savedRun(t)
	for _, args := range [][2]string{
		{name, t.TempDir()}, {filepath.Join(dir, "missing.json"), dir}, {filepath.Join(dir, "vm.go"), dir}, {writeFile(t, dir, "other.json", `[{"n": 1}]`), dir},
	} {
		_, err := explain.ReadRun(args[0], args[1])
		if _, ok := errors.AsType[*subject.InputError](err); !ok {
			t.Errorf("%q gives %v", args, err)
		}
	}
}

func TestPageOfARun(t *testing.T) {
	_, page := runPage(t)
	browse(t, page, "vm")
}
