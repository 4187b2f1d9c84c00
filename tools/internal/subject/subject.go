// Package subject loads what a command works on: a function in Go or Core
// source, with its static arguments.
package subject

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/core/specialize"
	"github.com/residua/residua/tools/internal/values"
	"github.com/residua/residua/x64native/jit"
)

// Spec is a subject as text. It is what children are given, and what evidence files keep.
type Spec struct {
	Files  []File   `json:"files"`
	Entry  string   `json:"entry"`
	Static []Static `json:"static,omitempty"`
}

// File is a source file: the one file of Core text, or one of a Go package.
type File struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Static is a static argument.
type Static struct {
	Name  string `json:"name"`  // a parameter, or a path to a field of one
	Value string `json:"value"` // JSON
}

// InputError is a file or argument that cannot be used.
type InputError struct {
	What string // such as "argument n"
	Err  error
}

func (e *InputError) Error() string { return e.What + ": " + e.Err.Error() }

// Unwrap returns the cause.
func (e *InputError) Unwrap() error { return e.Err }

// ReadFiles reads a .core file, or a .go file or directory as [gosrc.ReadPackage] does.
func ReadFiles(path string) ([]File, error) {
	info, err := os.Stat(path)
	switch ext := strings.ToLower(filepath.Ext(path)); {
	case err != nil:
		return nil, &InputError{path, errors.Unwrap(err)}
	case info.IsDir() || ext == ".go":
		return readPackage(path)
	case ext != ".core":
		return nil, &InputError{path, errors.New("expected a .go file, a .core file, or the directory of a Go package")}
	}
	text, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	return []File{{path, string(text)}}, nil
}

func readPackage(path string) ([]File, error) {
	read, err := gosrc.ReadPackage(path)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, &InputError{failed.Path, failed.Err}
	}
	files := make([]File, len(read))
	for i, f := range read {
		files[i] = File{f.Name, string(f.Source)}
	}
	return files, err
}

// MaxFileSize is the size of the largest file that is read.
const MaxFileSize = 256 << 20

// ReadFile reads a user's file.
func ReadFile(name string) ([]byte, error) { return ReadAtMost(name, MaxFileSize) }

// ReadAtMost reads a file that may have up to limit bytes.
func ReadAtMost(name string, limit int64) ([]byte, error) {
	var data []byte
	f, err := os.Open(name)
	if err == nil {
		defer f.Close()
		data, err = io.ReadAll(io.LimitReader(f, limit+1))
	}
	if err != nil {
		return nil, &InputError{name, errors.Unwrap(err)}
	}
	if int64(len(data)) > limit {
		return nil, &InputError{name, fmt.Errorf("the file is larger than %d MiB", limit>>20)}
	}
	return data, nil
}

// IsCore reports whether the files are Core text and not Go.
func IsCore(files []File) bool {
	return len(files) == 1 && strings.EqualFold(filepath.Ext(files[0].Name), ".core")
}

// GoFiles returns the files as package gosrc takes them.
func GoFiles(files []File) []gosrc.File {
	converted := make([]gosrc.File, len(files))
	for i, f := range files {
		converted[i] = gosrc.File{Name: f.Name, Source: []byte(f.Text)}
	}
	return converted
}

// Subject is a Spec that has been compiled to Core.
type Subject struct {
	Files   []File
	Entry   string
	Program *core.Program
	Limits  core.Limits

	statics []static
	reader  values.Reader // of the static arguments
}

type static struct {
	name  string
	value any
}

// Spec returns the subject as text, unless that of its static arguments is longer than limit.
func (s *Subject) Spec(limit int) (Spec, error) {
	spec, room := Spec{Files: s.Files, Entry: s.Entry}, limit
	for _, arg := range s.statics {
		text, whole := values.Prefix(arg.value, room)
		if !whole {
			return Spec{}, &InputError{"static " + arg.name, fmt.Errorf("the static arguments take more than %d bytes as JSON", limit)}
		}
		spec.Static, room = append(spec.Static, Static{arg.name, text}), room-len(text)
	}
	return spec, nil
}

// Statics returns the static arguments for people to read, each cut short after limit bytes.
func (s *Subject) Statics(limit int) (list []Static) {
	for _, arg := range s.statics {
		text, whole := values.Prefix(arg.value, limit)
		if !whole {
			text += "…"
		}
		list = append(list, Static{arg.name, text})
	}
	return list
}

// Load compiles a stored spec's source and reads its static arguments. Core text may have any size, as for [core.Parse].
func Load(spec Spec) (*Subject, error) {
	limits := core.Limits{Context: context.Background()}
	if IsCore(spec.Files) {
		limits.Size = math.MaxInt
	}
	return LoadWithin(limits, spec)
}

