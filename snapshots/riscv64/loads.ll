; The spec has only sign- and zero-extending loads; these need neither kind, or one of each.
define void @any(ptr %from, ptr %to) {
  %byte = load i8, ptr %from
  store i8 %byte, ptr %to
  ret void
}

define zeroext i1 @bit(ptr %p) {
  %bit = load i1, ptr %p
  ret i1 %bit
}

define i32 @both(ptr %p, ptr %q) {
  %signed = load i8, ptr %p
  %unsigned = load i16, ptr %q
  %a = sext i8 %signed to i32
  %b = zext i16 %unsigned to i32
  %sum = add i32 %a, %b
  ret i32 %sum
}
