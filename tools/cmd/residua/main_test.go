//go:build linux && amd64 && !residua_portable

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/core/support/goldentest"
	"github.com/residua/residua/tools/internal/subject"
	"github.com/residua/residua/x64native/jit"
)

// The test binary stands in for the command when this is set, and so for the command's own workers too.
const asCommand = "RESIDUA_TEST_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	os.Exit(m.Run())
}

func command(args ...string) (cmd *exec.Cmd, stdout, stderr *bytes.Buffer) {
	self, _ := os.Executable() // Run reports a missing path.
	cmd, stdout, stderr = exec.Command(self, args...), new(bytes.Buffer), new(bytes.Buffer)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = "testdata", append(os.Environ(), asCommand+"=1"), stdout, stderr
	return cmd, stdout, stderr
}

// run returns what the command printed, with "! " before each line of standard error, and its exit code unless that is 0.
func run(args ...string) string {
	cmd, stdout, stderr := command(args...)
	err := cmd.Run()
	for line := range strings.Lines(stderr.String()) {
		stdout.WriteString("! " + line)
	}
	if err != nil {
		fmt.Fprintln(stdout, err)
	}
	return stdout.String()
}

func wantMatch(t *testing.T, pattern string, args ...string) {
	t.Helper()
	if got := run(args...); !regexp.MustCompile(`(?s)^` + pattern + `$`).MatchString(got) {
		t.Errorf("residua %q printed\n%s\nwhich does not match %s", args, got, pattern)
	}
}

func TestTranscript(t *testing.T) {
	const name = "testdata/transcript.txt"
	want, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	got := ""
	for line := range strings.Lines(string(want)) {
		if words, ok := strings.CutPrefix(line, "$ "); ok {
			got += line + run(strings.Fields(words)...)
		}
	}
	goldentest.Check(t, name, got)
}

func TestOutputThatVaries(t *testing.T) {
	wantMatch(t, `-1094\.8671875\nGo interpreter .*x as fast, native.*`, "demo")
	wantMatch(t, `source to Core .*native call .*x as long\)\n`, "bench", "-rounds", "2", "sample.go", "Scale", "[1,2]", "3")
	wantMatch(t, `residua .*compiler policy .*amd64\n`, "-version")
	wantMatch(t, `core\b.*x64native.*[^\d]\n`, "imports")
	wantMatch(t, `== Source ==.*== Machine code ==.* ret .*total .*%\n\n`, "explain", "-stage", "all", "sample.go", "Scale")
	wantMatch(t, `.*\d+ flips, \d+ rejected, \d+ harmless, 0 wrong\n`, "mutate", "double.core", "double")
	wantMatch(t, `! .*Usage.*exit status 2\n`)
}

func TestSizeLimit(t *testing.T) {
	wantMatch(t, `.*more than 2 instructions.*exit status 3\n`, "check", "-max-size", "2", "double.core")
	wantMatch(t, `.*more than 2 instructions.*exit status 3\n`, "run", "-max-size", "2", "sample.go", "Mean", "[1]")
	wantMatch(t, `1\nnull\n`, "run", "-max-size", "3000000", "sample.go", "Mean", "[1]")
	wantMatch(t, `.*positive.*exit status 2\n`, "check", "-max-size", "0", "double.core")
}

func TestSourceInUTF16(t *testing.T) {
	for _, name := range []string{"a.go", "a.core"} {
		for _, text := range []string{"\xff\xfep\x00\n\x00", "\xfe\xff\x00p\x00\n"} {
			path := filepath.Join(t.TempDir(), name)
			if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
			wantMatch(t, `.*\w:1:1: [^\n]*UTF-16.*exit status 3\n`, "check", path)
		}
	}
}

func TestEveryCommandHasHelpWithExamples(t *testing.T) {
	names := regexp.MustCompile(`(?m)^  (\w+)  +\w`).FindAllStringSubmatch(run("help"), -1)
	if len(names) < 10 {
		t.Errorf("the help lists %q", names)
	}
	for _, name := range names {
		wantMatch(t, `Usage: residua `+name[1]+` .*-json.*Examples:\n  residua `+name[1]+`.*`, "help", name[1])
	}
}

func TestAttestAndVerify(t *testing.T) {
	name := filepath.Join(t.TempDir(), "evidence.json")
	for _, args := range [][]string{
		{}, {"-candidate"}, {"sample.go", "Scale", "cases.json"}, {"-candidate", "sample.go", "Scale", "cases.json"},
	} {
		wantMatch(t, `manifest .*cases, each in its own child, agree with Machine IR\n`, append([]string{"attest", "-o", name}, args...)...)
		wantMatch(t, `.*verified: seals, results and bytes match the source\n`, "verify", name)
		data, err := os.ReadFile(name)
		if err != nil || !json.Valid(data) {
			t.Fatalf("the file is not JSON: %v", err)
		}
		for old, want := range map[string]string{
			`"ordinal": 1,`: `.*ordinal is 11, not 1\nexit status 1\n`,
			`"version": 1,`: `.*its format has version 11.*exit status 1\n`,
		} {
			if err := os.WriteFile(name, bytes.Replace(data, []byte(old), []byte(strings.Replace(old, "1", "11", 1)), 1), 0o666); err != nil {
				t.Fatal(err)
			}
			wantMatch(t, want, "verify", name)
		}
	}
}

func TestPrintedCodeHashAdmitsTheSameSource(t *testing.T) {
	var printed struct{ Code seal.Hash }
	if err := json.Unmarshal([]byte(run("attest", "-json", "sample.go", "Scale", "cases.json")), &printed); err != nil {
		t.Fatal(err)
	}
	files, err := subject.ReadFiles("testdata/sample.go")
	if err != nil {
		t.Fatal(err)
	}
	s, err := subject.Load(subject.Spec{Files: files, Entry: "Scale"})
	if err != nil {
		t.Fatal(err)
	}
	unit, err := s.Compile(jit.Attested(printed.Code))
	if err != nil {
		t.Fatal(err)
	}
	unit.Close()
}

func TestInterrupt(t *testing.T) {
	cmd, _, stderr := command("run", "-perfmap", "sample.go", "Spin")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer cmd.Process.Kill()
	defer time.AfterFunc(time.Minute, func() { cmd.Process.Kill() }).Stop()
	// The map is written just before the call, and so after the command has begun to listen for signals.
	names := fmt.Sprintf("/tmp/perf-%d.map", cmd.Process.Pid)
	defer os.Remove(names)
	for tries, text := 0, []byte(nil); !bytes.Contains(text, []byte("Spin")); text, _ = os.ReadFile(names) {
		time.Sleep(5 * time.Millisecond)
		if tries == 10_000 {
			t.Fatal("the perf map does not name the function")
		}
		tries++
	}
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Wait(); cmd.ProcessState.ExitCode() != 130 || stderr.String() != "\nresidua: interrupted\n" {
		t.Errorf("%v, and the output %q", err, stderr)
	}
}
