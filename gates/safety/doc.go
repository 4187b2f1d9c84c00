// Package safety holds that the corpus and generated programs are proved memory safe, and that unsafe code is refused.
package safety
