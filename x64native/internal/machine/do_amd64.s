//go:build linux && !residua_portable

#include "go_asm.h"
#include "funcdata.h"
#include "textflag.h"

// RESULT stores integer result i, and also as a pointer if its bit in R13 says so.
#define RESULT(i, r) MOVQ r, (registers_ints+8*i)(R12); BTQ $i, R13; JCC 2(PC); MOVQ r, (registers_pointers+8*i)(R12)

// func callInRegisters(closure unsafe.Pointer, r *registers)
//
// The frame is where the callee may save its register parameters.
TEXT ·callInRegisters(SB), 0, $512-16
	NO_LOCAL_POINTERS
	MOVQ  r+8(FP), R12
	MOVQ  (registers_ints+0)(R12), AX
	MOVQ  (registers_ints+8)(R12), BX
	MOVQ  (registers_ints+16)(R12), CX
	MOVQ  (registers_ints+24)(R12), DI
	MOVQ  (registers_ints+32)(R12), SI
	MOVQ  (registers_ints+40)(R12), R8
	MOVQ  (registers_ints+48)(R12), R9
	MOVQ  (registers_ints+56)(R12), R10
	MOVQ  (registers_ints+64)(R12), R11
	MOVQ  (registers_floats+0)(R12), X0
	MOVQ  (registers_floats+8)(R12), X1
	MOVQ  (registers_floats+16)(R12), X2
	MOVQ  (registers_floats+24)(R12), X3
	MOVQ  (registers_floats+32)(R12), X4
	MOVQ  (registers_floats+40)(R12), X5
	MOVQ  (registers_floats+48)(R12), X6
	MOVQ  (registers_floats+56)(R12), X7
	MOVQ  (registers_floats+64)(R12), X8
	MOVQ  (registers_floats+72)(R12), X9
	MOVQ  (registers_floats+80)(R12), X10
	MOVQ  (registers_floats+88)(R12), X11
	MOVQ  (registers_floats+96)(R12), X12
	MOVQ  (registers_floats+104)(R12), X13
	MOVQ  (registers_floats+112)(R12), X14
	MOVQ  (TLS), R14
	XORPS X15, X15
	MOVQ  closure+0(FP), DX
	MOVQ  (DX), R12
	CALL  R12

	MOVQ r+8(FP), R12 // The stack may have moved.
	MOVQ registers_mask(R12), R13
	RESULT(0, AX)
	RESULT(1, BX)
	RESULT(2, CX)
	RESULT(3, DI)
	RESULT(4, SI)
	RESULT(5, R8)
	RESULT(6, R9)
	RESULT(7, R10)
	RESULT(8, R11)
	MOVQ X0, (registers_floats+0)(R12)
	MOVQ X1, (registers_floats+8)(R12)
	MOVQ X2, (registers_floats+16)(R12)
	MOVQ X3, (registers_floats+24)(R12)
	MOVQ X4, (registers_floats+32)(R12)
	MOVQ X5, (registers_floats+40)(R12)
	MOVQ X6, (registers_floats+48)(R12)
	MOVQ X7, (registers_floats+56)(R12)
	MOVQ X8, (registers_floats+64)(R12)
	MOVQ X9, (registers_floats+72)(R12)
	MOVQ X10, (registers_floats+80)(R12)
	MOVQ X11, (registers_floats+88)(R12)
	MOVQ X12, (registers_floats+96)(R12)
	MOVQ X13, (registers_floats+104)(R12)
	MOVQ X14, (registers_floats+112)(R12)
	RET
