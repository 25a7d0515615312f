	.attribute	4, 16
	.attribute	5, "rv32i2p1_m2p0_zmmul1p0"
	.text
	.p2align	2
	.globl	accumulate
	.type	accumulate,@function
accumulate:
	mac	a0, a1, a2
	ret
	.size	accumulate, .-accumulate
	.p2align	2
	.globl	shared
	.type	shared,@function
shared:
	mul	a1, a1, a2
	sw	a1, 0(a3)
	add	a0, a0, a1
	ret
	.size	shared, .-shared
	.section	".note.GNU-stack","",@progbits
