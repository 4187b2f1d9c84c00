//go:build linux && amd64 && !residua_portable

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// under runs the command by way of another program, and returns its standard output.
func under(t *testing.T, wrapper []string, args ...string) string {
	t.Helper()
	path, err := exec.LookPath(wrapper[0])
	if err != nil {
		t.Skip(err)
	}
	cmd, stdout, stderr := command(args...)
	cmd.Path, cmd.Args = path, append(wrapper, cmd.Args...)
	if err := cmd.Run(); err != nil {
		t.Errorf("%q: %v: %.500s", cmd.Args, err, stderr)
	}
	return stdout.String()
}

func writeFile(t *testing.T, name, text string) string {
	t.Helper()
	name = filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return name
}

func TestProcessorsThatLackAnExtension(t *testing.T) {
	source := writeFile(t, "bits.core", `core 1
func f(x u64, zero u64) -> u64, u64, u64 {
	a = clz x
	b = ctz zero
	c = popcount x
	return a, b, c
}`)
	for _, model := range []string{"Haswell", "Haswell,-abm", "Haswell,-bmi1,-bmi2", "Haswell,-xsave", "qemu64"} {
		t.Run(model, func(t *testing.T) {
			t.Parallel()
			if got := under(t, []string{"qemu-x86_64", "-cpu", model}, "run", source, "f", "1", "0"); got != "63\n64\n1\n" {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestAttestUnderInheritedSettings(t *testing.T) {
	args := []string{"attest", "sample.go", "Scale", "cases.json"}
	want := run(args...)
	for _, wrapper := range [][]string{
		{"env", "GODEBUG=gctrace=1,inittrace=1,schedtrace=1,cpu.unknown=off", "GOGC=10", "GOTRACEBACK=crash"},
		{"sh", "-c", `trap "" CHLD PIPE; exec "$@" <&-`, "sh"},
	} {
		if got := under(t, wrapper, args...); got != want {
			t.Errorf("%q: got %s, want %s", wrapper, got, want)
		}
	}
}

func TestConformanceWorkersReadNothing(t *testing.T) {
	for _, role := range []string{"evidence", "candidate"} {
		input, err := os.Open(writeFile(t, "task.json", `{"suite": "of another program"}`))
		if err != nil {
			t.Fatal(err)
		}
		defer input.Close()
		cmd, stdout, stderr := command("worker", role, "0")
		cmd.Stdin = input
		if err := cmd.Run(); err != nil || stdout.Len() == 0 {
			t.Errorf("%s: %v: %s", role, err, stderr)
		}
		if offset, err := input.Seek(0, 1); offset != 0 || err != nil {
			t.Errorf("%s read %d bytes: %v", role, offset, err)
		}
	}
}

func TestSmallTextForLargeValues(t *testing.T) {
	source := writeFile(t, "big.go", "package p\ntype Big struct{ A [1<<20]int64 }\nfunc F(xs []Big) int { return len(xs) }")
	list := func(n int) string { return "[" + strings.Repeat("{},", n-1) + "{}]" }
	const refused = `! .*the value needs \d+ bytes.*exit status 2\n`
	wantMatch(t, "2\n", "run", source, "F", list(2))
	wantMatch(t, refused, "run", source, "F", list(200))
	wantMatch(t, refused, "run", "-static", "xs="+list(200), source, "F")
	wantMatch(t, refused, "attest", source, "F", writeFile(t, "cases.json", "["+strings.Repeat("["+list(1)+"],", 200)+"[[]]]"))
	wantMatch(t, `! .*a suite may have 65536.*`, "attest", source, "F", writeFile(t, "cases.json", "["+strings.Repeat("[[]],", 65536)+"[[]]]"))
	wantMatch(t, `! .*UTF-16.*exit status 2\n`, "attest", source, "F", writeFile(t, "cases.json", "\xff\xfe[\x00]\x00"))
}
