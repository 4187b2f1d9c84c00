//go:build go1.27

package pipeline

const knowsMath = false
