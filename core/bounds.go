package core

import (
	"fmt"
	"strings"
)

// A BoundsForm says which of Go's bounds checks a check is. X is the bound at fault and Y what it exceeds.
type BoundsForm uint8

// The forms.
const (
	NoBounds          BoundsForm = iota
	BoundsIndex                  // s[X], with length Y
	BoundsHighLen                // s[:X] of a string or an array, with length Y
	BoundsHighCap                // s[:X] of a slice, with capacity Y
	BoundsLow                    // s[X:Y]
	BoundsMaxLen                 // s[::X] of an array, with length Y
	BoundsMaxCap                 // s[::X] of a slice, with capacity Y
	BoundsHighOfThree            // s[:X:Y]
	BoundsLowOfThree             // s[X:Y:]
	BoundsConvert                // a slice of length X is converted to an array of length Y

	NumBoundsForms
)

var boundsForms = [NumBoundsForms]struct{ name, operands, limit string }{
	NoBounds:          {name: "none"},
	BoundsIndex:       {"index", "X", "length"},
	BoundsHighLen:     {"highlen", ":X", "length"},
	BoundsHighCap:     {"highcap", ":X", "capacity"},
	BoundsLow:         {"low", "X:Y", ""},
	BoundsMaxLen:      {"maxlen", "::X", "length"},
	BoundsMaxCap:      {"maxcap", "::X", "capacity"},
	BoundsHighOfThree: {"high3", ":X:Y", ""},
	BoundsLowOfThree:  {"low3", "X:Y:", ""},
	BoundsConvert:     {name: "convert"},
}

func (f BoundsForm) String() string { return boundsForms[f].name }

// A BoundsCheck is what is known of a bounds check before it runs.
type BoundsCheck struct {
	Form   BoundsForm
	Signed bool // whether X is
}

// Failure returns the error of the check for its two operands, or nil if it has no form.
func (c BoundsCheck) Failure(operands []uint64) *BoundsError {
	if c.Form == NoBounds {
		return nil
	}
	return &BoundsError{c, int64(operands[0]), int64(operands[1])}
}

// A BoundsError is a bounds check that failed. It is a runtime.Error with the text that Go gives the same fault.
type BoundsError struct {
	BoundsCheck
	X, Y int64
}

// RuntimeError implements runtime.Error.
func (*BoundsError) RuntimeError() {}

func (e *BoundsError) Error() string {
	if e.Form == BoundsConvert {
		return fmt.Sprintf("runtime error: cannot convert slice with length %d to array or pointer to array with length %d", e.X, e.Y)
	}
	form, what := boundsForms[e.Form], "slice bounds"
	if e.Form == BoundsIndex {
		what = "index"
	}
	x, y := fmt.Sprint(uint64(e.X)), fmt.Sprint(e.Y)
	if e.Signed && e.X < 0 { // It is at fault whatever the other is.
		x, y, form.limit = fmt.Sprint(e.X), "", ""
	}
	text := fmt.Sprintf("runtime error: %s out of range [%s]", what, strings.NewReplacer("X", x, "Y", y).Replace(form.operands))
	if form.limit != "" {
		text += " with " + form.limit + " " + y
	}
	return text
}
