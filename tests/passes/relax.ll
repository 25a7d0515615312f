; The branch skips more than it can reach.
define void @f(i32 %a, ptr %p) {
entry:
  %zero = icmp eq i32 %a, 0
  br i1 %zero, label %end, label %far
far:
  store volatile i32 %a, ptr %p
  store volatile i32 %a, ptr %p
  store volatile i32 %a, ptr %p
  store volatile i32 %a, ptr %p
  br label %end
end:
  ret void
}
