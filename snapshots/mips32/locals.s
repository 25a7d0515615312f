	.module fp=xx
	.module nooddspreg
	.set noreorder
	.set noat
	.text
	.p2align	2
	.globl	address
	.type	address,@function
address:
	addiu	$sp, $sp, -24
	sw	$ra, 20($sp)
	jal	use
	addiu	$4, $sp, 16
	lw	$ra, 20($sp)
	jr	$ra
	addiu	$sp, $sp, 24
	.size	address, .-address
	.p2align	2
	.globl	folded
	.type	folded,@function
folded:
	addiu	$sp, $sp, -16
	sw	$4, 4($sp)
	lw	$2, 12($sp)
	jr	$ra
	addiu	$sp, $sp, 16
	.size	folded, .-folded
	.p2align	2
	.globl	far
	.type	far,@function
far:
	addiu	$sp, $sp, -8192
	sb	$4, 8191($sp)
	jr	$ra
	addiu	$sp, $sp, 8192
	.size	far, .-far
	.section	".note.GNU-stack","",@progbits
