package release

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var releasedAll = []string{"Release all modules"}

func TestReleaseAll(t *testing.T) {
	y := newToy(t)
	y.wantStale("mid>base", "cmd/bench>mid", "cmd>base", "cmd>mid", "cmd>side", "gate>base", "gate>mid", "gate>side")
	y.release(releasedAll)
	y.wantStale()
	y.release(nil)
	y.wantInstalled("321", "main", y.GitEnv()...)
	y.wantInstalled("321", "latest", y.proxyEnv()...)

	user := t.TempDir()
	writeFile(t, filepath.Join(user, "go.mod"), "module user\ngo 1.26.0\n")
	writeFile(t, filepath.Join(user, "user.go"), "package user\nimport _ \"$P/mid\"\n")
	env := append(y.proxyEnv(), freshCache(t)...)
	y.do(env, "go", "-C", user, "get", toyPrefix+"/mid@latest", toyPrefix+"/base@latest")
	y.do(env, "go", "-C", user, "build")
}

func TestReleaseInStages(t *testing.T) {
	y := newToy(t)
	y.release(releasedAll)
	y.edit("base/base.go", "package base\nconst N = 2\n")
	y.edit("side/side.go", "package side\nconst N = 40\n")
	y.wantStale("mid>base", "cmd/bench>base", "cmd>base", "cmd>side", "gate>base", "gate>side")

	y.release([]string{"Release base to mid", "Release base to cmd/bench", "Release base to cmd", "Release base to gate"}, "base")
	y.wantStale("cmd>side", "gate>side")
	y.wantInstalled("322", "main", y.GitEnv()...)
	if _, err := y.WriteProxy(t.Context(), t.TempDir()); !errors.Is(err, ErrStale) {
		t.Errorf("a proxy with stale pins: got %v", err)
	}

	y.release([]string{"Release side to cmd", "Release side to gate"}, "side")
	y.wantInstalled("342", "latest", y.proxyEnv()...)
}

func TestFailedReleaseChangesNothing(t *testing.T) {
	y := newToy(t)
	y.edit("gate/gate.go", "package gate\nimport _ \"example.invalid/missing\"\n")
	if subjects, err := y.Release(t.Context()); err == nil || len(subjects) > 0 {
		t.Errorf("got commits %q and error %v", subjects, err)
	}
	y.check(y.requireClean(t.Context()))
}

func TestPinsThatCannotBeServed(t *testing.T) {
	y := newToy(t)
	y.edit("mid/go.mod", strings.Replace(toyModFile("mid", "../", "base"), "00010101000000-000000000000", "20010101000000-0123456789ab", 1))
	stale, err := y.Stale(t.Context())
	y.check(err)
	if got := stale[0].String(); got != "mid pins base at v0.0.0-20010101000000-0123456789ab: no such commit in this history" {
		t.Errorf("got %q", got)
	}
	writeFile(t, y.ws.Abs("note"), "")
	y.commitAt(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC))
	if _, err := y.Release(t.Context()); err == nil || !strings.Contains(err.Error(), "later date") {
		t.Errorf("a release older than a pin: got %v", err)
	}
}

func TestRefusals(t *testing.T) {
	y, ctx := newToy(t), t.Context()
	if _, err := y.Release(ctx, "bass"); err == nil || !strings.Contains(err.Error(), "the modules are base, ") {
		t.Errorf("unknown module: got %v", err)
	}
	shallow := t.TempDir()
	y.edit("note", "")
	y.do(nil, "git", "clone", "--depth=1", FileURL(y.ws.Root), shallow)
	if _, err := Open(ctx, shallow); !errors.Is(err, ErrShallow) {
		t.Errorf("shallow clone: got %v", err)
	}
	writeFile(t, y.ws.Abs("base/new.go"), "package base\n")
	if _, err := y.Release(ctx); !errors.Is(err, ErrDirty) {
		t.Errorf("uncommitted file: got %v", err)
	}
	y.do(nil, "git", "switch", "--detach")
	if _, err := y.Release(ctx); !errors.Is(err, ErrDetached) {
		t.Errorf("no branch: got %v", err)
	}
}
