; The two ways end in the same stores, and size matters more than a jump.
define i32 @f(i32 %a, ptr %p, ptr %q) optsize {
entry:
  %zero = icmp eq i32 %a, 0
  br i1 %zero, label %left, label %right
left:
  store i8 0, ptr %p
  store i32 0, ptr %q
  store i16 0, ptr %p
  br label %end
right:
  store i32 %a, ptr %p
  store i32 0, ptr %q
  store i16 0, ptr %p
  br label %end
end:
  %r = mul i32 %a, %a
  ret i32 %r
}
