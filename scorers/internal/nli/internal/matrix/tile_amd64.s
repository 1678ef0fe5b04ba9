//go:build !purego

#include "textflag.h"

// Y0 to Y11 hold the tile, two to a row; Y12 and Y13 hold a row of the panel.

#define LOAD(lo, hi) VMOVUPS (R10), lo; VMOVUPS 32(R10), hi; ADDQ R9, R10
#define STORE(lo, hi) VMOVUPS lo, (DX); VMOVUPS hi, 32(DX); ADDQ R9, DX
#define ROW(from, lo, hi) VBROADCASTSS from, Y14; VFMADD231PS Y12, Y14, lo; VFMADD231PS Y13, Y14, hi

// func vectorTile(k int, a *float32, aStride int, b, c *float32, cStride, ahead int)
TEXT ·vectorTile(SB), NOSPLIT, $0-56
	MOVQ k+0(FP), CX
	MOVQ a+8(FP), SI
	MOVQ aStride+16(FP), R8
	MOVQ b+24(FP), BX
	MOVQ c+32(FP), DX
	MOVQ cStride+40(FP), R9
	MOVQ ahead+48(FP), AX
	LEAQ (BX)(AX*4), AX
	SHLQ $2, R8
	SHLQ $2, R9
	LEAQ (SI)(R8*2), DI
	ADDQ R8, DI // row 3 of a
	MOVQ DX, R10
	LOAD(Y0, Y1)
	LOAD(Y2, Y3)
	LOAD(Y4, Y5)
	LOAD(Y6, Y7)
	LOAD(Y8, Y9)
	LOAD(Y10, Y11)

loop:
	VMOVUPS    (BX), Y12
	VMOVUPS    32(BX), Y13
	PREFETCHT1 (AX)
	ROW((SI), Y0, Y1)
	ROW((SI)(R8*1), Y2, Y3)
	ROW((SI)(R8*2), Y4, Y5)
	ROW((DI), Y6, Y7)
	ROW((DI)(R8*1), Y8, Y9)
	ROW((DI)(R8*2), Y10, Y11)
	ADDQ       $8, AX
	ADDQ       $4, SI
	ADDQ       $4, DI
	ADDQ       $64, BX
	DECQ       CX
	JNZ        loop

	STORE(Y0, Y1)
	STORE(Y2, Y3)
	STORE(Y4, Y5)
	STORE(Y6, Y7)
	STORE(Y8, Y9)
	STORE(Y10, Y11)
	VZEROUPPER
	RET
