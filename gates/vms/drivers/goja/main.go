// Goja runs JavaScript, which may call print and cancel. The limit is on the depth of calls.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/dop251/goja"

	"github.com/residua/residua/gates/vms/internal/driver"
)

func main() { driver.Main(compile) }

func compile(source string) (driver.Program, error) {
	program, err := goja.Compile("guest", source, false)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, limit int, out io.Writer) error {
		vm := goja.New()
		if limit > 0 {
			vm.SetMaxCallStackSize(limit)
		}
		err := errors.Join(
			vm.Set("print", func(texts ...string) { fmt.Fprintln(out, strings.Join(texts, " ")) }),
			vm.Set("cancel", func() { vm.Interrupt("the guest asked") }),
		)
		if err != nil {
			return err
		}
		defer context.AfterFunc(ctx, func() { vm.Interrupt("out of time") })()
		_, err = vm.RunProgram(program)
		return err
	}, nil
}
