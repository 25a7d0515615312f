	.text
	.p2align	2
	.globl	address
	.type	address,@function
address:
	mflr	%r12
	stwu	%r1, -32(%r1)
	addi	%r3, %r1, 28
	stw	%r12, 36(%r1)
	bl	use
	lwz	%r12, 36(%r1)
	addi	%r1, %r1, 32
	mtlr	%r12
	blr
	.size	address, .-address
	.p2align	2
	.globl	folded
	.type	folded,@function
folded:
	stwu	%r1, -32(%r1)
	stw	%r3, 20(%r1)
	lwz	%r3, 28(%r1)
	addi	%r1, %r1, 32
	blr
	.size	folded, .-folded
	.p2align	2
	.globl	far
	.type	far,@function
far:
	stwu	%r1, -16(%r1)
	addi	%r1, %r1, -8192
	addi	%r12, %r1, 8208
	stw	%r12, 0(%r1)
	stb	%r3, 8207(%r1)
	addi	%r1, %r1, 8208
	blr
	.size	far, .-far
	.section	".note.GNU-stack","",@progbits