// LoadWithin is Load under limits, which also apply to the subject's later compilations.
func LoadWithin(limits core.Limits, spec Spec) (s *Subject, err error) {
	s = &Subject{Files: spec.Files, Entry: spec.Entry, Limits: limits}
	if IsCore(s.Files) {
		s.Program, err = core.ParseWithin(limits, s.Files[0].Name, []byte(s.Files[0].Text))
	} else {
		s.Program, err = gosrc.CompileWithin(limits, GoFiles(s.Files), s.Entry)
	}
	if err != nil {
		return nil, err
	}
	if s.Program.Func(s.Entry) < 0 {
		return nil, &core.CompileError{Pos: core.Position{File: s.Files[0].Name}, Msg: fmt.Sprintf("there is no function %q", s.Entry)}
	}
	for _, static := range spec.Static {
		if err := s.addStatic(static.Name, func(t reflect.Type) (any, error) { return s.reader.Parse([]byte(static.Value), t) }); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// SetStatic makes a parameter static, given a value as a command line has it.
func (s *Subject) SetStatic(name, word string) error {
	return s.addStatic(name, func(t reflect.Type) (any, error) { return parseWord(&s.reader, word, t) })
}

func (s *Subject) addStatic(name string, read func(reflect.Type) (any, error)) error {
	t, err := specialize.TypeOf(s.Program, s.Entry, name)
	if err != nil {
		if request, ok := errors.AsType[*specialize.RequestError](err); ok {
			err = request.Err // without the path, which the InputError gives
		}
		return &InputError{"static " + name, err}
	}
	value, err := Param{"static " + name, t}.Read(read)
	if err != nil {
		return err
	}
	s.statics = append(s.statics, static{name, value})
	return nil
}

// Options returns the options that fix the static arguments, and then any others.
func (s *Subject) Options(others ...jit.Option) (options []jit.Option) {
	options = append(options, jit.Context(s.Limits.Context), jit.MaxSize(s.Limits.Size))
	for _, arg := range s.statics {
		options = append(options, jit.Static(arg.name, arg.value))
	}
	return append(options, others...)
}

// Compile makes a unit of the subject, with its static arguments and any further options.
func (s *Subject) Compile(options ...jit.Option) (*jit.Unit, error) {
	return jit.Compile(s.Program, s.Entry, s.Options(options...)...)
}

// Translate is the first stage of Compile, which needs no host functions.
func (s *Subject) Translate(options ...jit.Option) (*jit.Compiled, error) {
	return jit.Translate(s.Program, s.Entry, s.Options(options...)...)
}

// Residual returns the program as specialized to the static arguments.
func (s *Subject) Residual() (*core.Program, error) {
	var stages jit.Stages
	_, err := s.Translate(jit.Interpret(), jit.Trace(&stages))
	return stages.Core, err
}

// Param is a parameter that a call must supply.
type Param struct {
	Name string
	Type *core.Type
}

// Params returns the parameters that are not wholly static.
func (s *Subject) Params() (params []Param) {
	f := s.Program.Funcs[s.Program.Func(s.Entry)]
	for i, v := range f.Params() {
		p := Param{fmt.Sprint("#", i+1), f.Types[v]}
		if i < len(f.ParamNames) && f.ParamNames[i] != "" {
			p.Name = f.ParamNames[i]
		}
		if !slices.ContainsFunc(s.statics, func(arg static) bool { return arg.name == p.Name }) {
			params = append(params, p)
		}
	}
	return params
}

// Read gets a value for the parameter from read, which is told the Go type that it must have.
func (p Param) Read(read func(reflect.Type) (any, error)) (value any, err error) {
	t, err := jit.GoType(p.Type)
	if err == nil {
		value, err = read(t)
	}
	if err != nil {
		return nil, &InputError{p.Name, err}
	}
	return value, nil
}

// CheckCount reports whether a call has a value for each parameter.
func (s *Subject) CheckCount(n int) error {
	params := s.Params()
	if n == len(params) {
		return nil
	}
	var list []string
	for _, p := range params {
		list = append(list, fmt.Sprint(p.Name, " ", p.Type))
	}
	return &InputError{s.Entry, fmt.Errorf("needs a value for each of (%s), and got %d", strings.Join(list, ", "), n)}
}

// Args reads the values of a call as a command line has them.
func (s *Subject) Args(words []string) ([]any, error) {
	if err := s.CheckCount(len(words)); err != nil {
		return nil, err
	}
	args, reader := make([]any, len(words)), s.reader
	for i, p := range s.Params() {
		p.Name = "argument " + p.Name
		var err error
		args[i], err = p.Read(func(t reflect.Type) (any, error) { return parseWord(&reader, words[i], t) })
		if err != nil {
			return nil, err
		}
	}
	return args, nil
}

// parseWord reads JSON, or after an @ the name of a file. A string or a slice of
// bytes takes a file's bytes as they are, and also a word that is not JSON.
func parseWord(reader *values.Reader, word string, t reflect.Type) (any, error) {
	name, isFile := strings.CutPrefix(word, "@")
	if !isFile {
		if _, err := values.Check([]byte(word)); err != nil && values.IsText(t) && !strings.HasPrefix(word, `"`) && !strings.HasPrefix(word, "[") {
			return values.FromText([]byte(word), t), nil
		}
		value, err := reader.Parse([]byte(word), t)
		if err != nil {
			if info, statErr := os.Stat(word); statErr == nil && !info.IsDir() {
				err = fmt.Errorf("%w; to read the file, write @%s", err, word)
			}
		}
		return value, err
	}
	data, err := ReadFile(name)
	if err != nil {
		return nil, err
	}
	if values.IsText(t) {
		return values.FromText(data, t), nil
	}
	value, err := reader.Parse(data, t)
	if err != nil {
		return nil, &InputError{name, err}
	}
	return value, nil
}
