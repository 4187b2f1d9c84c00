package marshal

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/residua/residua/core"
)

// CheckNames compares the fields of the struct g, from the field first on, with the names of the values
// that they stand for by position. A field may have any name but that of another value, where
// case and underscores do not count. So for (from, amount) it refuses {Amount, From} and {Amount, X},
// and accepts {From, Amount} and {X, Y}. It returns the position of the value that it blames.
func CheckNames(names []string, g reflect.Type, first int) (int, error) {
	fields := make([]string, g.NumField()-first)
	for i := range fields {
		fields[i] = g.Field(first + i).Name
	}
	positions := make(map[string]int, len(names))
	for i, name := range names {
		positions[plainName(name)] = i
	}
	fits := func(i int) bool {
		return i < min(len(fields), len(names)) && plainName(fields[i]) == plainName(names[i])
	}
	for i, field := range fields {
		other, taken := positions[plainName(field)]
		switch {
		case !taken || plainName(field) == "":
			continue
		case fits(i) || fits(other):
			// Of names that differ only in case, such as (k, K), just the exchange {K, k} is surely a mistake.
			other = slices.Index(names, field)
			if other < 0 || other == i || other >= len(fields) || i >= len(names) || fields[other] != names[i] {
				continue
			}
		case other >= len(fields):
			return i, fmt.Errorf("the field %s has the name of %s, which is static and takes no field", field, names[other])
		}
		return i, fmt.Errorf("the field %s is in position %d, but %s is in position %d; fields match by their order", field, i+1, names[other], other+1)
	}
	return 0, nil
}

func plainName(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// misnamed is CheckNames for the fields or variants of t, if g is a struct.
func misnamed(t *core.Type, g reflect.Type, first int) *Mismatch {
	if g.Kind() != reflect.Struct {
		return nil
	}
	names := make([]string, t.NumFields())
	for i := range names {
		names[i] = t.Field(i).Name
	}
	if _, err := CheckNames(names, g, first); err != nil {
		return &Mismatch{Core: t, Go: g, Hint: err.Error()}
	}
	return nil
}
