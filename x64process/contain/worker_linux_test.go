package contain

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

const workerVariable = "CONTAIN_TEST_WORKER"

// worker is this test binary, told to perform the given steps and exit.
func worker(steps ...string) Command {
	return Command{Path: os.Args[0], Args: steps, Env: []string{workerVariable + "=1", "GORACE=atexit_sleep_ms=0"}}
}

func TestMain(m *testing.M) {
	if os.Getenv(workerVariable) == "" {
		os.Exit(m.Run())
	}
	for _, step := range os.Args[1:] {
		perform(step)
	}
	syscall.Exit(0) // os.Exit would print a warning under -cover
}

func perform(step string) {
	verb, operand, _ := strings.Cut(step, "=")
	n, _ := strconv.Atoi(operand)
	switch verb {
	case "output":
		fmt.Print(strings.Repeat("o", n))
	case "diagnostic":
		fmt.Fprint(os.Stderr, strings.Repeat("d", n))
	case "lines":
		fmt.Fprint(os.Stderr, strings.Repeat("d\n", n))
	case "echo":
		io.Copy(os.Stdout, os.Stdin)
	case "flood":
		for {
			fmt.Print("flood")
		}
	case "close":
		os.Stdout.Close()
		os.Stderr.Close()
	case "env":
		fmt.Print(os.Getenv(operand))
	case "group":
		fmt.Print(syscall.Getpgrp() == os.Getpid())
	case "exit":
		syscall.Exit(n)
	case "signal":
		syscall.Kill(os.Getpid(), syscall.Signal(n))
		fallthrough
	case "hang":
		time.Sleep(time.Minute)
	case "descendant":
		startDescendant(operand)
	default:
		panic("unknown step " + step)
	}
}

// startDescendant leaves a process behind and reports its ID on standard error.
func startDescendant(mode string) {
	cmd := exec.Command(os.Args[0], "hang")
	if mode != "quiet" {
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: mode == "escaped"}
	if err := cmd.Start(); err != nil {
		panic(err)
	}
	fmt.Fprint(os.Stderr, cmd.Process.Pid)
}
