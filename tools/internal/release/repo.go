// Package release publishes a repository of several
// modules without tags.
//
// A module names each sibling by the pseudo-version of a commit: a pin. The
// workspace ignores pins, but go get and go install obey them, so a release is
// the act of advancing them. This package does that, reports the pins that have
// fallen behind, and packages the modules as a module proxy.
package release

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/residua/residua/tools/internal/workspace"
	"golang.org/x/mod/module"
)

// The states of a repository in which an operation is refused.
var (
	ErrDirty    = errors.New("the tree has uncommitted changes; commit them first")
	ErrShallow  = errors.New("a shallow clone cannot serve pinned commits; run git fetch --unshallow")
	ErrDetached = errors.New("the go command finds only commits on a branch; switch to one")
	ErrStale    = errors.New("pins are stale; make a release first")
)

// A Repo is a git checkout with a go.work file at its top.
type Repo struct {
	// Env holds KEY=value settings for the go and git commands, on top of the
	// caller's environment.
	Env []string

	ws *workspace.Workspace
}

// Open finds the repository that contains dir.
func Open(ctx context.Context, dir string) (*Repo, error) {
	ws, err := workspace.Load(dir)
	if err != nil {
		return nil, err
	}
	r := &Repo{ws: ws}
	shallow, err := r.git(ctx, "rev-parse", "--is-shallow-repository")
	if err != nil {
		return nil, err
	}
	if shallow == "true" {
		return nil, ErrShallow
	}
	return r, nil
}

// GitEnv returns the settings under which the go command fetches the
// repository's modules from this checkout instead of from their host.
func (r *Repo) GitEnv() []string {
	return []string{
		"GOPRIVATE=" + r.ws.Prefix,
		"GONOPROXY=" + r.ws.Prefix,
		"GONOSUMDB=" + r.ws.Prefix,
		"GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url." + FileURL(r.ws.Root) + ".insteadOf",
		"GIT_CONFIG_VALUE_0=https://" + r.ws.Prefix,
	}
}

// FileURL returns the URL of an absolute directory, as GOPROXY and git take it.
func FileURL(dir string) string {
	location := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(dir), "/")}
	return strings.ReplaceAll(location.String(), ",", "%2C") // a comma would split GOPROXY
}

// run executes a command in a directory below the root and returns its output.
func (r *Repo) run(ctx context.Context, dir string, env []string, name string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = r.ws.Abs(dir)
	cmd.Env = append(append(cmd.Environ(), r.Env...), env...)
	var diagnostics strings.Builder
	cmd.Stderr = &diagnostics
	output, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %s in %s: %w\n%s", name, strings.Join(args, " "), cmd.Dir, err, strings.TrimSpace(diagnostics.String()))
	}
	return output, nil
}

func (r *Repo) git(ctx context.Context, args ...string) (string, error) {
	output, err := r.run(ctx, ".", nil, "git", args...)
	return strings.TrimSpace(string(output)), err
}

func (r *Repo) requireClean(ctx context.Context) error {
	changes, err := r.git(ctx, "status", "--porcelain", "--untracked-files=normal")
	if changes != "" {
		return fmt.Errorf("%w:\n%s", ErrDirty, changes)
	}
	return err
}

// head returns the pseudo-version and the time of the current commit.
func (r *Repo) head(ctx context.Context) (string, time.Time, error) {
	line, err := r.git(ctx, "log", "-1", "--no-show-signature", "--format=%H %ct")
	if err != nil {
		return "", time.Time{}, err
	}
	hash, stamp, _ := strings.Cut(line, " ")
	seconds, err := strconv.ParseInt(stamp, 10, 64)
	if err != nil {
		return "", time.Time{}, err
	}
	when := time.Unix(seconds, 0).UTC()
	return module.PseudoVersion("v0", "", when, hash[:12]), when, nil
}
