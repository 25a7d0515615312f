	.attribute	4, 16
	.attribute	5, "rv64i2p1_m2p0_a2p1_f2p2_d2p2_zicsr2p0_zmmul1p0_zaamo1p0_zalrsc1p0"
	.text
	.p2align	2
	.globl	clear
	.type	clear,@function
clear:
	sb	zero, 0(a0)
	sw	zero, 4(a0)
	sw	zero, 8(a0)
	ret
	.size	clear, .-clear
	.section	".note.GNU-stack","",@progbits
