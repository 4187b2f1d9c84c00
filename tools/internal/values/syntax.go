package values

import (
	"bytes"
	"encoding/json"
	"errors"
	"iter"
	"slices"
	"unicode/utf8"
)

// JSON is the text of one value, with no space around it, whose syntax has been checked.
// It is walked in place: a tree of it would take twenty times the memory.
type JSON []byte

const space = " \t\r\n"

// Check reads one JSON value, in which NaN and the infinities may stand unquoted.
func Check(text []byte) (JSON, error) {
	if err := CheckEncoding(text); err != nil {
		return nil, err
	}
	text = bytes.TrimPrefix(text, []byte("\uFEFF"))
	value := bytes.Trim(text, space)
	if len(value) == 0 {
		return nil, errorAt(text, len(text), "there is no value")
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(standardize(text), new(ignored))); ok {
		at := int(syntax.Offset) - 1
		if json.Valid(standardize(text[:at])) {
			return nil, errorAt(text, at, "more text follows the value; a list needs [brackets, and commas]")
		}
		return nil, errorAt(text, at, syntax.Error())
	}
	return value, nil
}

// ignored takes any JSON value and keeps nothing.
type ignored struct{}

func (*ignored) UnmarshalJSON([]byte) error { return nil }

// CheckEncoding refuses text that is not UTF-8, in which package json would see stray characters or put U+FFFD.
func CheckEncoding(text []byte) error {
	// JSON starts with an ASCII character, so the zero bytes show a wide encoding even without its mark.
	marked := bytes.HasPrefix(text, []byte{0xff, 0xfe}) || bytes.HasPrefix(text, []byte{0xfe, 0xff})
	switch zeros := bytes.Count(text[:min(4, len(text))], []byte{0}); {
	case zeros == 3 || bytes.HasPrefix(text, []byte{0xff, 0xfe, 0, 0}) || bytes.HasPrefix(text, []byte{0, 0, 0xfe, 0xff}):
		return errorAt(text, 0, "the text is UTF-32; save it as UTF-8")
	case marked || zeros < 3 && len(text) > 1 && (text[0] == 0) != (text[1] == 0):
		return errorAt(text, 0, "the text is UTF-16; save it as UTF-8")
	case utf8.Valid(text):
		return nil
	}
	for at := 0; ; {
		r, size := utf8.DecodeRune(text[at:])
		if r == utf8.RuneError && size == 1 {
			return errorAt(text, at, "the text is not UTF-8; save it so, or write such bytes as a list of numbers")
		}
		at += size
	}
}

func errorAt(text []byte, offset int, msg string) *Error {
	before := text[:offset]
	return &Error{Line: 1 + bytes.Count(before, []byte("\n")), Col: len(before) - bytes.LastIndexByte(before, '\n'), Msg: "bad JSON: " + msg}
}

// standardize replaces each NaN and infinity by a standard value of the same length.
func standardize(text []byte) []byte {
	standard, copied := text, false
	for start, end := token(text, 0); start < end; start, end = token(text, end) {
		if !isNonFinite(text[start:end]) {
			continue
		}
		if !copied {
			standard, copied = slices.Clone(text), true
		}
		standard[start], standard[end-1] = '"', '"'
	}
	return standard
}

func isNonFinite(word []byte) bool {
	if len(word) > 0 && (word[0] == '+' || word[0] == '-') {
		word = word[1:]
	}
	return len(word) >= 3 && word[0] > '9' &&
		(bytes.EqualFold(word, []byte("nan")) || bytes.EqualFold(word, []byte("inf")) || bytes.EqualFold(word, []byte("infinity")))
}

func isSeparator(c byte) bool {
	return c == ',' || c == ' ' || c == ':' || c == '\n' || c == '\t' || c == '\r'
}

func isBracket(c byte) bool { return c == '[' || c == ']' || c == '{' || c == '}' }

// token returns the bounds of the first bracket, string or bare word at or after an offset. At the end they are equal.
func token(text []byte, start int) (_, end int) {
	for start < len(text) && isSeparator(text[start]) {
		start++
	}
	switch {
	case start == len(text):
		return start, start
	case isBracket(text[start]):
		return start, start + 1
	case text[start] == '"':
		for end = start + 1; end < len(text) && text[end] != '"'; end++ {
			if text[end] == '\\' {
				end++
			}
		}
		return start, min(end+1, len(text))
	}
	end = start + 1
	for end < len(text) && !isSeparator(text[end]) && !isBracket(text[end]) && text[end] != '"' {
		end++
	}
	return start, end
}

// IsList reports whether the value is a list.
func (j JSON) IsList() bool { return j[0] == '[' }

// IsObject reports whether the value is an object.
func (j JSON) IsObject() bool { return j[0] == '{' }

// Items yields the items of a list, or the keys and values of an object in turn.
func (j JSON) Items() iter.Seq2[int, JSON] {
	return func(yield func(int, JSON) bool) {
		inside := j[1 : len(j)-1]
		index, depth, first := 0, 0, 0
		for start, end := token(inside, 0); start < end; start, end = token(inside, end) {
			if depth == 0 {
				first = start
			}
			switch inside[start] {
			case '[', '{':
				depth++
			case ']', '}':
				depth--
			}
			if depth == 0 {
				if !yield(index, inside[first:end]) {
					return
				}
				index++
			}
		}
	}
}

// Len returns the number of items in a list, or of members in an object.
func (j JSON) Len() (n int) {
	for range j.Items() {
		n++
	}
	if j.IsObject() {
		return n / 2
	}
	return n
}

// Members yields the keys of an object with their values.
func (j JSON) Members() iter.Seq2[string, JSON] {
	return func(yield func(string, JSON) bool) {
		var key string
		for i, item := range j.Items() {
			if i%2 == 0 {
				key = item.unquoted()
			} else if !yield(key, item) {
				return
			}
		}
	}
}

// unquoted returns the contents of a string, and any other value as it is written.
func (j JSON) unquoted() (s string) {
	if j[0] != '"' {
		return string(j)
	}
	_ = json.Unmarshal(j, &s) // The syntax has been checked.
	return s
}
