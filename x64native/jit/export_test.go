//go:build amd64 || arm64

package jit

import "github.com/residua/residua/x64native/internal/wx"

// WithBudget charges a unit's code to a budget of the test's own.
func WithBudget(b *wx.Budget) Option { return option(func(c *config) { c.mappings = b }) }
