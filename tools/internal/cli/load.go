package cli

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/tools/internal/subject"
	"github.com/residua/residua/x64native/jit"
	"github.com/residua/residua/x64native/pipeline"
	"github.com/residua/residua/x64target"
)

// A loader holds the flags that say what to compile and how.
type loader struct {
	static [][2]string
	size   *int
	target x64target.Target
}

func newLoader(flags *flag.FlagSet) *loader {
	l := &loader{size: sizeFlag(flags)}
	flags.Func("static", "make a parameter or a field of one static, as `NAME=VALUE`; may be repeated", func(s string) error {
		name, value, ok := strings.Cut(s, "=")
		if !ok {
			return errors.New("expected NAME=VALUE")
		}
		l.static = append(l.static, [2]string{name, value})
		return nil
	})
	return l
}

// sizeFlag declares the flag for the Size of core.Limits.
func sizeFlag(flags *flag.FlagSet) *int {
	size := core.DefaultSize
	flags.Func("max-size", fmt.Sprintf("allow a program this many `instructions` (default %d)", size), func(s string) (err error) {
		size, err = strconv.Atoi(s)
		if err != nil || size <= 0 {
			return errors.New("expected a positive number")
		}
		return nil
	})
	return &size
}

func (l *loader) withTarget(flags *flag.FlagSet) *loader {
	flags.TextVar(&l.target, "target", pipeline.HostTarget(), "the instruction `set`: baseline, avx2 or avx512")
	return l
}

// load reads the operands FILE FUNC, and returns those that follow.
func (l *loader) load(e *env, operands []string) (s *subject.Subject, rest []string, err error) {
	if len(operands) < 2 {
		return nil, nil, errOperands
	}
	e.files, err = subject.ReadFiles(operands[0])
	if err != nil {
		return nil, nil, err
	}
	s, err = subject.LoadWithin(core.Limits{Context: e.ctx, Size: *l.size}, subject.Spec{Files: e.files, Entry: operands[1]})
	if err != nil {
		return nil, nil, err
	}
	for _, static := range l.static {
		if err := s.SetStatic(static[0], static[1]); err != nil {
			return nil, nil, err
		}
	}
	return s, operands[2:], nil
}

// checkOutput refuses an output file that is one of those that were loaded, or of the other inputs.
func (l *loader) checkOutput(e *env, output string, inputs ...string) error {
	for _, f := range e.files {
		inputs = append(inputs, f.Name)
	}
	for _, static := range l.static {
		if name, isFile := strings.CutPrefix(static[1], "@"); isFile {
			inputs = append(inputs, name)
		}
	}
	target, _ := os.Stat(output) // If there is none, it is the same as no file.
	for _, name := range inputs {
		if input, _ := os.Stat(name); os.SameFile(input, target) {
			return &subject.InputError{What: output, Err: errors.New("the output would replace an input")}
		}
	}
	return nil
}

// options returns the jit options that the flags ask for.
func (l *loader) options() []jit.Option {
	if l.target == pipeline.HostTarget() {
		return nil
	}
	return []jit.Option{jit.Target(l.target), jit.RequireNative()}
}
