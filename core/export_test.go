package core

import "slices"

// MayReturn reports whether a function's results may hold a view of memory that it reaches through the given parameter.
func (c *Checked) MayReturn(fn, param int) bool {
	s := &c.summaries[fn]
	return slices.ContainsFunc(s.results, func(slot []location) bool {
		return slices.ContainsFunc(slot, func(l location) bool { return l.object != constantData && s.objects[l.object].param == param })
	})
}
