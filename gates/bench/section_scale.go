package main

import (
	"fmt"
	"math/rand/v2"
	"runtime"

	"github.com/residua/residua/corpus/brainfuck"
	"github.com/residua/residua/corpus/support/guests"
	"github.com/residua/residua/corpus/support/kernels"
)

// scaleSection times the whole way from an interpreter's source to validated
// code, for Brainfuck programs of two sizes.
func scaleSection() section {
	return section{"scale", []string{"residua"}, func(c *config) error {
		sizes := []int{5_000, 50_000}
		if c.size == kernels.Small {
			sizes = []int{100, 1000}
		}
		tasks, allocated := make([]task, len(sizes)), make([]uint64, len(sizes))
		for i, size := range sizes {
			run := guests.Brainfuck(brainfuck.Generate(rand.New(rand.NewPCG(1, 1)), size), []byte("input"), brainfuck.OutputSize)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			unit, err := specializeGuest(brainfuck.Source, "Run", run)
			runtime.ReadMemStats(&after)
			if err != nil {
				return err
			}
			checked, err := unitTask(unit, run)
			checked.close()
			if err != nil {
				return err
			}
			allocated[i] = after.TotalAlloc - before.TotalAlloc
			tasks[i] = compilation(func() (func(), error) {
				unit, err := specializeGuest(brainfuck.Source, "Run", run)
				return func() { unit.Close() }, err
			})
			defer tasks[i].close()
		}
		times, err := fastest(tasks, c.rounds)
		if err != nil {
			return err
		}
		fmt.Fprint(c.out, "\n## Compiling Brainfuck\n\n| instructions | time | relative | allocated in all |\n| ---: | ---: | ---: | ---: |\n")
		for i, size := range sizes {
			fmt.Fprintf(c.out, "| %d | %s | %.1fx | %.0f MB |\n", size, formatTime(times[i]), times[i]/times[0], float64(allocated[i])/1e6)
		}
		return nil
	}}
}
