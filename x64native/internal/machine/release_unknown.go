//go:build go1.27

package machine

// KnowsRuntime is whether this release of Go is one against which direct calls, the log and the roots have been tested.
const KnowsRuntime = false
