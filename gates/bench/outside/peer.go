package outside

import (
	_ "embed"
	"encoding/gob"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"
)

//go:embed _peer/main.go
var peerMain []byte

// A Peer is a child process that runs the programs as go build compiles them.
type Peer struct {
	cmd      *exec.Cmd
	input    io.Closer
	requests *gob.Encoder
	replies  *gob.Decoder
}

// StartPeer writes a module with a package for each source to dir, builds it and starts it.
func StartPeer(dir string, sources map[string][]byte) (*Peer, error) {
	files := map[string][]byte{"go.mod": []byte("module peer\n\ngo 1.26\n"), "main.go": peerMain}
	var imports, entries string
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		files[filepath.Join(name, name+".go")] = sources[name]
		imports += fmt.Sprintf("import %s \"peer/%[1]s\"\n", name)
		entries += fmt.Sprintf("%q: %[1]s.%s,\n", name, Entry)
	}
	files["programs.go"] = fmt.Appendf(nil, "package main\n%s\nvar programs = map[string]any{\n%s}\n", imports, entries)
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return nil, err
		}
		if err := os.WriteFile(path, text, 0o666); err != nil {
			return nil, err
		}
	}
	if _, err := goCommand(dir, "build", "-trimpath", "-buildvcs=false", "-o", "peer.exe"); err != nil {
		return nil, err
	}
	cmd := exec.Command("./peer.exe")
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	output, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &Peer{cmd, input, gob.NewEncoder(input), gob.NewDecoder(output)}, cmd.Start()
}

// The child declares these two again, and gob matches their fields by name.
type (
	request struct {
		Name  string
		Args  []any
		Calls int
	}
	reply struct {
		Results, Args []any
		Elapsed       time.Duration
	}
)

func (p *Peer) ask(r request) (answer reply, err error) {
	if err := p.requests.Encode(r); err != nil {
		return answer, err
	}
	err = p.replies.Decode(&answer)
	return answer, err
}

// Call runs a program once on a copy of args. It returns the results, and what that copy then holds.
func (p *Peer) Call(name string, args []any) (results, written []any, err error) {
	answer, err := p.ask(request{Name: name, Args: args})
	return answer.Results, answer.Args, err
}

// Time repeats the last call n times, and returns how long that took in the child.
func (p *Peer) Time(n int) (time.Duration, error) {
	answer, err := p.ask(request{Calls: n})
	return answer.Elapsed, err
}

// Close ends the child.
func (p *Peer) Close() error {
	p.input.Close()
	return p.cmd.Wait()
}
