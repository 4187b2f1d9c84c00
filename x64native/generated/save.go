package generated

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// A saver keeps the reports in a file, for RESIDUA=save=FILE. Go runs nothing at a process's exit, so it writes them again and again.
type saver struct {
	name string
	last []byte // what the file holds
}

// The time between two saves is a fiftieth of the run so far, within these bounds.
const (
	shortestSavePeriod = 10 * time.Millisecond
	longestSavePeriod  = time.Second
)

// startSaving replaces the file at once, so that it never holds an earlier run, and then in the background.
func startSaving(name string) {
	s, err := newSaver(name)
	if err != nil {
		complainOfSaving(err)
		return
	}
	go func() { complainOfSaving(s.keepSaving()) }()
}

func complainOfSaving(err error) {
	fmt.Fprintf(os.Stderr, "residua: the reports cannot be saved: %v\n", err)
}

func newSaver(name string) (*saver, error) {
	if name == "" {
		return nil, errors.New("write RESIDUA=save=FILE")
	}
	name, err := filepath.Abs(name) // The program may change its directory.
	if err != nil {
		return nil, err
	}
	// Renaming would put a file in the place of a device or a link.
	if info, err := os.Lstat(name); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", name)
	}
	s := &saver{name: name}
	return s, s.save(nil)
}

// keepSaving returns only after an error.
func (s *saver) keepSaving() (err error) {
	for start := time.Now(); err == nil; {
		time.Sleep(min(max(time.Since(start)/50, shortestSavePeriod), longestSavePeriod))
		err = s.save(Reports())
	}
	return err
}

// save replaces the file in one step, since the process may end at any moment.
func (s *saver) save(reports []Report) error {
	data, err := json.Marshal(append([]Report{}, reports...))
	if err != nil || bytes.Equal(data, s.last) {
		return err
	}
	s.last = data
	temporary := fmt.Sprintf("%s.%d.tmp", s.name, os.Getpid())
	err = os.WriteFile(temporary, data, 0o666)
	if err == nil {
		err = os.Rename(temporary, s.name)
	}
	if err != nil {
		os.Remove(temporary) // It may not be there.
	}
	return err
}
