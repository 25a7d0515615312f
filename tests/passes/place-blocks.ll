; The weights say that the first way is rare, so it goes last.
define i32 @f(i32 %a, i32 %b, ptr %p) {
entry:
  %less = icmp slt i32 %a, %b
  br i1 %less, label %rare, label %end, !prof !0
rare:
  store i32 %a, ptr %p
  br label %end
end:
  %x = mul i32 %a, %b
  %y = xor i32 %x, %b
  ret i32 %y
}
!0 = !{!"branch_weights", i32 1, i32 2000}
