//go:build amd64 || arm64

package values

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

type event struct {
	Tags []string `json:"tags"`
	Next *[2]float32
}

func TestParse(t *testing.T) {
	for _, row := range []struct {
		text string
		of   any
		want string // the value's text, or after "!" part of the error
	}{
		{"18446744073709551615", uint64(0), "18446744073709551615"},
		{"-9223372036854775808", 0, "-9223372036854775808"},
		{"1e6", 0, "1000000"},
		{"1.5", 0, "!1.5 does not fit type int"},
		{"256", uint8(0), "!256 does not fit"},
		{"-1", uint(0), "!-1 does not fit"},
		{"1e999999", 0, "!does not fit"},
		{`[NaN, -Inf, Infinity, "nan", -0.0, 0.1]`, []float64{}, "[NaN,-Inf,+Inf,NaN,-0,0.1]"},
		{`"1"`, 0.0, `!"1" is not a value of type float64`},
		{`"a <NaN>"`, "", `"a <NaN>"`},
		{`"hi"`, []byte{}, "[104,105]"},
		{`[104, 255]`, "", "[104,255]"},
		{"\uFEFF[1,\r\n 2]\r\n\r\n", []int{}, "[1,2]"},
		{"[1,\n 2,]", []int{}, "!line 2, column 4"},
		{"\"caf\xe9\"", "", "!line 1, column 5: bad JSON: the text is not UTF-8"},
		{"1 2", 0, "!line 1, column 3: bad JSON: more text"},
		{" ", 0, "!there is no value"},
		{`{"TAGS": ["x"], "Next": [1, 0.1]}`, event{}, `{"tags":["x"],"Next":[1,0.1]}`},
		{`[null, null]`, event{}, `{"tags":null,"Next":null}`},
		{`[{"tags": [1]}]`, []event{}, "!at [0].tags[0]: 1 is not"},
		{`[{"tags": []}, {"tags": [], "tags": []}]`, []event{}, `!column 34: bad JSON: the key "tags" is there twice`},
		{`{"tags": [], "Tags": []}`, event{}, "!the field tags is there twice"},
		{`{"tag": 1}`, event{}, "!the fields are tags, Next"},
		{`[1]`, [2]int{}, "!has 1 items, and needs 2"},
	} {
		v, err := Parse([]byte(row.text), reflect.TypeOf(row.of))
		if part, bad := strings.CutPrefix(row.want, "!"); bad {
			if err == nil || !strings.Contains(err.Error(), part) {
				t.Errorf("%s: got %v, %v; want the error %q", row.text, v, err, part)
			}
		} else if err != nil || Text(v) != row.want || !json.Valid(JSON(v)) {
			t.Errorf("%s: got %s, %v; want %s", row.text, Text(v), err, row.want)
		}
	}
}
