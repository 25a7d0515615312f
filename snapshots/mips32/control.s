	.module fp=xx
	.module nooddspreg
	.set noreorder
	.set noat
	.text
	.p2align	2
	.globl	sum
	.type	sum,@function
sum:
	beq	$4, $5, .L$3
	nop
	addiu	$sp, $sp, -24
	sw	$ra, 20($sp)
	sw	$16, 16($sp)
	addiu	$16, $zero, 0
.L$4:
	lw	$2, 0($4)
	addiu	$4, $4, 4
	bne	$4, $5, .L$4
	addu	$16, $16, $2
	jal	report
	move	$4, $16
	lui	$2, %hi(total)
	sw	$16, %lo(total)($2)
	lw	$ra, 20($sp)
	lw	$16, 16($sp)
	jr	$ra
	addiu	$sp, $sp, 24
.L$3:
	jr	$ra
	nop
	.size	sum, .-sum
	.section	.bss,"aw",@nobits
	.p2align	2
	.globl	total
	.type	total,@object
total:
	.zero	4
	.size	total, .-total
	.section	".note.GNU-stack","",@progbits
