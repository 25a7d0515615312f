	.attribute	4, 16
	.attribute	5, "rv32i2p1_m2p0_zmmul1p0"
	.text
	.p2align	2
	.globl	any
	.type	any,@function
any:
	lbu	a0, 0(a0)
	sb	a0, 0(a1)
	ret
	.size	any, .-any
	.p2align	2
	.globl	bit
	.type	bit,@function
bit:
	lbu	a0, 0(a0)
	andi	a0, a0, 1
	ret
	.size	bit, .-bit
	.p2align	2
	.globl	both
	.type	both,@function
both:
	lb	a0, 0(a0)
	lhu	a1, 0(a1)
	add	a0, a0, a1
	ret
	.size	both, .-both
	.section	".note.GNU-stack","",@progbits
