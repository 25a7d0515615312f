	.module fp=xx
	.module nooddspreg
	.set noreorder
	.set noat
	.text
	.p2align	2
	.globl	wide
	.type	wide,@function
wide:
	addu	$2, $4, $6
	addu	$4, $5, $7
	sltu	$3, $4, $5
	addu	$2, $2, $3
	sll	$3, $4, 3
	sll	$2, $2, 3
	srl	$4, $4, 29
	jr	$ra
	or	$2, $2, $4
	.size	wide, .-wide
	.p2align	2
	.globl	tenth
	.type	tenth,@function
tenth:
	lui	$2, 26214
	ori	$2, $2, 26215
	mult	$4, $2
	mfhi	$2
	sra	$2, $2, 2
	srl	$3, $4, 31
	jr	$ra
	addu	$2, $2, $3
	.size	tenth, .-tenth
	.p2align	2
	.globl	constant
	.type	constant,@function
constant:
	lui	$3, 4660
	ori	$3, $3, 22136
	jr	$ra
	addiu	$2, $zero, 0
	.size	constant, .-constant
	.p2align	2
	.globl	mean
	.type	mean,@function
mean:
	add.d	$f0, $f12, $f14
	lui	$1, %hi(.L$4)
	addiu	$1, $1, %lo(.L$4)
	ldc1	$f2, 0($1)
	jr	$ra
	mul.d	$f0, $f0, $f2
	.size	mean, .-mean
	.section	.rodata.cst8,"aM",@progbits,8
	.p2align	3
.L$4:
	.byte	63, 224, 0, 0, 0, 0, 0, 0
	.section	".note.GNU-stack","",@progbits
