package release

// A commit cannot name itself, so a release pins an earlier commit and records
// the pins in a later one. Releasing everything takes one such commit.
// Releasing some modules takes one for each dependent, in import order, so that
// every pinned commit already holds the new pins of what lies below it.
//
// Each commit is made whole or not at all, and is dated after its parent,
// because Go orders pseudo-versions by date, to the second.

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/residua/residua/tools/internal/workspace"
)

// Release advances the pins on the named modules and on their dependents, or on
// all modules if none is named, then tidies. It returns the subjects of the
// commits that it made; there are none if the pins were current and tidy.
func (r *Repo) Release(ctx context.Context, names ...string) ([]string, error) {
	if err := r.requireReleasable(ctx, names); err != nil {
		return nil, err
	}
	stale, err := r.Stale(ctx)
	if err != nil {
		return nil, err
	}
	p := publisher{Repo: r, versions: map[string]string{}}
	switch {
	case len(names) == 0 && len(stale) > 0:
		err = p.releaseAll(ctx)
	case slices.ContainsFunc(stale, func(pin StalePin) bool { return slices.Contains(names, pin.Sibling) }):
		err = p.releaseInStages(ctx, names)
	default:
		err = p.commitTidy(ctx)
	}
	return p.subjects, err
}

// Tidy runs go mod tidy in every module, nested ones included, and go work
// sync. It commits nothing.
func (r *Repo) Tidy(ctx context.Context) error {
	if err := r.tidyEach(ctx); err != nil {
		return err
	}
	return r.sync(ctx)
}

// sync spreads the workspace's versions to its modules, and tidies after that.
func (r *Repo) sync(ctx context.Context) error {
	if _, err := r.run(ctx, ".", append(r.GitEnv(), "GOWORK="+r.ws.Abs("go.work")), "go", "work", "sync"); err != nil {
		return err
	}
	return r.tidyEach(ctx)
}

func (r *Repo) tidyEach(ctx context.Context) error {
	for _, m := range r.ws.Modules {
		if err := r.tidy(ctx, m.Name); err != nil {
			return err
		}
	}
	return nil
}

func (r *Repo) tidy(ctx context.Context, name string) error {
	_, err := r.run(ctx, name, append(r.GitEnv(), "GOWORK=off"), "go", "mod", "tidy")
	return err
}

func (r *Repo) requireReleasable(ctx context.Context, names []string) error {
	all := r.moduleNames()
	for _, name := range names {
		if !slices.Contains(all, name) {
			return fmt.Errorf("no module %q; the modules are %s", name, strings.Join(all, ", "))
		}
	}
	branch, err := r.git(ctx, "branch", "--show-current")
	if err != nil {
		return err
	}
	if branch == "" {
		return ErrDetached
	}
	return r.requireClean(ctx)
}

func (r *Repo) moduleNames() (names []string) {
	for _, m := range r.ws.Modules {
		names = append(names, m.Name)
	}
	return names
}

// A publisher is one release in progress.
type publisher struct {
	*Repo
	versions map[string]string // of the modules released so far
	subjects []string          // of the commits made so far
}

func (p *publisher) releaseAll(ctx context.Context) error {
	if err := p.publish(ctx, p.moduleNames()...); err != nil {
		return err
	}
	return p.commit(ctx, "Release all modules", func() error {
		for _, m := range p.ws.Modules {
			if err := p.update(ctx, m.Name); err != nil {
				return err
			}
		}
		return p.sync(ctx)
	})
}

func (p *publisher) releaseInStages(ctx context.Context, names []string) error {
	if err := p.publish(ctx, names...); err != nil {
		return err
	}
	for _, m := range p.ws.Modules {
		if !p.requiresReleased(m) {
			continue
		}
		subject := fmt.Sprintf("Release %s to %s", strings.Join(names, ", "), m.Name)
		if err := p.commit(ctx, subject, func() error { return p.update(ctx, m.Name) }); err != nil {
			return err
		}
		if err := p.publish(ctx, m.Name); err != nil {
			return err
		}
	}
	return p.commitTidy(ctx)
}

func (p *publisher) commitTidy(ctx context.Context) error {
	return p.commit(ctx, "Tidy the modules", func() error { return p.Tidy(ctx) })
}

func (p *publisher) requiresReleased(m workspace.Module) bool {
	for name := range p.versions {
		if p.ws.Requires(m, name) {
			return true
		}
	}
	return false
}

// publish makes the current commit the version of the named modules.
func (p *publisher) publish(ctx context.Context, names ...string) error {
	version, _, err := p.head(ctx)
	for _, name := range names {
		p.versions[name] = version
	}
	return err
}

// update pins and tidies one module, and again if tidying added a sibling.
func (p *publisher) update(ctx context.Context, name string) error {
	for round := range 2 {
		if changed, err := p.pin(name, p.versions); err != nil || round > 0 && !changed {
			return err
		}
		if err := p.tidy(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

// commit records what edit does to the module files, or undoes it on failure.
func (p *publisher) commit(ctx context.Context, subject string, edit func() error) (err error) {
	before, err := p.moduleFiles()
	if err != nil {
		return err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, p.restore(context.WithoutCancel(ctx), before))
		}
	}()
	if err := edit(); err != nil {
		return err
	}
	after, err := p.moduleFiles()
	if err != nil {
		return err
	}
	changed := differences(before, after)
	if len(changed) == 0 {
		return nil
	}
	_, parentTime, err := p.head(ctx)
	if err != nil {
		return err
	}
	if _, err := p.git(ctx, append([]string{"add", "--"}, changed...)...); err != nil {
		return err
	}
	date := fmt.Sprintf("GIT_COMMITTER_DATE=@%d +0000", max(time.Now().Unix(), parentTime.Unix()+1))
	if _, err := p.run(ctx, ".", []string{date}, "git", "commit", "--quiet", "--message", subject); err != nil {
		return err
	}
	p.subjects = append(p.subjects, subject)
	return nil
}

// moduleFiles reads those of the files that a release may write which exist.
func (r *Repo) moduleFiles() (map[string]string, error) {
	names := []string{"go.work", "go.work.sum"}
	for _, m := range r.ws.Modules {
		names = append(names, m.Name+"/go.mod", m.Name+"/go.sum")
	}
	files := map[string]string{}
	for _, name := range names {
		data, err := os.ReadFile(r.ws.Abs(name))
		if err == nil {
			files[name] = string(data)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return files, nil
}

func differences(before, after map[string]string) []string {
	either := maps.Clone(before)
	maps.Copy(either, after)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(either)), func(name string) bool {
		old, existed := before[name]
		current, exists := after[name]
		return old == current && existed == exists
	})
}

func (r *Repo) restore(ctx context.Context, before map[string]string) error {
	after, err := r.moduleFiles()
	if err != nil {
		return err
	}
	for _, name := range differences(before, after) {
		if text, existed := before[name]; existed {
			err = errors.Join(err, os.WriteFile(r.ws.Abs(name), []byte(text), 0o666))
		} else {
			err = errors.Join(err, os.Remove(r.ws.Abs(name)))
		}
	}
	_, unstageErr := r.git(ctx, "reset", "--quiet")
	return errors.Join(err, unstageErr)
}
