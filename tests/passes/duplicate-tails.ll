; Both ways through the loop end in the same short test, and only one can fall into it.
define void @f(ptr %p, ptr %q, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %tail ]
  %seen = load volatile i32, ptr %p
  %less = icmp slt i32 %seen, %i
  br i1 %less, label %left, label %right
left:
  store volatile i32 %i, ptr %p
  br label %tail
right:
  store volatile i32 %n, ptr %q
  br label %tail
tail:
  %next = add i32 %i, 1
  %done = icmp eq i32 %next, %n
  br i1 %done, label %end, label %loop
end:
  ret void
}
