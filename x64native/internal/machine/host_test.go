//go:build linux && amd64 && !residua_portable

package machine_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/x64native/jit"
)

var background = context.Background()

const childVariable = "RESIDUA_TEST_CHILD"

// child returns a command that runs the current test again in a process of its own, or nil in that process.
func child(t *testing.T) *exec.Cmd {
	if os.Getenv(childVariable) != "" {
		return nil
	}
	cmd := exec.Command(os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), childVariable+"=1")
	return cmd
}

// inChild runs a test that changes its process for good.
func inChild(t *testing.T, test func()) {
	cmd := child(t)
	if cmd == nil {
		test()
		return
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	if strings.Contains(string(out), "--- SKIP") {
		t.Skipf("%s", out)
	}
}

// filterExecutable has the kernel fail each mprotect that asks for PROT_EXEC, in every thread.
func filterExecutable() error {
	const load, equal, hasBits, give = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ, unix.BPF_JMP | unix.BPF_JSET, unix.BPF_RET
	const number, thirdArgument = 0, 32
	filter := []unix.SockFilter{
		{Code: load, K: number}, {Code: equal, K: unix.SYS_MPROTECT, Jf: 3},
		{Code: load, K: thirdArgument}, {Code: hasBits, K: unix.PROT_EXEC, Jf: 1},
		{Code: give, K: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)}, {Code: give, K: unix.SECCOMP_RET_ALLOW},
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(program))); errno != 0 {
		return errno
	}
	return nil
}

func TestDeniedExecutableMemoryFallsBack(t *testing.T) {
	const src = "func F(x int) int { return x + 1 }"
	for name, deny := range map[string]func() error{
		"mdwe":    func() error { return unix.Prctl(unix.PR_SET_MDWE, unix.PR_MDWE_REFUSE_EXEC_GAIN, 0, 0, 0) },
		"seccomp": filterExecutable,
	} {
		t.Run(name, func(t *testing.T) {
			inChild(t, func() {
				earlier := compile(src)
				if err := deny(); err != nil {
					t.Skip("the kernel cannot deny it:", err)
				}
				for u, want := range map[*jit.Unit]jit.Engine{earlier: jit.Native, compile(src): jit.Interpreter, compile(src, jit.Tiered(1)): jit.Interpreter} {
					got, err := u.Call(background, 1)
					if err := errors.Join(err, u.Wait(background)); err != nil || got[0] != 2 || u.Engine() != want {
						t.Errorf("got %v and %v on %v, want 2 on %v", got, err, u.Engine(), want)
					}
				}
				_, err := jit.Compile(must(gosrc.Compile("p.go", []byte("package p;"+src))), "F", jit.RequireNative())
				if !errors.Is(err, jit.ErrUnsupported) {
					t.Errorf("RequireNative gave %v", err)
				}
			})
		})
	}
}

// truncatedFile maps two pages of a file that has only one.
func truncatedFile(t *testing.T, protection int) []byte {
	file := must(os.Create(filepath.Join(t.TempDir(), "file")))
	defer file.Close()
	must(0, file.Truncate(4096))
	mapped := must(unix.Mmap(int(file.Fd()), 0, 8192, protection, unix.MAP_SHARED))
	t.Cleanup(func() { unix.Munmap(mapped) })
	return mapped
}

func TestFaultIsAPanic(t *testing.T) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	writable, readOnly := truncatedFile(t, unix.PROT_READ|unix.PROT_WRITE), truncatedFile(t, unix.PROT_READ)
	for _, c := range []struct {
		name, body string
		memory     []byte
		page       int // where it faults
	}{
		{"leaf", "return int(b[len(b)-1])", writable, 1},
		{"floats", "return int(float64(len(b))/3) + int(b[len(b)-1])", writable, 1},
		{"vector loop", "n := 0; for _, x := range b { n += int(x) }; return n", writable, 1},
		{"copy", "return copy(b, b[1:])", writable, 1},
		{"after a host", "return id(0) + int(b[id(len(b)-1)])", writable, 1},
		{"deep", "return down(b, 8*len(b)-1, 0) }\nfunc down(b []byte, n, i int) int { if i > n { return 0 }; x := int(b[i/8]); return down(b, n, i+1)/2 ^ x", writable, 1},
		{"read-only", "b[0] = 0; return 0", readOnly, 0},
	} {
		for engine, option := range map[string]jit.Option{"native": jit.RequireNative(), "interpreter": jit.Interpret()} {
			id := jit.Grant("id", func(x int) int { return x })
			f := must(jit.Bind[[]byte, int](compile("func id(int) int\nfunc F(b []byte) int { "+c.body+" }", id, option)))
			caught := func() (caught any) {
				defer func() {
					runtime.GC() // It has to unwind the stack.
					caught = recover()
				}()
				f.Call(background, c.memory)
				return nil
			}()
			fault, ok := caught.(interface {
				runtime.Error
				Addr() uintptr
			})
			if !ok || (fault.Addr()-uintptr(unsafe.Pointer(&c.memory[0])))/4096 != uintptr(c.page) {
				t.Errorf("%s, %s: recovered %#v", c.name, engine, caught)
			}
			if _, err := f.Call(background, make([]byte, 100)); err != nil {
				t.Errorf("%s, %s: the next call gave %v", c.name, engine, err)
			}
		}
	}
}

func TestOtherFaultsAreLeftToGo(t *testing.T) {
	if cmd := child(t); cmd != nil {
		out, err := cmd.CombinedOutput()
		if text := string(out); err == nil || !strings.Contains(text, "nil pointer dereference") || !strings.Contains(text, "unexpected fault address") {
			t.Errorf("got %v\n%s", err, out)
		}
		return
	}
	u := compile("func F(b []byte) byte { return b[0] }")
	func() {
		defer func() { fmt.Println(recover()) }()
		var nowhere *int
		*nowhere = 1
	}()
	u.Call(background, must(unix.Mmap(-1, 0, 4096, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANONYMOUS)))
}
