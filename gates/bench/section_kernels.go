package main

import (
	"slices"

	"github.com/residua/residua/corpus/support/kernels"
)

// kernelSection compares the speed of compiled code.
func kernelSection() section {
	list := engines{
		goEngine(),
		residuaEngine("residua"),
		gccEngine(),
		wazeroEngine("wazero"),
		wazeroEngine("wazero-simd", "-msimd128"),
	}
	return section{"kernels", list.names(), func(c *config) error {
		t := newTable(c, "Kernels", list.names())
		if err := list.measure(t, c.selectedKernels(), c.size); err != nil {
			return err
		}
		finishKernels(t)
		return nil
	}}
}

// finishKernels ends a table of kernels with its means. The filter gains so
// much from vector code that the headline mean is also given without it.
func finishKernels(t *table) {
	classic := kernelNames(kernels.Classic)
	t.mean("first eleven", classic)
	t.mean("first eleven without filter", slices.DeleteFunc(classic, func(name string) bool { return name == "filter" }))
	t.mean("held out from tuning", kernelNames(kernels.HeldOut))
	t.finish()
}

func kernelNames(group kernels.Group) (names []string) {
	for _, k := range kernels.All() {
		if k.Group == group {
			names = append(names, k.Name)
		}
	}
	return names
}
