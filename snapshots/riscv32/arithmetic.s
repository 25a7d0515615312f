	.attribute	4, 16
	.attribute	5, "rv32i2p1_m2p0_zmmul1p0"
	.text
	.p2align	2
	.globl	wide
	.type	wide,@function
wide:
	add	a1, a1, a3
	add	a2, a0, a2
	sltu	a0, a2, a0
	add	a1, a1, a0
	slli	a0, a2, 3
	slli	a1, a1, 3
	srli	a2, a2, 29
	or	a1, a1, a2
	ret
	.size	wide, .-wide
	.p2align	2
	.globl	tenth
	.type	tenth,@function
tenth:
	lui	a1, 419430
	addi	a1, a1, 1639
	mulh	a1, a0, a1
	srai	a1, a1, 2
	srli	a0, a0, 31
	add	a0, a1, a0
	ret
	.size	tenth, .-tenth
	.p2align	2
	.globl	constant
	.type	constant,@function
constant:
	lui	a0, 74565
	addi	a0, a0, 1656
	li	a1, 0
	ret
	.size	constant, .-constant
	.p2align	2
	.globl	mean
	.type	mean,@function
mean:
	addi	sp, sp, -16
	sw	ra, 12(sp)
	call	__adddf3
	li	a2, 0
	lui	a3, 261632
	call	__muldf3
	lw	ra, 12(sp)
	addi	sp, sp, 16
	ret
	.size	mean, .-mean
	.section	".note.GNU-stack","",@progbits
