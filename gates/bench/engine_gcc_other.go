//go:build !cgo || !linux

package main

import "fmt"

func loadGCC(cTwin, []any) (instance, error) {
	return nil, fmt.Errorf("%w: loading its code needs Linux and cgo", errSkipped)
}
