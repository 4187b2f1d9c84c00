// Package attest makes, stores and rechecks evidence files: the work behind
// `residua attest` and `residua verify`.
package attest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/residua/residua/tools/internal/atomicfile"
	"github.com/residua/residua/tools/internal/subject"
	"github.com/residua/residua/tools/internal/values"
	"github.com/residua/residua/x64native/candidate"
	"github.com/residua/residua/x64native/failure"
	"github.com/residua/residua/x64process"
	"github.com/residua/residua/x64process/qualify"
)

const (
	format = "residua-evidence"
	// Version is that of the file's format.
	Version = 1
)

// File is evidence together with all that is needed to recheck it. It holds either Report or Qualification.
type File struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Job
	Report        *x64process.Report `json:"report,omitempty"`
	Qualification *qualify.Report    `json:"qualification,omitempty"`
}

// Job says what is attested. It is source and data, never code. The zero Job is the 51 conformance cases.
type Job struct {
	Suite     *UserSuite        `json:"suite,omitempty"`
	Candidate *candidate.Frozen `json:"candidate,omitempty"`
}

// Write stores the file under a name, which afterwards holds either all of it or what it held before.
func (f *File) Write(name string) error {
	data, err := json.MarshalIndent(f, "", "\t")
	if err != nil {
		return err
	}
	return atomicfile.Write(name, append(data, '\n'))
}

// Read loads an evidence file. It checks the form only; Verify checks the content.
func Read(name string) (*File, error) {
	data, err := subject.ReadAtMost(name, maxFileSize)
	if err != nil {
		return nil, err
	}
	f, err := parse(bytes.TrimPrefix(data, []byte("\uFEFF")))
	if err != nil {
		return nil, failure.MalformedRecord.With("%s: %w", name, err)
	}
	return f, nil
}

// maxFileSize has room for the longest list of cases, with their records.
const maxFileSize = 2 * subject.MaxFileSize

// outline is a file with its lists counted and not decoded, since a record takes far more memory than the `{}` that can stand for it.
type outline struct {
	Format  string
	Version int
	Suite   struct{ Files, Static count }
	Report  struct {
		Results  struct{ Executions, Correspondences count }
		Receipts count
	}
	Candidate     struct{ Selected count }
	Qualification struct{ Receipts count }
}

// count refuses a list that is longer than a suite.
type count struct{}

func (*count) UnmarshalJSON(data []byte) error {
	if list := values.JSON(data); list.IsList() && list.Len() > maxCases() {
		return failure.LimitExceeded.With("a list of %d items, where the most is %d", list.Len(), maxCases())
	}
	return nil
}

func parse(data []byte) (*File, error) {
	if err := values.CheckEncoding(data); err != nil {
		return nil, err
	}
	var header outline
	err := json.Unmarshal(data, &header)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
	}
	mistyped, _ := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case errors.Is(err, failure.LimitExceeded):
		return nil, err
	case header.Format != format:
		return nil, errors.New("it is not an evidence file")
	case mistyped != nil && mistyped.Field == "Version":
		return nil, errors.New("its version is not a whole number")
	case header.Version != Version:
		return nil, fmt.Errorf("its format has version %d, and this release reads version %d", header.Version, Version)
	}
	d := json.NewDecoder(bytes.NewReader(data))
	d.DisallowUnknownFields()
	f := new(File)
	if err := d.Decode(f); err != nil {
		return nil, err
	}
	if err := f.checkParts(); err != nil {
		return nil, err
	}
	return f, checkExact(data, f)
}

func (f *File) checkParts() error {
	if (f.Report == nil) == (f.Qualification == nil) || (f.Qualification == nil) != (f.Candidate == nil) {
		return errors.New("it must hold either a report, or a candidate and its qualification")
	}
	return nil
}
