package main

import (
	"slices"

	"github.com/residua/residua/corpus/support/kernels"
	"github.com/residua/residua/x64native/jit"
)

// interpreterSection compares interpreters on the kernels that have a Lua twin,
// always at the small size. Compiled Go is there for scale.
func interpreterSection() section {
	list := engines{
		luaEngine(),
		residuaEngine("residua-interpreter", jit.Interpret()),
		goEngine(),
	}
	return section{"interpreter", list.names(), func(c *config) error {
		selected := slices.DeleteFunc(c.selectedKernels(), func(k kernels.Kernel) bool {
			_, err := twin(k, ".lua")
			return err != nil || k.Name == "formula4m" // at the small size it repeats formula
		})
		if len(selected) == 0 {
			return nil
		}
		t := newTable(c, "Interpreters", list.names())
		if err := list.measure(t, selected, kernels.Small); err != nil {
			return err
		}
		t.finish()
		return nil
	}}
}
