// Package workdir copies the gate's VMs, edits them, generates their JITs and builds programs on them.
//
// A work directory holds:
//
//	residua            the command, built from this checkout
//	NAME/src           the edited copy of a VM's module
//	NAME/go.work       a workspace in which that copy stands in for the module
//	NAME/untouched     the VM's driver, built on the module as published
//	NAME/jit           the same driver, built on the copy
//
// One that is used again is brought up to date: a VM is copied again only if its edits or the generator have changed.
package workdir

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/residua/residua/gates/vms/internal/vm"
)

// A Dir is a work directory. It is safe to prepare different VMs in it at once.
type Dir struct {
	Path      string
	Gate      string // the directory of the module gates/vms
	temporary bool
	// generator identifies the generator's code, and command builds the residua command.
	generator, command func() (string, error)
}

// Open creates the directory at path if it is missing, or a temporary one if path is empty. The current directory must be inside gates/vms.
func Open(path string) (*Dir, error) {
	gate, err := run(".", "off", "go", "list", "-m", "-f", "{{.Dir}}")
	if err != nil {
		return nil, err
	}
	d := &Dir{Gate: gate, temporary: path == ""}
	if d.temporary {
		d.Path, err = os.MkdirTemp("", "residua-vms")
	} else {
		d.Path, err = filepath.Abs(path)
	}
	if err != nil {
		return nil, err
	}
	checkout := filepath.Join(gate, "..", "..")
	workspace := filepath.Join(checkout, "go.work")
	d.generator = sync.OnceValues(func() (string, error) {
		return run(checkout, workspace, "go", "list", "-deps", "-export", "-f", "{{.BuildID}}", "./tools/internal/generate")
	})
	d.command = sync.OnceValues(func() (string, error) {
		command := filepath.Join(d.Path, "residua")
		_, err := run(checkout, workspace, "go", "build", "-o", command, "./tools/cmd/residua")
		return command, err
	})
	return d, os.MkdirAll(d.Path, 0o777)
}

// Close removes the directory if it is a temporary one.
func (d *Dir) Close() error {
	if !d.temporary {
		return nil
	}
	return os.RemoveAll(d.Path)
}

// Published returns the directory of a VM's module in the module cache, downloading it if need be.
func (d *Dir) Published(v vm.VM) (string, error) {
	if _, err := run(d.Gate, "off", "go", "mod", "download", v.Module); err != nil {
		return "", err
	}
	return run(d.Gate, "off", "go", "list", "-m", "-f", "{{.Dir}}", v.Module)
}

// Untouched builds a VM's driver on the module as published, and returns its path.
func (d *Dir) Untouched(v vm.VM) (string, error) {
	driver := filepath.Join(d.Path, v.Name, "untouched")
	_, err := run(d.Gate, "off", "go", "build", "-o", driver, "./drivers/"+v.Name)
	return driver, err
}

// run runs a program in dir with GOWORK set to workspace, and returns its trimmed output.
func run(dir, workspace, program string, args ...string) (string, error) {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GOWORK="+workspace)
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s in %s: %w\n%s%s", program, strings.Join(args, " "), dir, err, out, &complaints)
	}
	return strings.TrimSpace(string(out)), nil
}
