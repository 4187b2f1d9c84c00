// Lua runs scripts on gopher-lua. The limit is on the depth of calls. With a timeout, they
// run on the VM's second loop, which watches a context, and may call cancel.
package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	lua "github.com/yuin/gopher-lua"
	"github.com/yuin/gopher-lua/parse"

	"github.com/residua/residua/gates/vms/internal/driver"
)

func main() { driver.Main(compile) }

func compile(source string) (driver.Program, error) {
	chunk, err := parse.Parse(strings.NewReader(source), "guest")
	if err != nil {
		return nil, err
	}
	proto, err := lua.Compile(chunk, "guest")
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, limit int, out io.Writer) error {
		state := lua.NewState(lua.Options{CallStackSize: limit})
		defer state.Close()
		state.Register("print", func(l *lua.LState) int {
			texts := make([]string, l.GetTop())
			for i := range texts {
				texts[i] = l.Get(i + 1).String()
			}
			fmt.Fprintln(out, strings.Join(texts, "\t"))
			return 0
		})
		if ctx.Done() != nil {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			state.SetContext(ctx)
			state.Register("cancel", func(*lua.LState) int {
				cancel()
				return 0
			})
		}
		state.Push(state.NewFunctionFromProto(proto))
		return state.PCall(0, 0, nil)
	}, nil
}
