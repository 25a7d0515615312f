; The product is the same on every trip.
define void @f(i32 %a, i32 %b, ptr %p) {
entry:
  br label %loop
loop:
  %x = mul i32 %a, %b
  %seen = load volatile i32, ptr %p
  %done = icmp eq i32 %seen, %x
  br i1 %done, label %end, label %loop
end:
  ret void
}
