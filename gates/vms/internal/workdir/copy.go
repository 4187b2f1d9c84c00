package workdir

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/residua/residua/gates/vms/internal/vm"
)

// goVersion is the language version that requiring Residua gives a module.
const goVersion = "1.26.0"

// A Copy is a VM's module in a work directory.
type Copy struct {
	Source string // the module's root
	vm     vm.VM
	dir    *Dir
	home   string
}

func (d *Dir) copyOf(v vm.VM) *Copy {
	home := filepath.Join(d.Path, v.Name)
	return &Copy{Source: filepath.Join(home, "src"), vm: v, dir: d, home: home}
}

func (c *Copy) workspace() string { return filepath.Join(c.home, "go.work") }
func (c *Copy) stamp() string     { return filepath.Join(c.home, "stamp") }

// Edited makes a fresh copy of a VM with its edits applied.
func (d *Dir) Edited(v vm.VM) (*Copy, error) {
	c := d.copyOf(v)
	published, err := d.Published(v)
	if err != nil {
		return nil, err
	}
	for _, old := range []string{c.stamp(), c.Source} {
		if err := os.RemoveAll(old); err != nil {
			return nil, err
		}
	}
	if err := os.CopyFS(c.Source, os.DirFS(published)); err != nil {
		return nil, err
	}
	for _, edit := range v.Edits {
		if err := c.apply(edit); err != nil {
			return nil, fmt.Errorf("%s: %w", v.Name, err)
		}
	}
	// The gate's own module brings in the drivers, and this checkout through its replace directives.
	// Tengo's tests call rand.Seed, which does nothing by default in this version of Go.
	workspace := fmt.Sprintf("go %s\n\ngodebug randseednop=0\n\nuse ./src\nuse %q\n", goVersion, d.Gate)
	if err := os.WriteFile(c.workspace(), []byte(workspace), 0o666); err != nil {
		return nil, err
	}
	_, err = c.Go("mod", "edit", "-go="+goVersion)
	return c, err
}

func (c *Copy) apply(edit vm.Edit) error {
	file := filepath.Join(c.Source, edit.File)
	source, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	edited, err := edit.Apply(string(source))
	if err != nil {
		return err
	}
	return os.WriteFile(file, []byte(edited), 0o666)
}

// Generated returns an edited copy of a VM in which residua generate has run.
func (d *Dir) Generated(v vm.VM) (*Copy, error) {
	generator, err := d.generator()
	if err != nil {
		return nil, err
	}
	published, err := d.Published(v)
	if err != nil {
		return nil, err
	}
	inputs := fmt.Sprintf("%s\n%s\n%q\n%s\n", d.Gate, published, v, generator)
	c := d.copyOf(v)
	if stamp, err := os.ReadFile(c.stamp()); err == nil && string(stamp) == inputs {
		return c, nil
	}
	command, err := d.command()
	if err != nil {
		return nil, err
	}
	if _, err := d.Edited(v); err != nil {
		return nil, err
	}
	if _, err := run(filepath.Join(c.Source, v.Package), c.workspace(), command, append([]string{"generate"}, v.Entries...)...); err != nil {
		return nil, err
	}
	return c, os.WriteFile(c.stamp(), []byte(inputs), 0o666)
}

// Go runs the go command at the copy's root, and returns its output.
func (c *Copy) Go(args ...string) (string, error) { return run(c.Source, c.workspace(), "go", args...) }

// Driver builds the VM's driver on the copy, with the race detector if race is set, and returns its path.
func (c *Copy) Driver(race bool) (string, error) {
	driver := filepath.Join(c.home, "jit")
	if race {
		driver += "-race"
	}
	_, err := c.Go("build", "-tags=generated", fmt.Sprint("-race=", race), "-o", driver, filepath.Join(c.dir.Gate, "drivers", c.vm.Name))
	return driver, err
}
