//go:build !cgo || !linux

package main

import (
	"fmt"

	"github.com/residua/residua/corpus/kernels"
)

func gccEngine() engine {
	return engine{"gcc", func(kernels.Kernel, []any) (instance, error) {
		return nil, fmt.Errorf("%w: loading its code needs Linux and cgo", errSkipped)
	}}
}
