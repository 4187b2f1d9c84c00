// Package atomicfile writes a file so that a reader, or a crash, never finds half of it.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces the named file by one that holds data. It follows a symbolic
// link, and writes straight to what is no regular file, such as a pipe.
func Write(name string, data []byte) error {
	mode := fs.FileMode(0o666)
	if info, err := os.Stat(name); err == nil {
		mode = info.Mode()
		if !mode.IsRegular() {
			return os.WriteFile(name, data, 0)
		}
		name, err = filepath.EvalSymlinks(name)
		if err != nil {
			return err
		}
	}
	temporary := filepath.Join(filepath.Dir(name), "."+rand.Text()+".tmp")
	f, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", name, errors.Unwrap(err))
	}
	_, err = f.Write(data)
	err = errors.Join(err, f.Sync(), f.Close())
	if err == nil {
		err = os.Rename(temporary, name)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temporary))
	}
	return nil
}
