//go:build amd64 || arm64

package gosource

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/op"
	"github.com/residua/residua/x64native/jit"
)

// engines holds the options that choose each engine.
var engines = []struct {
	name    string
	options []jit.Option
}{{"native", nil}, {"interpreted", []jit.Option{jit.Interpret()}}}

func needAMD64(t *testing.T) {
	if runtime.GOARCH != "amd64" {
		t.Skip("the results to match are those of go build on amd64")
	}
}

func goRoot(t *testing.T) string {
	t.Helper()
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(root))
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// describePanic words the message of a panic in Go as describeError words the same trap.
func describePanic(message string) string {
	for words, fault := range map[string]op.Fault{
		"interface conversion: ": op.WrongType, "comparing uncomparable": op.WrongType, "called using nil": op.NilRef,
	} {
		if strings.Contains(message, words) {
			return fault.Error()
		}
	}
	if !strings.HasPrefix(message, "runtime error: ") {
		return message
	}
	for _, fault := range []op.Fault{op.NilRef, op.DivideByZero, op.NegativeShift, op.Overflow} {
		if strings.Contains(message, fault.Error()) {
			return fault.Error()
		}
	}
	return op.Bounds.Error()
}

func describeError(err error) string {
	trap, ok := errors.AsType[*core.Trap](err)
	switch {
	case !ok:
		return "error: " + err.Error()
	case trap.Code == op.BadSize: // Without the heap, a bad length for make is a bad bound.
		return op.Bounds.Error()
	case trap.Code == op.User:
		return trap.Message
	}
	return trap.Code.Error()
}
