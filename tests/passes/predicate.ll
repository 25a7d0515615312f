; The branch skips one store, which this CPU can do on a condition.
define i32 @f(i32 %a, i32 %b, ptr %p) {
entry:
  %same = icmp eq i32 %a, %b
  br i1 %same, label %more, label %end
more:
  store i32 %a, ptr %p
  br label %end
end:
  %x = mul i32 %a, %b
  %y = xor i32 %x, %b
  ret i32 %y
}
