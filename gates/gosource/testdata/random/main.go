package main

// The program that go build makes of a batch of random functions. It reads a
// JSON list of inputs, and prints a JSON outcome for each function and input.

import (
	"bufio"
	"encoding/json"
	"fmt"
	"math"
	"os"
)

type call struct {
	Ints   []int64
	Bytes  []byte
	Floats []uint64
	Text   []byte
	X, Y   int64
	Result uint64
	Panic  string
}

var functions []func([]int64, []byte, []float64, string, int64, int64) uint64

func main() {
	var inputs []json.RawMessage
	check(json.NewDecoder(os.Stdin).Decode(&inputs))
	out := bufio.NewWriter(os.Stdout)
	for i := range functions {
		for _, input := range inputs {
			var c call
			check(json.Unmarshal(input, &c))
			c.run(i)
			check(json.NewEncoder(out).Encode(c))
		}
	}
	check(out.Flush())
}

func (c *call) run(function int) {
	floats := make([]float64, len(c.Floats))
	for i, bits := range c.Floats {
		floats[i] = math.Float64frombits(bits)
	}
	defer func() {
		if r := recover(); r != nil {
			c.Panic = fmt.Sprint(r)
		}
		for i, f := range floats {
			c.Floats[i] = hashFloat(f)
		}
	}()
	c.Result = functions[function](c.Ints[:len(c.Ints):len(c.Ints)], c.Bytes[:len(c.Bytes):len(c.Bytes)], floats, string(c.Text), c.X, c.Y)
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
