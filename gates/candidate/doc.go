// Package candidate is the acceptance suite of the candidate gate.
package candidate
