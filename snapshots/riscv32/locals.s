	.attribute	4, 16
	.attribute	5, "rv32i2p1_m2p0_zmmul1p0"
	.text
	.p2align	2
	.globl	address
	.type	address,@function
address:
	addi	sp, sp, -16
	sw	ra, 12(sp)
	addi	a0, sp, 8
	call	use
	lw	ra, 12(sp)
	addi	sp, sp, 16
	ret
	.size	address, .-address
	.p2align	2
	.globl	folded
	.type	folded,@function
folded:
	addi	sp, sp, -16
	sw	a0, 4(sp)
	lw	a0, 12(sp)
	addi	sp, sp, 16
	ret
	.size	folded, .-folded
	.p2align	2
	.globl	far
	.type	far,@function
far:
	lui	t6, 1048574
	add	sp, sp, t6
	lui	t6, 2
	addi	t6, t6, -1
	add	t6, sp, t6
	sb	a0, 0(t6)
	lui	t6, 2
	add	sp, sp, t6
	ret
	.size	far, .-far
	.section	".note.GNU-stack","",@progbits
