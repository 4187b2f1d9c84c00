package cli

import (
	"flag"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/residua/residua/tools/internal/subject"
	"github.com/residua/residua/tools/internal/values"
	"github.com/residua/residua/x64native/jit"
)

func benchCommand() command {
	return command{
		name: "bench", operands: "FILE FUNC [VALUE]...", summary: "time a function's compilation and its calls",
		details: "Times the compilation of FUNC, and its calls natively and on Residua's reference\ninterpreter. Each figure is the least of several interleaved rounds. Every call\n" +
			"gets the same arguments, and the engines must agree. To compare with the code of\ngo build, write a Go benchmark that calls the function through jit.Bind.\n\n" + valuesHelp,
		examples: []string{"bench fib.go Fib 30", "bench -static code=@prog.json vm.go Run @input.json"},
		setup: func(flags *flag.FlagSet) action {
			l := newLoader(flags).withTarget(flags)
			rounds := flags.Uint("rounds", 10, "the `number` of rounds")
			return func(e *env, operands []string) error { return bench(e, l, operands, int(max(*rounds, 1))) }
		},
	}
}

// A trial does some work, and says how long one piece of it took.
type trial func() (time.Duration, error)

// timed returns the trial that does work once.
func timed(work func() error) trial {
	return func() (time.Duration, error) {
		start := time.Now()
		err := work()
		return time.Since(start), err
	}
}

// least runs the trials in turn for so many rounds, and returns the best time of each.
func (e *env) least(rounds int, trials ...trial) ([]time.Duration, error) {
	best := slices.Repeat([]time.Duration{math.MaxInt64}, len(trials))
	for round := range rounds {
		e.progress.show("rounds", round, rounds)
		for i, t := range trials {
			d, err := t()
			if err != nil {
				return nil, err
			}
			best[i] = min(best[i], max(d, 1))
		}
	}
	return best, nil
}

func bench(e *env, l *loader, operands []string, rounds int) error {
	s, words, err := l.load(e, operands)
	if err != nil {
		return err
	}
	native, err := s.Compile(append(l.options(), jit.RequireNative())...)
	if err != nil {
		return err
	}
	defer native.Close()
	interpreted, err := s.Compile(jit.Interpret())
	if err != nil {
		return err
	}
	defer interpreted.Close()
	nativeTrial, got, err := e.callTrial(s, native, words)
	if err != nil {
		return err
	}
	interpretedTrial, want, err := e.callTrial(s, interpreted, words)
	if err != nil {
		return err
	}
	if values.Digest(got) != values.Digest(want) {
		gotText, _ := values.Prefix(got, 200)
		wantText, _ := values.Prefix(want, 200)
		return fmt.Errorf("the engines disagree on [results, arguments]: native code gives %s, and the interpreter %s", gotText, wantText)
	}
	frontEnd := timed(func() error {
		_, err := subject.LoadWithin(s.Limits, subject.Spec{Files: s.Files, Entry: s.Entry})
		return err
	})
	compile := timed(func() error {
		unit, err := s.Compile(l.options()...)
		if err == nil {
			err = unit.Close()
		}
		return err
	})
	times, err := e.least(rounds, frontEnd, compile, nativeTrial, interpretedTrial)
	if err != nil {
		return err
	}
	return e.print(
		map[string]time.Duration{"frontEndNs": times[0], "compileNs": times[1], "nativeNs": times[2], "interpreterNs": times[3]},
		fmt.Sprintf("source to Core  %10s\nCore to code    %10s\nnative call     %10s\nCore interpreter%10s  (%.1fx as long)\n",
			brief(times[0]), brief(times[1]), brief(times[2]), brief(times[3]), float64(times[3])/float64(times[2])))
}

// batchTime is about how long a batch of short calls takes.
const batchTime = 2 * time.Millisecond

// callTrial makes a first call, and returns its results and its arguments afterwards.
func (e *env) callTrial(s *subject.Subject, unit *jit.Unit, words []string) (t trial, outcome []any, err error) {
	args, err := s.Args(words)
	if err != nil {
		return nil, nil, err
	}
	before, start := values.Digest(args), time.Now()
	results, err := unit.Call(e.ctx, args...)
	batch, after := 1+batchTime/max(time.Since(start), time.Microsecond), values.Digest(args)
	if after != before {
		batch = 1 // Each call needs its arguments afresh.
	}
	outcome = []any{results, args}
	return func() (_ time.Duration, err error) {
		if after != before {
			args, err = s.Args(words)
			if err != nil {
				return 0, err
			}
		}
		start := time.Now()
		for i := batch; i > 0 && err == nil; i-- {
			_, err = unit.Call(e.ctx, args...)
		}
		return time.Since(start) / batch, err
	}, outcome, err
}

// brief rounds a duration to three digits.
func brief(d time.Duration) time.Duration {
	unit := time.Duration(1)
	for d/unit >= 1000 {
		unit *= 10
	}
	return d.Round(unit)
}
