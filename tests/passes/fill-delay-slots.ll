; Slots are filled from before a branch and from its target. One stays empty, for `relax`.
define i32 @f(i32 %a, i32 %b, ptr %p) {
entry:
  %zero = icmp eq i32 %a, 0
  br i1 %zero, label %left, label %right
left:
  %x = xor i32 %b, 5
  store i32 %x, ptr %p
  ret i32 %x
right:
  %y = load i32, ptr %p
  %less = icmp slt i32 %y, 0
  br i1 %less, label %last, label %other
other:
  store i32 %a, ptr %p
  ret i32 %b
last:
  store i32 %b, ptr %p
  ret i32 %y
}
