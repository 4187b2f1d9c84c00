package vm

import (
	"fmt"
	"strings"
)

// An Edit changes or adds one line of a VM's source. It finds its place by a few words, so that it holds none of the VM's code.
type Edit struct {
	File   string // relative to the module's root, with slashes
	After  string // the search for Anchor starts after the first occurrence of this
	Anchor string
	// One of these is set.
	Above   string // a line to insert above the anchor's
	Becomes string // what takes the anchor's place in its line
}

// Apply returns source with the edit made.
func (e Edit) Apply(source string) (string, error) {
	_, rest, started := strings.Cut(source, e.After)
	offset := strings.Index(rest, e.Anchor)
	if !started || offset < 0 {
		return "", fmt.Errorf("%s has no %q after %q", e.File, e.Anchor, e.After)
	}
	at := len(source) - len(rest) + offset
	if e.Above == "" {
		return source[:at] + e.Becomes + source[at+len(e.Anchor):], nil
	}
	start := strings.LastIndexByte(source[:at], '\n') + 1
	line := source[start:]
	indent := line[:len(line)-len(strings.TrimLeft(line, "\t"))]
	return source[:start] + indent + e.Above + "\n" + line, nil
}

// keys marks the first loop that starts with the given words in a function.
func keys(file, function, loop, list string) Edit {
	return Edit{File: file, After: function, Anchor: loop, Above: "//residua:key " + list}
}

// constant marks a field of a struct type.
func constant(file, structType, field string) Edit {
	return Edit{File: file, After: "type " + structType + " struct", Anchor: "\t" + field + " ", Above: "//residua:const"}
}
