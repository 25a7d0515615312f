; The pointer serves only as an address.
define i32 @f(ptr %start) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %start, %entry ], [ %next, %loop ]
  %x = load i32, ptr %p
  %next = getelementptr i8, ptr %p, i32 4
  %more = icmp slt i32 %x, 9
  br i1 %more, label %loop, label %end
end:
  ret i32 %x
}
