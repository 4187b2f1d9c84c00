//go:build !other

package vm

func scale() int { return 3 }
