define i64 @wide(i64 %a, i64 %b) {
  %sum = add i64 %a, %b
  %scaled = shl i64 %sum, 3
  ret i64 %scaled
}

define signext i32 @tenth(i32 signext %x) {
  %quotient = sdiv i32 %x, 10
  ret i32 %quotient
}

define i64 @constant() {
  ret i64 305419896
}

define double @mean(double %a, double %b) {
  %sum = fadd double %a, %b
  %half = fmul double %sum, 0.5
  ret double %half
}
