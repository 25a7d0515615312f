; One division gives both results.
define i32 @f(i32 %a, i32 %b) {
  %q = sdiv i32 %a, %b
  %r = srem i32 %a, %b
  %x = xor i32 %q, %r
  ret i32 %x
}
