package main

import (
	"fmt"
	"runtime"
	"strings"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/gosrc"
	"github.com/residua/residua/corpus/support/kernels"
	"github.com/residua/residua/x64native/jit"
)

// A shape is a family of programs that grow in one way. Each is a function
// F(s []int, x, y int) int, and perhaps others that it calls.
type shape struct {
	name string
	// operations is about how many Core operations one part has.
	operations int
	// write gives the statements of F, and the other declarations.
	write func(parts int) (body, rest string)
}

// numbered repeats a format, whose operands are the number of the repetition and the one after it.
func numbered(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format+"\n", i, i+1)
	}
	return text.String()
}

func shapes() []shape {
	const depth = 25 // of each nest
	return []shape{
		{"straight line", 10, func(n int) (string, string) {
			return numbered(n, "x = x*y + s[(x+%[1]d)&63]; y ^= x >> 3; s[y&7] = x"), ""
		}},
		{"many branches", 10, func(n int) (string, string) {
			return numbered(n, "if x&7 < y&15 { s[x&7] = y + %[1]d; x += y } else { y -= x + %[2]d }"), ""
		}},
		{"many loops", 12, func(n int) (string, string) {
			return numbered(n, "for i := range s { s[i] += x + %[1]d }; x ^= s[0]"), ""
		}},
		{"one switch", 5, func(n int) (string, string) {
			return "for _, op := range s { switch op {\n" + numbered(n, "case %[1]d: x = x*%[2]d + y; y ^= x") + "} }", ""
		}},
		{"many functions", 20, func(n int) (string, string) {
			return numbered(n, "x = f%[1]d(s, x, y) + f%[1]d(s, y, x)"),
				numbered(n, "func f%[1]d(s []int, x, y int) int { for x < y { x += s[x&7]*%[2]d + 1 }; return x ^ y }")
		}},
		{"deep nests", 10 * depth, func(n int) (string, string) {
			nest := numbered(depth, "for i := 0; i < y; i++ { x += s[i&7] ^ %[1]d") + strings.Repeat("}\n", depth)
			return strings.Repeat(nest, n), ""
		}},
		{"many live values", 10, func(n int) (string, string) {
			return numbered(n, "v%[1]d := s[%[1]d] * x") + numbered(n, "if v%[1]d > y { s[0] = x; x += v%[1]d }"), ""
		}},
	}
}

// program returns the shape's program of about some number of operations.
func (s shape) program(operations int) (*core.Program, error) {
	body, rest := s.write(max(operations/s.operations, 1))
	source := "package p\nfunc F(s []int, x, y int) int {\n" + body + "\nreturn x + y\n}\n" + rest
	return gosrc.Compile("shape.go", []byte(source), "F")
}

// growthSection shows how the time and memory from Core to callable code grow with the program.
func growthSection() section {
	return section{"growth", []string{"residua"}, func(c *config) error {
		sizes := []int{1_000, 10_000, 100_000}
		if c.size == kernels.Small {
			sizes = []int{10, 30, 100}
		}
		fmt.Fprintf(c.out, "\n## Growth of compile time and memory\n\nEach ratio is to the size before.\n\n"+
			"| operations | %d | %d | %d | memory, %[1]d | %[2]d | %[3]d |\n| --- |%[4]s\n", sizes[0], sizes[1], sizes[2], strings.Repeat(" ---: |", 6))
		for _, s := range shapes() {
			times, bytes, err := s.measure(sizes, c.rounds)
			if err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
			fmt.Fprintf(c.out, "| %s | %s | %.1fx | %.1fx | %.1f MB | %.1fx | %.1fx |\n", s.name,
				formatTime(times[0]), times[1]/times[0], times[2]/times[1], bytes[0]/1e6, bytes[1]/bytes[0], bytes[2]/bytes[1])
		}
		return nil
	}}
}

func (s shape) measure(sizes []int, rounds int) (times, bytes []float64, err error) {
	var tasks []task
	for _, size := range sizes {
		p, err := s.program(size)
		if err != nil {
			return nil, nil, err
		}
		t := compilation(func() (func(), error) {
			unit, err := jit.Compile(p, "F")
			if err != nil {
				return nil, err
			}
			return func() { unit.Close() }, nil
		})
		defer t.close()
		allocated, err := allocation(t)
		if err != nil {
			return nil, nil, err
		}
		tasks, bytes = append(tasks, t), append(bytes, allocated)
	}
	times, err = fastest(tasks, rounds)
	return times, bytes, err
}

// allocation returns the bytes that one operation allocates when it finds no pooled buffer.
func allocation(t task) (float64, error) {
	runtime.GC()
	runtime.GC() // A pool outlasts one collection.
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := t.repeat(1)
	runtime.ReadMemStats(&after)
	return float64(after.TotalAlloc - before.TotalAlloc), err
}
