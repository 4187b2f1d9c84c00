//go:build !go1.27

package pipeline

// knowsMath is whether this release of Go is one against whose math package lowering has been tested.
const knowsMath = true
