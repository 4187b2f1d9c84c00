package outside

import (
	"encoding/json"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Inputs makes arguments from a fixed seed and from a book in GOROOT.
type Inputs struct {
	book   []byte
	random *rand.Rand
}

// NewInputs reads the book.
func NewInputs() (*Inputs, error) {
	root, err := goCommand("", "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	book, err := os.ReadFile(filepath.Join(root, "src", "testdata", "Isaac.Newton-Opticks.txt"))
	return &Inputs{book: book}, err
}

func (in *Inputs) restarted() *Inputs { return &Inputs{in.book, rand.New(rand.NewPCG(1, 2))} }

func fill[T any](n int, next func() T) []T {
	list := make([]T, n)
	for i := range list {
		list[i] = next()
	}
	return list
}

func (in *Inputs) text(n int) []byte { return append([]byte(nil), in.book[:n]...) }

func (in *Inputs) bytes(n int) []byte {
	return fill(n, func() byte { return byte(in.random.Uint32()) })
}

func (in *Inputs) words(n int) []uint64 { return fill(n, in.random.Uint64) }

func (in *Inputs) floats(n int) []float64 { return fill(n, in.random.NormFloat64) }

// pixels returns samples that drift, as those of a photograph do.
func (in *Inputs) pixels(n int) []byte {
	level := byte(128)
	return fill(n, func() byte {
		level += byte(in.random.IntN(9) - 4)
		return level
	})
}

// multilingual returns text in which about half of the words are Greek or Chinese.
func (in *Inputs) multilingual(n int) (text []byte) {
	for word := range strings.FieldsSeq(string(in.text(n))) {
		shift := []rune{0, 0, 'α' - 'a', '中' - 'a'}[in.random.IntN(4)]
		text = append(text, strings.Map(func(r rune) rune { return r + shift }, word)+" "...)
	}
	return text
}

// decimals returns n numbers, each followed by a space.
func (in *Inputs) decimals(n int) string {
	return strings.Join(fill(n, func() string {
		return strconv.FormatFloat(1000*in.random.NormFloat64(), 'f', in.random.IntN(12), 64) + " "
	}), "")
}

// document returns JSON with a record for each line of some text.
func (in *Inputs) document(n int) []byte {
	var records []map[string]any
	for line := range strings.Lines(string(in.text(n))) {
		records = append(records, map[string]any{"line": line, "at": in.floats(2), "seen": in.random.IntN(2) == 0})
	}
	text, _ := json.MarshalIndent(records, "", " ")
	return text
}
