; Each load is used at once, though the other could come between.
define i32 @f(ptr %p, ptr %q, i32 %k) {
  %a = load i32, ptr %p
  %x = mul i32 %a, %k
  %s = add i32 %x, 1
  %b = load i32, ptr %q
  %y = mul i32 %b, %k
  %r = xor i32 %s, %y
  ret i32 %r
}
