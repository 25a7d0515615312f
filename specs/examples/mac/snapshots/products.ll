define i32 @accumulate(i32 %sum, i32 %a, i32 %b) {
  %product = mul i32 %a, %b
  %total = add i32 %product, %sum
  ret i32 %total
}

; The product is needed by itself too, so `mac` would save nothing.
define i32 @shared(i32 %sum, i32 %a, i32 %b, ptr %out) {
  %product = mul i32 %a, %b
  store i32 %product, ptr %out
  %total = add i32 %sum, %product
  ret i32 %total
}
