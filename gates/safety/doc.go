// Package safety holds that the optimizer's output is proved memory safe without falling back,
// that the unoptimized form of every program is, and that unsafe code is refused.
package safety
