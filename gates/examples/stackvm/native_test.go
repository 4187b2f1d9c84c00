//go:build linux && amd64 && !go1.27 && !amd64.v3 && !residua_portable

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

// awaitCounts returns once the saved reports have a region that has run.
func awaitCounts(name string) {
	counted := regexp.MustCompile(`"Iterations":[1-9]`)
	for text := []byte(nil); !counted.Match(text); text, _ = os.ReadFile(name) {
		time.Sleep(time.Millisecond)
	}
}

func TestCompiledRunIsExplained(t *testing.T) {
	if name, isChild := strings.CutPrefix(os.Getenv("RESIDUA"), "eager,report,save="); isChild {
		TestGuest(t)
		awaitCounts(name)
		return
	}
	name := filepath.Join(t.TempDir(), "run.json")
	child := exec.Command(os.Args[0], "-test.run=TestCompiledRunIsExplained", "-test.timeout=1m")
	child.Env = append(os.Environ(), "RESIDUA=eager,report,save="+name)
	log, err := child.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	out, err := exec.Command("go", "tool", "residua", "explain", "-run", name, "vm").CombinedOutput()
	if err != nil || !regexp.MustCompile(`region at pc \d+.*\niterations: [1-9]`).Match(out) {
		t.Errorf("no region ran; go generate may be due (%v):\n%s\n%s", err, out, log)
	}
}
