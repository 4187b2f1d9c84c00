package release

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

// A StalePin is a requirement that gives users something other than the
// sibling's current code.
type StalePin struct {
	Module  string // whose go.mod holds the pin
	Sibling string
	Version string
	Reason  string
}

// String describes the pin on one line.
func (p StalePin) String() string {
	return fmt.Sprintf("%s pins %s at %s: %s", p.Module, p.Sibling, p.Version, p.Reason)
}

// Stale lists the pins that are behind the current commit. A change to a
// sibling's go.mod or go.sum alone does not count: each module lists all its
// requirements itself, the indirect ones too.
func (r *Repo) Stale(ctx context.Context) ([]StalePin, error) {
	history, err := r.git(ctx, "rev-list", "HEAD")
	if err != nil {
		return nil, err
	}
	commits := strings.Fields(history)
	var stale []StalePin
	for _, m := range r.ws.Modules {
		file, err := r.ws.ReadModFile(m.Name)
		if err != nil {
			return nil, err
		}
		for _, required := range file.Require {
			sibling, ok := r.ws.Local(required.Mod.Path)
			if !ok {
				continue
			}
			reason, err := r.whyStale(ctx, commits, sibling, required.Mod.Version)
			if err != nil {
				return nil, err
			}
			if reason != "" {
				stale = append(stale, StalePin{m.Name, sibling, required.Mod.Version, reason})
			}
		}
	}
	return stale, nil
}

func (r *Repo) whyStale(ctx context.Context, commits []string, sibling, version string) (string, error) {
	if module.IsZeroPseudoVersion(version) {
		return "never released", nil
	}
	revision, err := module.PseudoVersionRev(version)
	if err != nil || !slices.ContainsFunc(commits, func(hash string) bool { return strings.HasPrefix(hash, revision) }) {
		return "no such commit in this history", nil
	}
	diff := []string{"diff", "--name-only", revision, "HEAD", "--", sibling, ":!" + sibling + "/go.mod", ":!" + sibling + "/go.sum"}
	for _, nested := range r.ws.Modules {
		if strings.HasPrefix(nested.Name, sibling+"/") {
			diff = append(diff, ":!"+nested.Name)
		}
	}
	changed, err := r.git(ctx, diff...)
	if changed == "" {
		return "", err
	}
	first, _, _ := strings.Cut(changed, "\n")
	return first + " has changed since", nil
}

// pin points a module's requirements at the given versions of its siblings,
// and reports whether that changed its go.mod.
func (r *Repo) pin(name string, versions map[string]string) (changed bool, err error) {
	file, err := r.ws.ReadModFile(name)
	if err != nil {
		return false, err
	}
	for _, required := range file.Require {
		sibling, _ := r.ws.Local(required.Mod.Path)
		version, ok := versions[sibling]
		if !ok || version == required.Mod.Version {
			continue
		}
		if semver.Compare(version, required.Mod.Version) < 0 {
			return false, fmt.Errorf("%s pins %s at %s, which Go would prefer to %s; release from a commit with a later date",
				name, sibling, required.Mod.Version, version)
		}
		if err := file.AddRequire(required.Mod.Path, version); err != nil {
			return false, err
		}
		changed = true
	}
	if !changed {
		return false, nil
	}
	text, err := file.Format()
	if err != nil {
		return false, err
	}
	return true, os.WriteFile(r.ws.Abs(name+"/go.mod"), text, 0o666)
}
