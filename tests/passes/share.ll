; The product is computed again in a block that the first dominates.
define i32 @f(i32 %a, i32 %b, ptr %p) {
entry:
  %x = mul i32 %a, %b
  %zero = icmp eq i32 %x, 0
  br i1 %zero, label %end, label %more
more:
  %y = mul i32 %a, %b
  store i32 %y, ptr %p
  br label %end
end:
  ret i32 %x
}
