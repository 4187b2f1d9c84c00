//go:build amd64 || arm64

package values

import (
	"bufio"
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
)

type event struct {
	Tags []string `json:"tags"`
	Next *[2]float32
}

func standard(value any) []byte {
	var text bytes.Buffer
	w := bufio.NewWriter(&text)
	WriteStandard(w, value)
	w.Flush()
	return text.Bytes()
}

func TestParse(t *testing.T) {
	zeros := strings.Repeat("0", 300_000)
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
		{`[{"tags": []}, {"tags": [], "tags": []}]`, []event{}, "!at [1]: the field tags is there twice"},
		{`{"tags": [], "Tags": []}`, event{}, "!the field tags is there twice"},
		{`{"tag": 1}`, event{}, "!the fields are tags, Next"},
		{"[-0, -0.0e5, 0e99999999999999999999, 1.50e3, 1200E-2, 0.00025e+5]", []uint{}, "[0,0,0,1500,12,25]"},
		{"-92233720368547758.08e2", 0, "-9223372036854775808"},
		{"1e-99999999999999999999", 0, "!does not fit"},
		{"1." + zeros + "1", 0, "!does not fit"},
		{"1" + zeros, 0, "!does not fit"},
		{"1" + zeros, 0.0, "!does not fit"},
		{"7" + zeros + "e-300000", 0, "7"},
		{"0." + zeros + "7e300001", 0, "7"},
		{"1e" + zeros + "2", 0, "100"},
		{"[NaN, Inf x]", []float64{}, "!line 1, column 11"},
		{`["a\"]", "\\", "é"]`, []string{}, `["a\"]","\\","é"]`},
		{`["a`, []string{}, "!unexpected end"},
		{"[true, false]", []bool{}, "[true,false]"},
		{strings.Repeat("[", 20000), []int{}, "!exceeded max depth"},
		{"\xff\xfe1\x00", 0, "!UTF-16"},
		{"\xfe\xff\x001", 0, "!UTF-16"},
		{"[\x00]\x00", []int{}, "!UTF-16"},
		{"\x001", 0, "!UTF-16"},
		{"\xff\xfe\x00\x001\x00\x00\x00", 0, "!UTF-32"},
		{"\x00\x00\x001", 0, "!UTF-32"},
		{"[{}, {}]", []struct{ A [1 << 30]byte }{}, "!needs 2147483648 bytes"},
		{"[null, {}]", []*struct{ A [1 << 30]byte }{}, "!at [1]: the value needs"},
		{"{}", struct{ A [1 << 40]struct{} }{}, "!the value needs"},
		{`[1]`, [2]int{}, "!has 1 items, and needs 2"},
	} {
		v, err := new(Reader).Parse([]byte(row.text), reflect.TypeOf(row.of))
		if part, bad := strings.CutPrefix(row.want, "!"); bad {
			if err == nil || !strings.Contains(err.Error(), part) {
				t.Errorf("%.80s: got %v, %v; want the error %q", row.text, v, err, part)
			}
		} else if err != nil || Text(v) != row.want || !json.Valid(standard(v)) {
			t.Errorf("%.80s: got %s, %v; want %s", row.text, Text(v), err, row.want)
		}
	}
}

func TestValuesShareTheirLimit(t *testing.T) {
	var r Reader
	large := reflect.TypeFor[*struct{ A [allowance * 2 / 3]byte }]()
	if _, err := r.Parse([]byte("{}"), large); err != nil {
		t.Fatal(err)
	}
	if _, err := r.Parse([]byte("{}"), large); err == nil {
		t.Error("a second value was made past the limit")
	}
	r.spent = allowance
	if _, err := r.Parse([]byte("["+strings.Repeat("0,", 1000)+"1234567890123456]"), reflect.TypeFor[[]int64]()); err != nil {
		t.Errorf("a value that its text spells out: %v", err)
	}
}

func TestPrefix(t *testing.T) {
	if text, whole := Prefix([]int{1, 2}, 5); text != "[1,2]" || !whole {
		t.Errorf("got %s, %v", text, whole)
	}
	if text, whole := Prefix(make([]struct{}, 1<<50), 5); text != "[{},{" || whole {
		t.Errorf("got %s, %v", text, whole)
	}
}

func TestDigestsDifferAsTextsDo(t *testing.T) {
	seen := map[[32]byte]any{}
	for _, value := range []any{[]byte(nil), []byte{}, []byte{1}, []byte{2}, [][]byte{{1}, {}}, [][]byte{{}, {1}}, &[2]byte{1, 2}, &[2]byte{2, 1}, []int{1, 23}, []int{12, 3}} {
		if other, ok := seen[Digest(value)]; ok {
			t.Errorf("%v and %v have one digest", value, other)
		}
		seen[Digest(value)] = value
	}
	if Digest([]byte{1}) != Digest(bytes.Clone([]byte{1})) {
		t.Error("equal values have different digests")
	}
}
