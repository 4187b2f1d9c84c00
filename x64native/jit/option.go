package jit

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"math/bits"
	"reflect"
	"unsafe"

	"github.com/residua/residua/core"
	"github.com/residua/residua/core/interp"
	"github.com/residua/residua/core/seal"
	"github.com/residua/residua/core/specialize"
	"github.com/residua/residua/core/support/heap"
	"github.com/residua/residua/x64native/internal/wx"
	"github.com/residua/residua/x64native/pipeline"
	"github.com/residua/residua/x64target"
)

// The stack that recursion may use in native code.
const (
	DefaultStackSize = interp.DefaultStack
	MaxStackSize     = 1 << 30
)

// An Option adjusts a compilation.
type Option interface{ apply(*config) }

type option func(*config)

func (o option) apply(c *config) { o(c) }

type config struct {
	entries     []string
	statics     []static
	policy      specialize.Policy
	budget      *specialize.Budget
	assumptions []assumption
	grants      Grants
	callees     map[string]*Unit // until they are linked
	errors      map[string]error
	types       map[string]reflect.Type
	externs     map[string]any
	heapBudget  heap.Budget
	target      x64target.Target
	interpret   bool // by request or by necessity
	native      bool
	attested    *seal.Hash
	metered     bool
	fuel        int64
	stack       int
	hot         int // the calls that make a tiered unit hot, or 0
	cache       *Cache
	trace       *Stages // where the stages are recorded: out of the caller's reach, until Translate is done
	traceTo     *Stages
	labelKeys   bool
	rewrite     func(*pipeline.Artifact) error
	perfMap     io.Writer
	limits      core.Limits
	arena       *wx.Arena
}

func (c *config) configure(entry string, options []Option) error {
	*c = config{entries: []string{entry}, target: pipeline.HostTarget(), stack: DefaultStackSize, arena: wx.ProcessArena()}
	for _, o := range options {
		if o != nil {
			o.apply(c)
		}
	}
	if c.traceTo != nil {
		c.trace = new(Stages)
	}
	if c.attested != nil {
		c.native, c.target = true, x64target.Baseline
	}
	if err := c.consistent(); err != nil {
		return fmt.Errorf("%w: %w", ErrOption, err)
	}
	word := uint64(1)
	switch {
	case bits.UintSize != 64 || *(*byte)(unsafe.Pointer(&word)) != 1:
		return fmt.Errorf("%w: programs share Go's memory, which must be 64-bit and little-endian", ErrUnsupported)
	case c.native && !wx.Supported:
		return fmt.Errorf("%w: %w", ErrUnsupported, wx.ErrUnsupported)
	case c.native && c.target > pipeline.HostTarget():
		return fmt.Errorf("%w: the processor lacks the target %v", ErrUnsupported, c.target)
	}
	c.interpret = c.interpret || !wx.Supported || c.target > pipeline.HostTarget()
	return nil
}

func (c *config) consistent() error {
	switch {
	case c.native && (c.interpret || c.hot != 0):
		return errors.New("RequireNative and Attested rule out Interpret and Tiered")
	case c.attested != nil && len(c.assumptions) > 0:
		return errors.New("attested code makes no assumptions")
	case !c.target.Valid():
		return fmt.Errorf("there is no %v", c.target)
	case c.limits.Size < 0:
		return errors.New("the size limit is negative")
	case c.fuel < 0:
		return errors.New("the fuel is negative")
	case c.hot < 0:
		return errors.New("the number of calls that make a unit hot is negative")
	case c.stack < 0 || c.stack > MaxStackSize:
		return fmt.Errorf("the stack size is not between 0 and %d", MaxStackSize)
	}
	return nil
}

// Static fixes a parameter, and has the program specialized to it. The path is
// the parameter's name, which then leaves the signature, or leads on to one of its
// fields, as in "vm.code". Compile copies the value and all that it points to.
//
// A call fails with an [*ArgumentError] if its own "vm.code" is neither empty nor equal to the value, or
// if an argument shares memory with the value and the program may write there or compare pointers to it.
func Static(path string, value any) Option {
	return option(func(c *config) { c.statics = append(c.statics, static{path, value}) })
}

// Specializer sets the specializer's policy and, unless it is nil, its budget.
func Specializer(policy specialize.Policy, budget *specialize.Budget) Option {
	if budget != nil {
		budget = new(*budget)
	}
	return option(func(c *config) { c.policy, c.budget = policy, budget })
}

// Entries adds more functions to the unit, in the same image. [Unit.Entry] selects them.
func Entries(names ...string) Option {
	return option(func(c *config) { c.entries = append(c.entries, names...) })
}

// Interpret runs the unit on the reference interpreter.
func Interpret() Option { return option(func(c *config) { c.interpret = true }) }

// RequireNative makes it an error that the machine cannot run native code for the target.
func RequireNative() Option { return option(func(c *config) { c.native = true }) }

// Target pins the instruction set, which is otherwise the best that the processor
// has. On a processor without it the unit is interpreted.
func Target(t x64target.Target) Option { return option(func(c *config) { c.target = t }) }

// Attested compiles under the evidence profile, and refuses with an [*AttestationError] unless the
// code has the given hash. It implies [RequireNative] and the baseline target. Such
// code never yields: while it runs, it can hold up the collector and ignores cancellation.
func Attested(codeHash seal.Hash) Option { return option(func(c *config) { c.attested = &codeHash }) }

// Fuel limits each call. A function call and an iteration of a loop use one
// unit each, on every engine, and a call that runs out traps with op.OutOfFuel.
func Fuel(limit int64) Option { return option(func(c *config) { c.metered, c.fuel = true, limit }) }

// StackSize sets the bytes of stack that recursion may use in native code before it traps with op.StackOverflow.
// The interpreter and speculative code have larger frames, and get more, so that they recurse as deeply: see [interp.Room].
func StackSize(bytes int) Option { return option(func(c *config) { c.stack = bytes }) }

// Error makes err the Go value of the error that the program declares under the name, in place of a [*Sentinel].
// Without it, a call fails with [ErrUndecided] where it compares that error with one from Go that has its type and message.
func Error(name string, err error) Option {
	return option(func(c *config) { c.errors = with(c.errors, name, err) })
}

// Grants is the host functions that a program may call, by name. It is an [Option].
//
// A function has the parameters and results that the program declares. It may
// also take a context.Context first, and return an error last, which ends the
// call as a [*HostError]. Its slices and pointers are valid until it returns.
// Native code calls it directly, unless its values must be converted; see [Typed].
type Grants map[string]any

func (g Grants) apply(c *config) {
	if c.grants == nil {
		c.grants = Grants{}
	}
	maps.Copy(c.grants, g)
}

// Grant lets the program call one host function. See [Grants].
func Grant(name string, function any) Option { return Grants{name: function} }

// Cached shares the compilation and its code through a cache.
func Cached(cache *Cache) Option { return option(func(c *config) { c.cache = cache }) }

// Rewrite lets a test of the validator change the generated image before it is
// validated. The compilation uses no cache. The change gets a copy of the
// Machine IR, so whatever it makes is still compared with the program.
func Rewrite(change func(*pipeline.Artifact) error) Option {
	return option(func(c *config) { c.rewrite = change })
}

// PerfMap writes the address, size and name of each generated function to w,
// in one Write for each image. Linux perf looks for them in /tmp/perf-PID.map.
func PerfMap(w io.Writer) Option { return option(func(c *config) { c.perfMap = w }) }
