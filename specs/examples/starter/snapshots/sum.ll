; `isaforge test` compiles each .ll file here and compares the result with the .s file beside it.
define i32 @sum(ptr %items, i32 %count) {
entry:
  br label %loop

loop:
  %index = phi i32 [ 0, %entry ], [ %next, %loop ]
  %total = phi i32 [ 100000, %entry ], [ %added, %loop ]
  %address = getelementptr i32, ptr %items, i32 %index
  %item = load i32, ptr %address
  %added = add i32 %total, %item
  %next = add i32 %index, 1
  %more = icmp ult i32 %next, %count
  br i1 %more, label %loop, label %done

done:
  ret i32 %added
}
