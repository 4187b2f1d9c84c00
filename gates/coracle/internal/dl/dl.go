//go:build cgo && linux

// Package dl loads the oracle's shared objects. It is apart from the tests only because they cannot use cgo.
package dl

/*
#cgo LDFLAGS: -ldl
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

static int call(void *run, uint64_t *words, uint64_t *context) {
	return ((int (*)(uint64_t *, uint64_t *))run)(words, context);
}

static void *find(const char *path, const char **error) {
	void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
	void *run = library ? dlsym(library, "residua_run") : NULL;
	if (!run) *error = dlerror();
	return run;
}
*/
import "C"

import (
	"errors"
	"unsafe"
)

// Open returns the function residua_run of a shared object, which stays loaded.
func Open(path string) (func(words, context []uint64) int, error) {
	name := C.CString(path)
	defer C.free(unsafe.Pointer(name))
	var message *C.char
	run := C.find(name, &message)
	if run == nil {
		return nil, errors.New(C.GoString(message))
	}
	return func(words, context []uint64) int {
		return int(C.call(run, (*C.uint64_t)(&words[0]), (*C.uint64_t)(&context[0])))
	}, nil
}
