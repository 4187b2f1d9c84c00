// Package candidate, for contributors, is the acceptance suite of the candidate gate.
package candidate
