; The branch leads to a bare return.
define void @f(i32 %a, ptr %p) {
entry:
  %zero = icmp eq i32 %a, 0
  br i1 %zero, label %end, label %more
more:
  store i32 %a, ptr %p
  br label %end
end:
  ret void
}
