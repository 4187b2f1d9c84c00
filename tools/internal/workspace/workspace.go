// Package workspace finds the modules of a repository that has a go.work file
// at its top.
package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// ErrNotFound reports that no directory at or above the given one has a go.work.
var ErrNotFound = errors.New("no go.work here or in a parent directory; run this in a checkout")

// A Workspace is a repository whose module paths are one prefix plus a directory.
type Workspace struct {
	Root    string   // absolute
	Prefix  string   // the import path of Root
	Modules []Module // each after those it requires
}

// A Module is one go.mod file.
type Module struct {
	Name   string // its directory below the root, with slashes
	Listed bool   // whether go.work uses it
	File   *modfile.File
}

// Load reads the workspace that contains dir, nested modules included.
func Load(dir string) (*Workspace, error) {
	root, err := findRoot(dir)
	if err != nil {
		return nil, err
	}
	w := &Workspace{Root: root}
	work, err := parse(filepath.Join(root, "go.work"), modfile.ParseWork)
	if err != nil {
		return nil, err
	}
	err = w.Walk(func(name string) error {
		if path.Base(name) != "go.mod" {
			return nil
		}
		return w.add(path.Dir(name), work)
	})
	if err != nil {
		return nil, err
	}
	return w, w.sort()
}

// Walk visits, in lexical order, the files that the go command would not
// ignore. Names are relative to the root, with slashes.
func (w *Workspace) Walk(visit func(name string) error) error {
	return fs.WalkDir(os.DirFS(w.Root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		base := entry.Name()
		ignored := base[0] == '.' || base[0] == '_' || base == "testdata" || base == "vendor"
		switch {
		case ignored && entry.IsDir():
			return fs.SkipDir
		case ignored || entry.IsDir():
			return nil
		}
		return visit(name)
	})
}

// Abs returns the location of a slash-separated name below the root.
func (w *Workspace) Abs(name string) string { return filepath.Join(w.Root, filepath.FromSlash(name)) }

// Local returns the name of an import path within the repository, if it is in it.
func (w *Workspace) Local(importPath string) (name string, ok bool) {
	return strings.CutPrefix(importPath, w.Prefix+"/")
}

// Requires reports whether m lists the named sibling in its go.mod.
func (w *Workspace) Requires(m Module, name string) bool {
	return slices.ContainsFunc(m.File.Require, func(r *modfile.Require) bool { return r.Mod.Path == w.Prefix+"/"+name })
}

// ReadModFile parses the named module's go.mod as it is now.
func (w *Workspace) ReadModFile(name string) (*modfile.File, error) {
	return parse(w.Abs(name+"/go.mod"), modfile.Parse)
}

func findRoot(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.work")); !errors.Is(err, fs.ErrNotExist) {
			return dir, err
		}
		if filepath.Dir(dir) == dir {
			return "", ErrNotFound
		}
		dir = filepath.Dir(dir)
	}
}

func parse[F any](name string, parser func(string, []byte, modfile.VersionFixer) (*F, error)) (*F, error) {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, err
	}
	return parser(name, data, nil)
}

func (w *Workspace) add(name string, work *modfile.WorkFile) error {
	file, err := w.ReadModFile(name)
	if err != nil {
		return err
	}
	if file.Module == nil {
		return fmt.Errorf("%s/go.mod: no module line", name)
	}
	prefix, ok := strings.CutSuffix(file.Module.Mod.Path, "/"+name)
	if !ok || w.Prefix != "" && prefix != w.Prefix {
		return fmt.Errorf("%s/go.mod: module path %s is not the repository's prefix plus the directory", name, file.Module.Mod.Path)
	}
	w.Prefix = prefix
	listed := slices.ContainsFunc(work.Use, func(u *modfile.Use) bool { return path.Clean(u.Path) == name })
	w.Modules = append(w.Modules, Module{name, listed, file})
	return nil
}

// sort puts each module after those it requires.
func (w *Workspace) sort() error {
	for rest := w.Modules; len(rest) > 0; rest = rest[1:] {
		next := slices.IndexFunc(rest, func(m Module) bool {
			return !slices.ContainsFunc(rest, func(other Module) bool { return w.Requires(m, other.Name) })
		})
		if next < 0 {
			return fmt.Errorf("%s/go.mod: its requirements lead to a cycle of modules", rest[0].Name)
		}
		first := rest[next]
		copy(rest[1:], rest[:next])
		rest[0] = first
	}
	return nil
}
