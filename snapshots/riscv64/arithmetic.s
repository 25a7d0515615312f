	.attribute	4, 16
	.attribute	5, "rv64i2p1_m2p0_a2p1_f2p2_d2p2_zicsr2p0_zmmul1p0_zaamo1p0_zalrsc1p0"
	.text
	.p2align	2
	.globl	wide
	.type	wide,@function
wide:
	add	a0, a0, a1
	slli	a0, a0, 3
	ret
	.size	wide, .-wide
	.p2align	2
	.globl	tenth
	.type	tenth,@function
tenth:
	lui	a1, 419430
	addiw	a1, a1, 1639
	mul	a1, a0, a1
	srai	a1, a1, 34
	srliw	a0, a0, 31
	addw	a0, a1, a0
	ret
	.size	tenth, .-tenth
	.p2align	2
	.globl	constant
	.type	constant,@function
constant:
	lui	a0, 74565
	addiw	a0, a0, 1656
	ret
	.size	constant, .-constant
	.p2align	2
	.globl	mean
	.type	mean,@function
mean:
	fadd.d	fa5, fa0, fa1
	li	t6, 511
	slli	t6, t6, 53
	fmv.d.x	fa4, t6
	fmul.d	fa0, fa5, fa4
	ret
	.size	mean, .-mean
	.section	".note.GNU-stack","",@progbits
