package main

import (
	"context"
	"errors"
	"os"
	"reflect"
	"unsafe"

	"github.com/residua/residua/corpus/support/kernels"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
)

const (
	wasmPage = 64 << 10
	hostPage = 4 << 10
)

// wazeroEngine runs the C twins, built by clang with the extra flags, under
// wazero's compiler.
func wazeroEngine(name string, flags ...string) engine {
	return engine{name, func(k kernels.Kernel, args []any) (instance, error) {
		c, err := kernelTwin(k)
		if err != nil {
			return nil, err
		}
		binary, err := buildWasm(c, c.driver(), "repeat", flags...)
		if err != nil {
			return nil, err
		}
		w := &wasmInstance{signature: c.signature, runtime: newWazero()}
		if err := w.instantiate(binary, args); err != nil {
			w.close()
			return nil, err
		}
		return w, nil
	}}
}

func newWazero() wazero.Runtime {
	return wazero.NewRuntimeWithConfig(context.Background(), wazero.NewRuntimeConfigCompiler())
}

// buildWasm returns a module of c and the source extra that exports one function.
func buildWasm(c cTwin, extra, export string, flags ...string) ([]byte, error) {
	if err := installed("clang", "wasm-ld"); err != nil {
		return nil, err
	}
	common := []string{"--target=wasm32", "-mbulk-memory", "-nostdlib", "-Wl,--no-entry,--strip-all,--export=" + export}
	return buildTwin(c, extra, os.ReadFile, "clang", append(common, flags...)...)
}

type wasmInstance struct {
	signature reflect.Type
	runtime   wazero.Runtime
	driver    api.Function
	linear    []byte // the module's memory
	buffers   []placed
	words     uint64 // address of the driver's arguments
}

// A placed buffer is one of Go's with the address of its copy in linear memory.
type placed struct {
	host    []byte
	address uint64
}

func (w *wasmInstance) instantiate(binary []byte, args []any) error {
	module, err := w.runtime.Instantiate(context.Background(), binary)
	if err != nil {
		return err
	}
	w.driver = module.ExportedFunction("repeat")
	mem := module.Memory()
	end := uint64(mem.Size())
	// A copy has the same offset in a page as its original, so that alignment
	// is the same for every engine.
	place := func(host []byte) uint64 {
		original := uint64(uintptr(unsafe.Pointer(unsafe.SliceData(host))))
		address := end + (original-end)%hostPage
		end = address + uint64(len(host))
		w.buffers = append(w.buffers, placed{host, address})
		return address
	}
	w.words = place(memory(driverWords(args, place)))
	if _, ok := mem.Grow(uint32(end / wasmPage)); !ok {
		return errors.New("the arguments do not fit in linear memory")
	}
	w.linear, _ = mem.Read(0, mem.Size())
	w.copyIn()
	return nil
}

func (w *wasmInstance) copyIn() {
	for _, b := range w.buffers {
		copy(w.linear[b.address:], b.host)
	}
}

func (w *wasmInstance) call() ([]any, error) {
	bits, err := w.driver.Call(context.Background(), w.words, 1)
	if err != nil {
		return nil, err
	}
	for _, b := range w.buffers {
		copy(b.host, w.linear[b.address:])
	}
	return driverResults(w.signature, bits[0]), nil
}

func (w *wasmInstance) repeat(n int) error {
	_, err := w.driver.Call(context.Background(), w.words, uint64(n))
	return err
}

func (w *wasmInstance) close() { w.runtime.Close(context.Background()) }
