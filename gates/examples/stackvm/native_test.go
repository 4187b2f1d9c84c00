//go:build linux && amd64 && !go1.27 && !amd64.v3 && !residua_portable

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

func TestCompiledRunIsExplained(t *testing.T) {
	name := filepath.Join(t.TempDir(), "run.json")
	child := exec.Command(os.Args[0], "-test.run=TestGuest")
	child.Env = append(os.Environ(), "RESIDUA=eager,report", "STACKVM_REPORTS="+name)
	log, err := child.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	out, err := exec.Command("go", "tool", "residua", "explain", "-run", name, "vm").CombinedOutput()
	if err != nil || !regexp.MustCompile(`region at pc \d+.*\niterations: [1-9]`).Match(out) {
		t.Errorf("no region ran; go generate may be due (%v):\n%s\n%s", err, out, log)
	}
}
