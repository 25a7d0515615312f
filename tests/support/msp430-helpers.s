; llc calls the helpers by the names of the MSP430's own ABI. These lead on to our runtime's.
.macro entry name
  .section .text.__mspabi_\name, "ax", @progbits
  .globl __mspabi_\name
__mspabi_\name:
.endm

.macro plain name, ours
  entry \name
  br #__\ours
.endm

; Two operands of 64 bits come in r8 to r11, and in r12 to r15.
.macro wide name, ours
  entry \name
  push r15
  push r14
  push r13
  push r12
  mov r8, r12
  mov r9, r13
  mov r10, r14
  mov r11, r15
  call #__\ours
  add #8, r1
  ret
.endm

plain mpyi, mulhi3
plain divi, divhi3
plain divu, udivhi3
plain remi, modhi3
plain remu, umodhi3
plain mpyl, mulsi3
plain divli, divsi3
plain divul, udivsi3
plain remli, modsi3
plain remul, umodsi3
plain addf, addsf3
plain subf, subsf3
plain mpyf, mulsf3
plain divf, divsf3
plain cmpf, ltsf2
plain cvtdf, truncdfsf2
plain cvtfd, extendsfdf2
plain fixdli, fixdfsi
plain fixdlli, fixdfdi
plain fixdul, fixunsdfsi
plain fixdull, fixunsdfdi
plain fixfli, fixsfsi
plain fixflli, fixsfdi
plain fixful, fixunssfsi
plain fixfull, fixunssfdi
plain fltlid, floatsidf
plain fltlif, floatsisf
plain fltllid, floatdidf
plain fltllif, floatdisf
plain fltuld, floatunsidf
plain fltulf, floatunsisf
plain fltulld, floatundidf
plain fltullf, floatundisf
wide mpyll, muldi3
wide divlli, divdi3
wide divull, udivdi3
wide remlli, moddi3
wide remull, umoddi3
wide addd, adddf3
wide subd, subdf3
wide mpyd, muldf3
wide divd, divdf3
wide cmpd, ltdf2

.macro shift name, first, second
  entry \name
  and #31, r14
  jeq 2f
1:
  clrc
  \first
  \second
  dec r14
  jne 1b
2:
  ret
.endm

shift slll, "rla r12", "rlc r13"
shift srll, "rrc r13", "rrc r12"
shift sral, "rra r13", "rrc r12"
