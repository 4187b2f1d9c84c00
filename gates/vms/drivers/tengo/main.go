// Tengo runs Tengo scripts, which may call print and cancel. The limit is on allocations.
package main

import (
	"context"
	"fmt"
	"io"

	"github.com/d5/tengo/v2"
	"github.com/d5/tengo/v2/parser"
	"github.com/d5/tengo/v2/stdlib"

	"github.com/residua/residua/gates/vms/internal/driver"
)

func main() { driver.Main(compile) }

func compile(source string) (driver.Program, error) {
	file := parser.NewFileSet().AddFile("guest", -1, len(source))
	tree, err := parser.NewParser(file, []byte(source), nil).ParseFile()
	if err != nil {
		return nil, err
	}
	symbols := tengo.NewSymbolTable()
	printIndex, cancelIndex := symbols.Define("print").Index, symbols.Define("cancel").Index
	compiler := tengo.NewCompiler(file, symbols, nil, stdlib.GetModuleMap("math", "text", "fmt"), nil)
	if err := compiler.Compile(tree); err != nil {
		return nil, err
	}
	code := compiler.Bytecode()
	code.RemoveDuplicates()
	return func(ctx context.Context, limit int, out io.Writer) error {
		if limit <= 0 {
			limit = -1
		}
		globals := make([]tengo.Object, tengo.GlobalsSize)
		vm := tengo.NewVM(code, globals, int64(limit))
		globals[printIndex] = &tengo.UserFunction{Value: func(args ...tengo.Object) (tengo.Object, error) {
			_, err := fmt.Fprintln(out, args)
			return nil, err
		}}
		globals[cancelIndex] = &tengo.UserFunction{Value: func(...tengo.Object) (tengo.Object, error) {
			vm.Abort()
			return nil, nil
		}}
		defer context.AfterFunc(ctx, vm.Abort)()
		if err := vm.Run(); err != nil {
			return err
		}
		return ctx.Err()
	}, nil
}
