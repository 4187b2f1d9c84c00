package library

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"sort"
	"strings"

	"github.com/residua/residua/core"
)

// A Library is a stored program that has been opened. It is not safe for concurrent use.
type Library struct {
	Index
	*core.Outline
}

// contents is the line of JSON.
type contents struct {
	Index
	Funcs  int
	Chunks []chunk
}

// A chunk is a member that holds functions, each followed by a zero byte.
type chunk struct{ First, Start, End int } // its first function, and its place among those members

// chunkSize is the size past which a chunk gets no more functions. One takes about 0.1 ms to unpack.
const chunkSize = 24 << 10

// Encode returns the stored form of a checked program. Equal arguments give equal bytes.
func Encode(p *core.Program, index Index) []byte {
	declarations, funcs := core.PrintOutline(p)
	c := contents{Index: index, Funcs: len(funcs)}
	var chunks bytes.Buffer
	w := gzip.NewWriter(&chunks)
	// None of the writing can fail, as it goes to buffers.
	for next := 0; next < len(funcs); w.Reset(&chunks) {
		first, start := next, chunks.Len()
		for size := 0; next < len(funcs) && size < chunkSize; next++ {
			n, _ := io.WriteString(w, funcs[next]+"\x00")
			size += n
		}
		_ = w.Close()
		c.Chunks = append(c.Chunks, chunk{first, start, chunks.Len()})
	}
	var stored bytes.Buffer
	w.Reset(&stored)
	_ = json.NewEncoder(w).Encode(c)
	_, _ = io.WriteString(w, declarations)
	_ = w.Close()
	return append(stored.Bytes(), chunks.Bytes()...)
}

// Open reads what Encode wrote, but for the functions.
func Open(name, stored string) (*Library, error) {
	r := &reader{name: name}
	rest := strings.NewReader(stored)
	first, err := r.unpack(rest)
	if err != nil {
		return nil, err
	}
	line, declarations, _ := bytes.Cut(first, []byte("\n"))
	var c contents
	if err := json.Unmarshal(line, &c); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	r.chunks, r.members = c.Chunks, stored[len(stored)-rest.Len():]
	if n := len(c.Chunks); n > 0 && c.Chunks[n-1].End != len(r.members) {
		return nil, fmt.Errorf("%s: %w", name, io.ErrUnexpectedEOF)
	}
	outline, err := core.ParseOutline(name, declarations, c.Funcs, r.text)
	return &Library{c.Index, outline}, err
}

// A reader unpacks chunks, and keeps the last.
type reader struct {
	name    string
	members string
	chunks  []chunk
	zip     gzip.Reader
	first   int // the function that texts begins with
	texts   [][]byte
}

func (r *reader) unpack(member *strings.Reader) (text []byte, err error) {
	err = r.zip.Reset(member)
	if err == nil {
		r.zip.Multistream(false)
		text, err = io.ReadAll(&r.zip)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.name, err)
	}
	return text, nil
}

func (r *reader) text(fn int) ([]byte, error) {
	if fn < r.first || fn >= r.first+len(r.texts) {
		c := r.chunks[sort.Search(len(r.chunks), func(i int) bool { return r.chunks[i].First > fn })-1]
		all, err := r.unpack(strings.NewReader(r.members[c.Start:c.End]))
		if err != nil {
			return nil, err
		}
		r.first, r.texts = c.First, bytes.Split(all[:len(all)-1], []byte{0})
	}
	return r.texts[fn-r.first], nil
}
