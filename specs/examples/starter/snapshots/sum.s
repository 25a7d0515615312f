	.text
	.p2align	2
	.globl	sum
	.type	sum,@function
sum:
	addi	r4, r0, 0
	lui	r3, 1
	ori	r3, r3, 34464
.L$1:
	ldw	r5, 0(r1)
	addi	r1, r1, 4
	addi	r4, r4, 1
	add	r3, r3, r5
	bltu	r4, r2, .L$1
	addi	r1, r3, 0
	ret
	.size	sum, .-sum
	.section	".note.GNU-stack","",@progbits
