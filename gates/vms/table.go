package main

import (
	"fmt"
	"io"
	"math"
	"slices"
	"time"
)

// A table prints a row for each guest as soon as it has run. Each ratio is the untouched VM's time over another, so more is faster.
// The JIT has three: of the whole process, of its processor time, and of the script alone, without the process's start and exit.
type table struct {
	out     io.Writer
	columns [][]float64 // the ratios so far
}

func newTable(out io.Writer, title string, peers []engine) *table {
	headings := []string{"whole", "CPU", "script"}
	for _, peer := range peers {
		headings = append(headings, peer.name)
	}
	fmt.Fprintf(out, "\n%-20s %12s %12s", title, "untouched ms", "JIT ms")
	for _, heading := range headings {
		fmt.Fprintf(out, " %8s", heading)
	}
	fmt.Fprintln(out)
	return &table{out, make([][]float64, len(headings))}
}

func (t *table) add(name string, untouched, jit outcome, peers []outcome) {
	ratios := []float64{ratio(untouched.Wall, jit.Wall), ratio(untouched.CPU, jit.CPU), ratio(untouched.script, jit.script)}
	for _, peer := range peers {
		ratios = append(ratios, ratio(untouched.Wall, peer.Wall))
	}
	fmt.Fprintf(t.out, "%-20s %12.2f %12.2f", name, ratio(untouched.Wall, time.Millisecond), ratio(jit.Wall, time.Millisecond))
	for i, r := range ratios {
		t.columns[i] = append(t.columns[i], r)
		fmt.Fprintf(t.out, " %7.2fx", r)
	}
	fmt.Fprintln(t.out)
}

func (t *table) summarize() {
	if len(t.columns[0]) > 1 {
		t.summary("geometric mean", geometricMean)
		t.summary("median", median)
		t.summary("worst", slices.Min)
	}
}

func (t *table) summary(name string, of func([]float64) float64) {
	fmt.Fprintf(t.out, "%-46s", name)
	for _, column := range t.columns {
		fmt.Fprintf(t.out, " %7.2fx", of(column))
	}
	fmt.Fprintln(t.out)
}

func ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }

func geometricMean(xs []float64) float64 {
	var sum float64
	for _, x := range xs {
		sum += math.Log(x)
	}
	return math.Exp(sum / float64(len(xs)))
}

func median(xs []float64) float64 {
	sorted := slices.Sorted(slices.Values(xs))
	return (sorted[(len(xs)-1)/2] + sorted[len(xs)/2]) / 2
}
