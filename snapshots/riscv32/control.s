	.attribute	4, 16
	.attribute	5, "rv32i2p1_m2p0_zmmul1p0"
	.text
	.p2align	2
	.globl	sum
	.type	sum,@function
sum:
	beq	a0, a1, .L$3
	addi	sp, sp, -16
	sw	ra, 12(sp)
	sw	s0, 8(sp)
	li	s0, 0
.L$4:
	lw	a2, 0(a0)
	addi	a0, a0, 4
	add	s0, s0, a2
	bne	a0, a1, .L$4
	mv	a0, s0
	call	report
	lui	a0, %hi(total)
	sw	s0, %lo(total)(a0)
	lw	ra, 12(sp)
	lw	s0, 8(sp)
	addi	sp, sp, 16
	ret
.L$3:
	ret
	.size	sum, .-sum
	.section	.bss,"aw",@nobits
	.p2align	2
	.globl	total
	.type	total,@object
total:
	.zero	4
	.size	total, .-total
	.section	".note.GNU-stack","",@progbits
