	.text
	.p2align	2
	.globl	sum
	.type	sum,@function
sum:
	cmpw	%r3, %r4
	beqlr	%cr0
	stwu	%r1, -32(%r1)
	mflr	%r12
	stw	%r30, 28(%r1)
	li	%r30, 0
	stw	%r12, 36(%r1)
.L$3:
	lwz	%r5, 0(%r3)
	addi	%r3, %r3, 4
	cmpw	%r3, %r4
	add	%r30, %r30, %r5
	bne	%cr0, .L$3
	mr	%r3, %r30
	bl	report
	lwz	%r12, 36(%r1)
	lis	%r3, total@ha
	stw	%r30, total@l(%r3)
	mtlr	%r12
	lwz	%r30, 28(%r1)
	addi	%r1, %r1, 32
	blr
	.size	sum, .-sum
	.section	.bss,"aw",@nobits
	.p2align	2
	.globl	total
	.type	total,@object
total:
	.zero	4
	.size	total, .-total
	.section	".note.GNU-stack","",@progbits
