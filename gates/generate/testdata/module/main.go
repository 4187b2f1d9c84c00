// This program prints what each entry does, and fails if its copy does anything else.
package main

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"example.com/m/corners"
	"example.com/m/vm"
)

func outcome[F any](f F, call func(F) string) (text string) {
	defer func() {
		if r := recover(); r != nil {
			text = fmt.Sprintf("panic: %T %[1]v", r)
		}
	}()
	return call(f)
}

func compare[F any](original, copied F, call func(F) string) {
	want := outcome(original, call)
	for range 3 {
		if got := outcome(copied, call); got != want {
			fmt.Printf("got %s, want %s\n", got, want)
			os.Exit(1)
		}
	}
	fmt.Println(want)
}

func main() {
	for _, code := range [][]byte{{0, 0, 1, 2, 3}, {0, 0, 1, 2, 9}, {0, 0, 1, 2}, {0, 0, 1, 2, 1}, nil} {
		compare((*vm.Machine).Run, (*vm.Machine).RunJIT, func(f func(*vm.Machine) (any, error)) string {
			m := &vm.Machine{Turns: 300}
			if code != nil {
				m.Frame = &vm.Frame{Code: code}
			}
			value, err := f(m)
			return fmt.Sprint(value, err, m.Stack, m.Turns)
		})
	}
	for _, last := range "cCbBoOgrR" {
		code := "xcCb" + string(last) + "x"
		compare(vm.Exits, vm.ExitsJIT, func(f func(string, bool, ...int) int) string { return fmt.Sprint(f(code, true, 1, 3, 7)) })
	}
	for _, code := range [][]int{{0, 1}, {1, 1, 1, 1, 5}, {0, 2}} {
		compare(vm.Recovers, vm.RecoversJIT, func(f func(_, _ []int) (int, string)) string { return fmt.Sprint(f(code, []int{500, 1, 2})) })
	}
	compare(vm.Shares, vm.SharesJIT, func(f func(string) string) string { return f("abcdefghijklmnop") })
	foreign := strings.Repeat("mgfx", 15)
	for _, m := range []map[int]int{{1: 2, 3: 4}, {1: -100}} {
		compare(vm.Foreign, vm.ForeignJIT, func(f func(string, map[int]int) int) string { return fmt.Sprint(f(foreign, m)) })
	}
	type dot = func(_, _ []int, _, _ int, _ *int) (int, int)
	a, one := []int{1, 2, 3}, 1
	compare(vm.Dot, vm.DotJIT, func(f dot) string { return fmt.Sprint(f(a, a, 1, 2, &one)) })
	compare(vm.Dot, vm.DotJIT, func(f dot) string { return fmt.Sprint(f(a, a[:2], 1, 2, &one)) })
	compare(vm.Dot, vm.DotJIT, func(f dot) string { return fmt.Sprint(f(a, a, -1, 2, &one)) })
	compare(vm.Dot, vm.DotJIT, func(f dot) string { return fmt.Sprint(f(a, a, 1, 0, &one)) })
	compare(vm.Dot, vm.DotJIT, func(f dot) string { return fmt.Sprint(f(a, a, 1, 2, nil)) })
	compare(vm.Defers, vm.DefersJIT, func(f func(string) int) string { return fmt.Sprint(f("abcd")) })
	compare(vm.Local, vm.LocalJIT, func(f func(string) int) string { return fmt.Sprint(f("abcd")) })
	compare(corners.Hides, corners.HidesJIT, func(f func(int) int) string { return fmt.Sprint(f(1), f(0)) })
	compare(corners.Direct, corners.DirectJIT, func(f func(int) int) string { return fmt.Sprint(f(4)) })
	compare(corners.Constants, corners.ConstantsJIT, func(f func(string) float64) string { return fmt.Sprint(f("abcdef")) })
	compare(corners.Closes, corners.ClosesJIT, func(f func(string, int) []func() int) string {
		first, second := f("abc", 10), f("abc", 20)
		return fmt.Sprint(first[0](), first[2](), second[1]())
	})
	compare(corners.Rereads, corners.RereadsJIT, func(f func(string, int) int) string {
		return fmt.Sprint(f("abcabc", 1), f("abcabc", 1), f("abcabc", 1), f("abcabc", 1), f("abcabc", 4))
	})
	for _, code := range []string{"cb.xj", ".cbxcb.j.", "cbj.b"} {
		compare(corners.Backtracks, corners.BacktracksJIT, func(f func(string, int) []int) string { return fmt.Sprint(f(code, 100)) })
	}
	for _, code := range []string{"fsfm", "smfs"} {
		compare(corners.Frames, corners.FramesJIT, func(f func(string, int) []int) string { return fmt.Sprint(f(code, 1000)) })
	}
	compare(corners.Instances, corners.InstancesJIT, func(f func(string, int) int) string { return fmt.Sprint(f("0123", 150_000)) })
	compare(corners.Tail, corners.TailJIT, func(f func(string, int) []func() int) string {
		first, second := f("abab", 10), f("abab", 20)
		return fmt.Sprint(first[0](), second[1]())
	})
	// Only by default does Go's copy of the loop make the closure, and then it takes this many turns for a region to call it.
	turns := 1000
	if os.Getenv("RESIDUA") == "" {
		turns = 5_000_000
	}
	if sum := corners.CallsJIT("ab", new(7), turns); sum != 7*turns {
		panic(sum)
	}
	for _, code := range []string{"001", "223"} {
		compare(corners.Namesakes, corners.NamesakesJIT, func(f func(string, int) int) string { return fmt.Sprint(f(code, 1000)) })
	}
	compare(corners.Shrinks, corners.ShrinksJIT, func(f func(string, int) []int) string { return fmt.Sprint(f("wm", 3000)) })
	compare(corners.EmptyKey, corners.EmptyKeyJIT, func(f func(string, int) int) string {
		return fmt.Sprint(f("egj"+strings.Repeat(".", 55)+"k", 2000))
	})
	compare((*corners.Locked).Sum, (*corners.Locked).SumJIT, func(f func(*corners.Locked, string) int) string {
		var locked corners.Locked
		var group sync.WaitGroup
		var sums [4]int
		for i := range sums {
			group.Go(func() {
				for range 100 {
					sums[i] += f(&locked, "ab")
				}
			})
		}
		group.Wait()
		return fmt.Sprint(sums)
	})
	for which := range corners.Faults {
		for _, n := range []int{-1, 1, 9, 1 << 62} {
			compare(corners.Fault, corners.FaultJIT, func(f func(_, _ int) int) string { return fmt.Sprint(f(which, n)) })
		}
	}
	fmt.Println(vm.LargestJIT(1.5, 2), vm.Early)
	if os.Getenv("RESIDUA") == "" {
		code := strings.Repeat("a", 5000)
		fmt.Fprintln(os.Stderr, "allocations:", testing.AllocsPerRun(10, func() { vm.CountsJIT(code) }))
	}
}
