// Package driver is the part that the programs in drivers share, and the way to talk to one.
//
// A driver runs guests on one VM through its public API alone, so the same source builds on the
// untouched VM and on the one with a JIT. Given files, it runs them and prints their output.
// Given none, it answers each Request on its standard input with a Reply, both in JSON.
package driver

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime/pprof"
	"strings"
	"sync"
	"time"
)

// A Compiler turns a guest's source into the VM's code.
type Compiler func(source string) (Program, error)

// A Program runs on a new instance of the VM, and may do so on many goroutines at once. It stops when ctx is done.
// A positive limit bounds what that VM can bound: steps, allocations or the depth of its stack.
type Program func(ctx context.Context, limit int, out io.Writer) error

// A Request asks for one guest to be compiled and run.
type Request struct {
	Source     string
	Limit      int           `json:",omitempty"`
	Timeout    time.Duration `json:",omitempty"`
	Goroutines int           `json:",omitempty"` // how many run the one compiled program at once, if more than one
	Measure    bool          `json:",omitempty"` // whether to fill in the reply's Usage
	Rest       time.Duration `json:",omitempty"` // for how long to stay idle before that
}

// A Reply says what came of a Request.
type Reply struct {
	Output  string // what each run printed, and the error or panic that ended it
	Invalid bool   `json:",omitempty"` // the guest did not compile, and Output says why
	Elapsed time.Duration
	Usage   Usage `json:",omitzero"`
}

// Main is a driver's main function.
func Main(compile Compiler) {
	profile := flag.String("cpuprofile", "", "write a CPU profile to this `file`")
	flag.Parse()
	if err := compile.serve(*profile, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func (c Compiler) serve(profile string, files []string) error {
	if profile != "" {
		file, err := os.Create(profile)
		if err != nil {
			return err
		}
		defer file.Close()
		if err := pprof.StartCPUProfile(file); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}
	if len(files) == 0 {
		return c.serveRequests()
	}
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		fmt.Print(c.answer(Request{Source: string(source)}).Output)
	}
	return nil
}

func (c Compiler) serveRequests() error {
	requests, replies := json.NewDecoder(bufio.NewReader(os.Stdin)), json.NewEncoder(os.Stdout)
	for {
		var request Request
		if err := requests.Decode(&request); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		reply := c.answer(request)
		if request.Measure {
			reply.Usage = measure(request.Rest)
		}
		if err := replies.Encode(reply); err != nil {
			return err
		}
	}
}

func (c Compiler) answer(r Request) Reply {
	start := time.Now()
	program, err := c(r.Source)
	if err != nil {
		return Reply{Output: err.Error() + "\n", Invalid: true}
	}
	outputs := make([]string, max(r.Goroutines, 1))
	var others sync.WaitGroup
	for i := 1; i < len(outputs); i++ {
		others.Go(func() { outputs[i] = program.output(r) })
	}
	outputs[0] = program.output(r)
	others.Wait()
	return Reply{Output: strings.Join(outputs, ""), Elapsed: time.Since(start)}
}

func (p Program) output(r Request) (output string) {
	ctx := context.Background()
	if r.Timeout > 0 {
		timed, stop := context.WithTimeout(ctx, r.Timeout)
		defer stop()
		ctx = timed
	}
	var out strings.Builder
	defer func() {
		if value := recover(); value != nil {
			fmt.Fprintf(&out, "panic: %T: %v\n", value, value)
		}
		output = out.String()
	}()
	if err := p(ctx, r.Limit, &out); err != nil {
		fmt.Fprintln(&out, "error:", err)
	}
	return
}
