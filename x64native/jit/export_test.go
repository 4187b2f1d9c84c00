//go:build amd64 || arm64

package jit

import "github.com/residua/residua/x64native/internal/wx"

// InArena puts a unit's code in an arena of the test's own.
func InArena(a *wx.Arena) Option { return option(func(c *config) { c.arena = a }) }

// IsPacked reports whether the unit has a packed entry.
func (u *Unit) IsPacked() bool { return u.packed.Load() != nil }
