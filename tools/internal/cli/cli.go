// Package cli is the residua command: its subcommands, help, messages and exit codes.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/residua/residua/tools/internal/subject"
)

// A command is a subcommand. Its setup declares its flags, and returns what to do once they are parsed.
type command struct {
	name, operands string
	summary        string
	details        string
	examples       []string
	setup          func(*flag.FlagSet) action
}

type action func(e *env, operands []string) error

func commands() []command {
	return []command{runCommand(), checkCommand(), generateCommand(), explainCommand(), benchCommand(), mutateCommand(),
		attestCommand(), verifyCommand(), importsCommand(), demoCommand(), versionCommand()}
}

// env is what a subcommand runs in.
type env struct {
	ctx            context.Context
	stdout, stderr io.Writer
	json           bool
	files          []subject.File // the source that has been read, for showing its lines in messages
	progress       progress
}

// grace is how long work that does not watch its context may go on after an interrupt.
const grace = 500 * time.Millisecond

// Main runs the command and returns its exit code.
func Main(args []string) int {
	if len(args) > 0 && args[0] == "worker" {
		return serve(args[1:])
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	e := &env{ctx: ctx, stdout: os.Stdout, stderr: os.Stderr, progress: newProgress(os.Stderr)}
	done := make(chan error, 1)
	go func() { done <- e.dispatch(args) }()
	select {
	case err := <-done:
		return e.finish(err)
	case <-ctx.Done():
	}
	select {
	case <-done:
	case <-time.After(grace):
	}
	fmt.Fprintln(os.Stderr, "\nresidua: interrupted")
	return exitInterrupted
}

func (e *env) dispatch(args []string) error {
	if len(args) == 0 {
		overview(e.stderr)
		return usageError{}
	}
	switch args[0] {
	case "help", "-h", "-help", "--help":
		if len(args) == 1 {
			overview(e.stdout)
			return nil
		}
		args = []string{args[1], "-help"}
	case "-version", "--version":
		args[0] = "version"
	}
	all := commands()
	i := slices.IndexFunc(all, func(c command) bool { return c.name == args[0] })
	if i < 0 {
		return usageError{msg: fmt.Sprintf("there is no command %q", args[0])}
	}
	c, flags := all[i], flag.NewFlagSet(args[0], flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.BoolVar(&e.json, "json", false, "print one JSON object, for errors too")
	run := c.setup(flags)
	operands, err := parse(flags, args[1:])
	if errors.Is(err, flag.ErrHelp) {
		c.help(e.stdout, flags)
		return nil
	} else if err != nil {
		return usageError{c.name, err.Error()}
	}
	err = run(e, operands)
	if errors.Is(err, errOperands) {
		return usageError{c.name, fmt.Sprintf("usage: residua %s [flags] %s", c.name, c.operands)}
	}
	return err
}

// parse lets flags come after operands too. There a word is a flag only if it names one, so that -3 and -Inf are values.
func parse(flags *flag.FlagSet, args []string) (operands []string, err error) {
	for len(args) > 0 {
		if args[0] == "--" {
			return append(operands, args[1:]...), nil
		}
		name, _, hasValue := strings.Cut(strings.TrimLeft(args[0], "-"), "=")
		f, n := flags.Lookup(name), 1
		if !strings.HasPrefix(args[0], "-") || f == nil && name != "h" && name != "help" && len(operands) > 0 {
			operands, args = append(operands, args[0]), args[1:]
			continue
		}
		if f != nil && !hasValue && !isSwitch(f) {
			n = min(2, len(args))
		}
		if err := flags.Parse(args[:n]); err != nil {
			return nil, err
		}
		args = args[n:]
	}
	return operands, nil
}

func isSwitch(f *flag.Flag) bool {
	_, ok := f.Value.(interface{ IsBoolFlag() bool })
	return ok
}

// print writes a command's result: the value as JSON if that was asked for, and else the text.
func (e *env) print(value any, text string) error {
	e.progress.clear()
	if !e.json {
		_, err := io.WriteString(e.stdout, text)
		return err
	}
	out := json.NewEncoder(e.stdout)
	out.SetEscapeHTML(false)
	return out.Encode(value)
}
