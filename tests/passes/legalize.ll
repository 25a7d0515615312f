; No instruction does this atomically, and none reserves a byte.
define i8 @f(ptr %p, i8 %a) {
  %old = atomicrmw nand ptr %p, i8 %a seq_cst
  ret i8 %old
}
