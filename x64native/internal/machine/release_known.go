//go:build !go1.27

package machine

// KnowsRuntime is whether this release of Go is one against which direct calls, the log and the roots have been tested.
// They rely on its register convention, and on a collector that moves nothing and has a deletion barrier.
const KnowsRuntime = true
