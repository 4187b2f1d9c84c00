package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/residua/residua/gates/vms/internal/vm"
)

// A guest is a program for one VM.
type guest struct{ set, name, file, source string }

// briefSet holds the scripts that run once for about a millisecond.
const briefSet = "brief"

// findGuests returns a VM's guests whose SET/NAME matches filter, with those of a set together.
func findGuests(gate string, v vm.VM, filter *regexp.Regexp) (guests []guest, _ error) {
	files, err := filepath.Glob(filepath.Join(gate, "guests", "*", v.Name, "*"))
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		set := filepath.Base(filepath.Dir(filepath.Dir(file)))
		name := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
		if !filter.MatchString(set + "/" + name) {
			continue
		}
		source, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		guests = append(guests, guest{set, name, file, string(source)})
	}
	return guests, nil
}
