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
	want, seen := map[string]json.Token{}, map[string]bool{}
	err = walk(json.NewDecoder(bytes.NewReader(again)), "", func(path string, token json.Token) error {
		want[path] = token
		return nil
	})
	if err != nil {
		return err
	}
	err = walk(json.NewDecoder(bytes.NewReader(data)), "", func(path string, token json.Token) error {
		value, belongs := want[path]
		switch {
		case !belongs:
			return fmt.Errorf("%.200s does not belong in it", path[1:])
		case seen[path]:
			return fmt.Errorf("%s is there twice", path[1:])
		case value != token:
			return fmt.Errorf("%s is not written as the format has it", path[1:])
		}
		seen[path] = true
		return nil
	})
	if err != nil {
		return err
	}
	maps.DeleteFunc(want, func(path string, _ json.Token) bool { return seen[path] })
	if len(want) > 0 {
		return fmt.Errorf("%s is missing", slices.Min(slices.Collect(maps.Keys(want)))[1:])
	}
	return nil
}

// walk visits the first token of each value in a document, with its path.
func walk(d *json.Decoder, path string, visit func(path string, token json.Token) error) error {
	d.UseNumber()
	token, err := d.Token()
	if err != nil {
		return err
	}
	if err := visit(path, token); err != nil {
		return err
	}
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
		if err := walk(d, path+step, visit); err != nil {
			return err
		}
	}
	_, err = d.Token()
	return err
}
