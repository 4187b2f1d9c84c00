// Package docs, for contributors, checks the README and the manual: their links, their snippets,
// and the tests that they name.
package docs
