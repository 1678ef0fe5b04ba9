//go:build !purego

#include "textflag.h"

// V0 to V23 hold the tile, four to a row; V24 to V27 hold a row of the panel.

#define ROW(from, p, q, r, s) \
	VLD1R.P 4(from), [V28.S4]; \
	VFMLA   V24.S4, V28.S4, p; \
	VFMLA   V25.S4, V28.S4, q; \
	VFMLA   V26.S4, V28.S4, r; \
	VFMLA   V27.S4, V28.S4, s

// func vectorTile(k int, a *float32, aStride int, b, c *float32, cStride, ahead int)
TEXT ·vectorTile(SB), NOSPLIT, $0-56
	MOVD   k+0(FP), R0
	MOVD   a+8(FP), R1
	MOVD   aStride+16(FP), R7
	MOVD   b+24(FP), R8
	MOVD   c+32(FP), R9
	MOVD   cStride+40(FP), R10
	LSL    $2, R7
	LSL    $2, R10
	ADD    R7, R1, R2
	ADD    R7, R2, R3
	ADD    R7, R3, R4
	ADD    R7, R4, R5
	ADD    R7, R5, R6
	MOVD   R9, R11
	VLD1.P (R11)(R10), [V0.S4, V1.S4, V2.S4, V3.S4]
	VLD1.P (R11)(R10), [V4.S4, V5.S4, V6.S4, V7.S4]
	VLD1.P (R11)(R10), [V8.S4, V9.S4, V10.S4, V11.S4]
	VLD1.P (R11)(R10), [V12.S4, V13.S4, V14.S4, V15.S4]
	VLD1.P (R11)(R10), [V16.S4, V17.S4, V18.S4, V19.S4]
	VLD1.P (R11)(R10), [V20.S4, V21.S4, V22.S4, V23.S4]

loop:
	VLD1.P 64(R8), [V24.S4, V25.S4, V26.S4, V27.S4]
	ROW(R1, V0.S4, V1.S4, V2.S4, V3.S4)
	ROW(R2, V4.S4, V5.S4, V6.S4, V7.S4)
	ROW(R3, V8.S4, V9.S4, V10.S4, V11.S4)
	ROW(R4, V12.S4, V13.S4, V14.S4, V15.S4)
	ROW(R5, V16.S4, V17.S4, V18.S4, V19.S4)
	ROW(R6, V20.S4, V21.S4, V22.S4, V23.S4)
	SUBS   $1, R0
	BNE    loop

	VST1.P [V0.S4, V1.S4, V2.S4, V3.S4], (R9)(R10)
	VST1.P [V4.S4, V5.S4, V6.S4, V7.S4], (R9)(R10)
	VST1.P [V8.S4, V9.S4, V10.S4, V11.S4], (R9)(R10)
	VST1.P [V12.S4, V13.S4, V14.S4, V15.S4], (R9)(R10)
	VST1.P [V16.S4, V17.S4, V18.S4, V19.S4], (R9)(R10)
	VST1.P [V20.S4, V21.S4, V22.S4, V23.S4], (R9)(R10)
	RET
