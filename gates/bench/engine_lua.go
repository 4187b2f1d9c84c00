package main

import (
	"reflect"

	"github.com/residua/residua/corpus/support/kernels"
	lua "github.com/yuin/gopher-lua"
)

// luaEngine runs the Lua twins under gopher-lua, with tables for slices.
func luaEngine() engine { return engine{"gopher-lua", loadLua} }

type luaInstance struct {
	kernel kernels.Kernel
	args   []any
	state  *lua.LState
	entry  lua.LValue
	values []lua.LValue // the arguments, converted
}

func loadLua(k kernels.Kernel, args []any) (instance, error) {
	source, err := twin(k, ".lua")
	if err != nil {
		return nil, err
	}
	state := lua.NewState()
	if err := state.DoString(source); err != nil {
		state.Close()
		return nil, err
	}
	l := &luaInstance{kernel: k, args: args, state: state, entry: state.GetGlobal(k.Entry)}
	l.copyIn()
	return l, nil
}

func (l *luaInstance) copyIn() {
	l.values = nil
	for _, arg := range l.args {
		l.values = append(l.values, l.toLua(reflect.ValueOf(arg)))
	}
}

func (l *luaInstance) toLua(v reflect.Value) lua.LValue {
	switch v.Kind() {
	case reflect.Slice:
		list := l.state.CreateTable(v.Len(), 0)
		for i := range v.Len() {
			list.Append(l.toLua(v.Index(i)))
		}
		return list
	case reflect.Bool:
		return lua.LBool(v.Bool())
	}
	return lua.LNumber(v.Convert(reflect.TypeFor[float64]()).Float())
}

func (l *luaInstance) run(results int) error {
	return l.state.CallByParam(lua.P{Fn: l.entry, NRet: results, Protect: true}, l.values...)
}

func (l *luaInstance) call() (results []any, err error) {
	types := resultTypes(l.kernel)
	if err := l.run(len(types)); err != nil {
		return nil, err
	}
	for i, t := range types {
		results = append(results, reflect.ValueOf(l.state.Get(i+1)).Convert(t).Interface())
	}
	l.state.Pop(len(types))
	for i, value := range l.values {
		if list, ok := value.(*lua.LTable); ok {
			slice := reflect.ValueOf(l.args[i])
			for j := range slice.Len() {
				slice.Index(j).Set(reflect.ValueOf(list.RawGetInt(j + 1)).Convert(slice.Type().Elem()))
			}
		}
	}
	return results, nil
}

func (l *luaInstance) repeat(n int) error {
	return looped(func() error { return l.run(0) })(n)
}

func (l *luaInstance) close() { l.state.Close() }
