	.text
	.p2align	2
	.globl	sum
	.type	sum,@function
sum:
	addi	r3, r0, 1
	bltu	r3, r2, .L$1
	addi	r2, r0, 1
.L$1:
	shli	r2, r2, 2
	add	r2, r1, r2
	lui	r3, 1
	ori	r3, r3, 34464
.L$2:
	ldw	r4, 0(r1)
	addi	r1, r1, 4
	add	r3, r3, r4
	bne	r1, r2, .L$2
	addi	r1, r3, 0
	ret
	.size	sum, .-sum
	.section	".note.GNU-stack","",@progbits
