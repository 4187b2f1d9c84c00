package attest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
)

// checkExact requires that data say just what was decoded from it. Package json lets a
// later key override an earlier one, ignores case, drops an array's extra items and takes
// what is missing as zero, so without this a reader could see values that were never checked.
func checkExact(data []byte, decoded *File) error {
	again, err := json.Marshal(decoded)
	if err != nil {
		return err
	}
	var compact bytes.Buffer
	if json.Compact(&compact, data) == nil && bytes.Equal(compact.Bytes(), again) {
		return nil
	}
	got, want := leaves{}, leaves{}
	if err := got.add(json.NewDecoder(bytes.NewReader(data)), ""); err != nil {
		return err
	}
	if err := want.add(json.NewDecoder(bytes.NewReader(again)), ""); err != nil {
		return err
	}
	for _, path := range slices.Sorted(maps.Keys(got)) {
		if value, ok := want[path]; !ok {
			return fmt.Errorf("%s does not belong in it", path[1:])
		} else if value != got[path] {
			return fmt.Errorf("%s is not written as the format has it", path[1:])
		}
	}
	for _, path := range slices.Sorted(maps.Keys(want)) {
		if _, ok := got[path]; !ok {
			return fmt.Errorf("%s is missing", path[1:])
		}
	}
	return nil
}

// leaves holds the first token of each value in a document, by its path.
type leaves map[string]json.Token

func (all leaves) add(d *json.Decoder, path string) error {
	d.UseNumber()
	token, err := d.Token()
	if err != nil {
		return err
	}
	if _, seen := all[path]; seen {
		return fmt.Errorf("%s is there twice", path[1:])
	}
	all[path] = token
	if _, nested := token.(json.Delim); !nested {
		return nil
	}
	for i := 0; d.More(); i++ {
		step := fmt.Sprintf("[%d]", i)
		if token == json.Delim('{') {
			key, err := d.Token()
			if err != nil {
				return err
			}
			step = fmt.Sprint(".", key)
		}
		if err := all.add(d, path+step); err != nil {
			return err
		}
	}
	_, err = d.Token()
	return err
}
