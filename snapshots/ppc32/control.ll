@total = dso_local global i32 0
declare void @report(i32 signext)

; The early return needs no frame.
define void @sum(ptr %from, ptr %end) {
entry:
  %empty = icmp eq ptr %from, %end
  br i1 %empty, label %done, label %loop
loop:
  %at = phi ptr [ %from, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %more, %loop ]
  %item = load i32, ptr %at
  %more = add i32 %sum, %item
  %next = getelementptr i32, ptr %at, i32 1
  %again = icmp ne ptr %next, %end
  br i1 %again, label %loop, label %after
after:
  call void @report(i32 signext %more)
  store i32 %more, ptr @total
  br label %done
done:
  ret void
}
