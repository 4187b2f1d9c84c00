//go:build cgo && linux

package main

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdint.h>

static void *open_library(const void *path) { return dlopen(path, RTLD_NOW); }
static void *find_driver(void *library) { return dlsym(library, "repeat"); }

static uint64_t call_driver(void *driver, const uint64_t *words, int64_t n) {
	return ((uint64_t (*)(const uint64_t *, int64_t))driver)(words, n);
}
*/
import "C"

import (
	"errors"
	"reflect"
	"runtime"
	"unsafe"
)

type gccInstance struct {
	signature       reflect.Type
	library, driver unsafe.Pointer
	words           []uint64
	pinner          runtime.Pinner
}

// loadGCC runs a twin as a shared library, directly on Go's buffers.
func loadGCC(c cTwin, args []any) (instance, error) {
	if err := installed("gcc"); err != nil {
		return nil, err
	}
	g, err := buildTwin(c, c.driver(), openLibrary, "gcc", "-march=native", "-shared", "-fPIC", "-lm")
	if err != nil {
		return nil, err
	}
	g.signature = c.signature
	g.words = driverWords(args, func(buffer []byte) uint64 {
		g.pinner.Pin(unsafe.SliceData(buffer))
		return uint64(uintptr(unsafe.Pointer(unsafe.SliceData(buffer))))
	})
	return g, nil
}

func openLibrary(path string) (*gccInstance, error) {
	runtime.LockOSThread() // dlerror is per thread
	defer runtime.UnlockOSThread()
	library := C.open_library(unsafe.Pointer(unsafe.StringData(path + "\x00")))
	if library == nil {
		return nil, errors.New(C.GoString(C.dlerror()))
	}
	return &gccInstance{library: library, driver: C.find_driver(library)}, nil
}

func (g *gccInstance) run(n int) uint64 {
	return uint64(C.call_driver(g.driver, (*C.uint64_t)(unsafe.SliceData(g.words)), C.int64_t(n)))
}

func (g *gccInstance) call() ([]any, error) { return driverResults(g.signature, g.run(1)), nil }

func (g *gccInstance) repeat(n int) error {
	g.run(n)
	return nil
}

func (g *gccInstance) close() {
	g.pinner.Unpin()
	C.dlclose(g.library)
}
