package main

import (
	"context"
	"math"

	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/corpus/support/kernels"
	"github.com/residua/residua/x64native/jit"
)

// slotSection shows what a slot and entry checks add to a call.
func slotSection() section {
	names := []string{"bound", "slot", "slot-with-checks"}
	return section{"slots", names, func(c *config) error {
		return newTable(c, "Slots", names).measure("integer function", func(way string) (task, error) {
			switch way {
			case "bound":
				return residuaCalls("add", false)
			case "slot":
				return slotCalls()
			}
			return slotCalls(jit.AssumeRange("a", 0, math.MaxInt32), jit.AssumeConstant("b", 1))
		})
	}}
}

func slotCalls(options ...jit.Option) (task, error) {
	unit, err := compileCalls("add", options...)
	if err != nil {
		return task{}, err
	}
	var slot jit.Slot[pair, int64]
	_, err = slot.Publish(unit)
	ctx := context.Background()
	return task{close: func() { unit.Close() }, repeat: func(n int) (err error) {
		var sum int64
		for calls := n; calls > 0 && err == nil; calls-- {
			sum, err = slot.Call(ctx, pair{sum, 1})
		}
		return checkSum(sum, int64(n), err)
	}}, err
}

// cacheSection compares a compilation with a hit in a cache, for an equal program that was made apart.
func cacheSection() section {
	names := []string{"compile", "cache-hit"}
	return section{"cache", names, func(c *config) error {
		t := newTable(c, "Cache", names)
		for _, k := range c.selectedKernels() {
			err := t.measure(k.Name, func(way string) (task, error) {
				if way == "compile" {
					return residuaCompilation(false)(k)
				}
				return cacheHits(k)
			})
			if err != nil {
				return err
			}
		}
		t.finish()
		return nil
	}}
}

func cacheHits(k kernels.Kernel) (t task, err error) {
	cached := jit.Cached(jit.NewCache(1))
	for range 2 {
		prog, err := gosrc.Compile(k.File, k.Source, k.Entry)
		if err != nil {
			return t, err
		}
		t.repeat = looped(func() error {
			_, err := jit.Compile(prog, k.Entry, cached)
			return err
		})
		if err := t.repeat(1); err != nil {
			return t, err
		}
	}
	return t, nil
}
