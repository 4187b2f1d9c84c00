package generated

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
)

var errChanged = errors.New("has changed since residua generate ran")

// Sources is the Go files of a package as they are built, with the sum that they had when the library was made.
type Sources struct {
	Path  string // of the package
	Files fs.FS
	Dir   string
	Sum   string
}

// Module is a dependency, with the version that the library was made from.
type Module struct{ Path, Version string }

// FilePrefix begins the name of every file that residua generate writes.
const FilePrefix = "residua_generated"

// Sum returns a hash of the names and contents of some files, whatever their line endings.
func Sum(files fs.FS, names ...string) (string, error) {
	hash := sha256.New()
	for _, name := range names {
		text, err := fs.ReadFile(files, name)
		if err != nil {
			return "", err
		}
		if bytes.IndexByte(text, '\r') >= 0 {
			text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
		}
		fmt.Fprintf(hash, "%s %d\n", path.Base(name), len(text))
		hash.Write(text)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:16]), nil
}

// SumDir returns the Sum of the Go files in a directory, but for tests and generated entries.
func SumDir(files fs.FS, dir string) (string, error) {
	entries, err := fs.ReadDir(files, dir)
	if err != nil {
		return "", err
	}
	var names []string
	for _, entry := range entries {
		name := entry.Name()
		ignored := name[0] == '.' || name[0] == '_' || strings.HasPrefix(name, FilePrefix) || strings.HasSuffix(name, "_test.go")
		if strings.HasSuffix(name, ".go") && !ignored && !entry.IsDir() {
			names = append(names, path.Join(dir, name))
		}
	}
	return Sum(files, names...)
}

// checkFresh returns an error if anything that the library was made from differs from what was built.
func (p *Package) checkFresh() error {
	for _, s := range p.Sources {
		if sum, err := SumDir(s.Files, s.Dir); err != nil || sum != s.Sum {
			return fmt.Errorf("package %s %w", s.Path, errChanged)
		}
	}
	if len(p.Modules) == 0 {
		return nil
	}
	built, err := builtVersions()
	if err != nil {
		return fmt.Errorf("the versions of its dependencies cannot be checked: %w", err)
	}
	for _, want := range p.Modules {
		if built[want.Path] != want.Version {
			return fmt.Errorf("the version of %s %w", want.Path, errChanged)
		}
	}
	return nil
}
