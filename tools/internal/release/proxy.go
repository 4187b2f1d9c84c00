package release

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/zip"
)

// WriteProxy writes a module proxy into dir and returns its latest version. It
// holds each module of go.work at the current commit, and every version that
// those pin, directly or through one another.
func (r *Repo) WriteProxy(ctx context.Context, dir string) (latest string, err error) {
	if err := r.requireClean(ctx); err != nil {
		return "", err
	}
	stale, err := r.Stale(ctx)
	if err != nil {
		return "", err
	}
	if len(stale) > 0 {
		return "", fmt.Errorf("%w: %v", ErrStale, stale[0])
	}
	latest, _, err = r.head(ctx)
	if err != nil {
		return "", err
	}
	var queue []module.Version
	for _, m := range r.ws.Modules {
		if m.Listed {
			queue = append(queue, module.Version{Path: m.File.Module.Mod.Path, Version: latest})
		}
	}
	for i := 0; i < len(queue); i++ {
		pins, err := r.writeVersion(ctx, dir, queue[i], queue[i].Version == latest)
		if err != nil {
			return "", err
		}
		for _, pin := range pins {
			if !slices.Contains(queue, pin) {
				queue = append(queue, pin)
			}
		}
	}
	return latest, nil
}

// writeVersion writes one version of one module and returns its pins.
func (r *Repo) writeVersion(ctx context.Context, dir string, v module.Version, isLatest bool) ([]module.Version, error) {
	name, _ := r.ws.Local(v.Path)
	revision, err := module.PseudoVersionRev(v.Version)
	if err != nil {
		return nil, err
	}
	goMod, err := r.run(ctx, ".", nil, "git", "cat-file", "blob", revision+":"+name+"/go.mod")
	if err != nil {
		return nil, err
	}
	var archive bytes.Buffer
	if err := zip.CreateFromVCS(&archive, v, r.ws.Root, revision, name); err != nil {
		return nil, err
	}
	info, err := versionInfo(v.Version)
	if err != nil {
		return nil, err
	}
	base := "@v/" + v.Version
	files := map[string][]byte{base + ".mod": goMod, base + ".zip": archive.Bytes(), base + ".info": info}
	if isLatest {
		files["@v/list"], files["@latest"] = nil, info // the list is for tagged versions
	}
	if err := writeModuleFiles(dir, v.Path, files); err != nil {
		return nil, err
	}
	return r.pinsIn(name, goMod)
}

func versionInfo(version string) ([]byte, error) {
	when, err := module.PseudoVersionTime(version)
	if err != nil {
		return nil, err
	}
	return json.Marshal(struct {
		Version string
		Time    time.Time
	}{version, when})
}

func writeModuleFiles(proxy, modulePath string, files map[string][]byte) error {
	escaped, err := module.EscapePath(modulePath)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(proxy, escaped, "@v"), 0o777); err != nil {
		return err
	}
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(proxy, escaped, name), data, 0o666); err != nil {
			return err
		}
	}
	return nil
}

// pinsIn returns the released siblings that a go.mod requires.
func (r *Repo) pinsIn(name string, goMod []byte) (pins []module.Version, err error) {
	file, err := modfile.ParseLax(name+"/go.mod", goMod, nil)
	if err != nil {
		return nil, err
	}
	for _, required := range file.Require {
		if _, local := r.ws.Local(required.Mod.Path); local && !module.IsZeroPseudoVersion(required.Mod.Version) {
			pins = append(pins, required.Mod)
		}
	}
	return pins, nil
}
