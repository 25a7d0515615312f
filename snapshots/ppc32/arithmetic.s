	.text
	.p2align	2
	.globl	wide
	.type	wide,@function
wide:
	add	%r3, %r3, %r5
	add	%r5, %r4, %r6
	subc	%r4, %r5, %r4
	srwi	%r6, %r5, 29
	subfe	%r4, %r4, %r4
	sub	%r3, %r3, %r4
	slwi	%r4, %r5, 3
	slwi	%r3, %r3, 3
	or	%r3, %r3, %r6
	blr
	.size	wide, .-wide
	.p2align	2
	.globl	tenth
	.type	tenth,@function
tenth:
	lis	%r4, 26214
	ori	%r4, %r4, 26215
	mulhw	%r4, %r3, %r4
	srwi	%r3, %r3, 31
	srawi	%r4, %r4, 2
	add	%r3, %r4, %r3
	blr
	.size	tenth, .-tenth
	.p2align	2
	.globl	constant
	.type	constant,@function
constant:
	lis	%r4, 4660
	li	%r3, 0
	ori	%r4, %r4, 22136
	blr
	.size	constant, .-constant
	.p2align	2
	.globl	mean
	.type	mean,@function
mean:
	lis	%r12, .L$4@ha
	fadd	%f0, %f1, %f2
	addi	%r12, %r12, .L$4@l
	lfd	%f1, 0(%r12)
	fmul	%f1, %f0, %f1
	blr
	.size	mean, .-mean
	.section	.rodata.cst8,"aM",@progbits,8
	.p2align	3
.L$4:
	.byte	63, 224, 0, 0, 0, 0, 0, 0
	.section	".note.GNU-stack","",@progbits
