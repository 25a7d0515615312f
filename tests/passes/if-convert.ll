; One addition is all that the branch skips.
define i32 @f(i32 %a, i32 %b) {
entry:
  %less = icmp slt i32 %a, %b
  br i1 %less, label %more, label %end
more:
  %sum = add i32 %a, %b
  br label %end
end:
  %r = phi i32 [ %a, %entry ], [ %sum, %more ]
  ret i32 %r
}
