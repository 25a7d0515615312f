; The `va_arg` instruction, over registers and then the stack. It exits with 0 if each argument arrives.
declare void @llvm.va_start(ptr)

define i64 @fold(i32 %rounds, ...) #0 {
entry:
  %list = alloca [4 x i64], align 16
  call void @llvm.va_start(ptr %list)
  br label %loop
loop:
  %left = phi i32 [ %rounds, %entry ], [ %fewer, %loop ]
  %sum = phi i64 [ 0, %entry ], [ %next, %loop ]
  %wide = va_arg ptr %list, i64
  %word = va_arg ptr %list, i32
  %first = va_arg ptr %list, double
  %second = va_arg ptr %list, double
  %difference = fsub double %first, %second
  %small = fptosi double %difference to i32
  %scaled = mul i32 %word, %small
  %widened = sext i32 %scaled to i64
  %term = add i64 %wide, %widened
  %shifted = mul i64 %sum, 10
  %next = add i64 %shifted, %term
  %fewer = add i32 %left, -1
  %more = icmp ne i32 %fewer, 0
  br i1 %more, label %loop, label %done
done:
  ret i64 %next
}

define i32 @main() #0 {
  %sum = call i64 (i32, ...) @fold(i32 5,
    i64 u0x100000000, i32 1, double 3.0, double 2.0,
    i64 u0x100000000, i32 1, double 6.0, double 4.0,
    i64 u0x100000000, i32 -3, double 7.0, double 8.0,
    i64 u0x100000000, i32 2, double 11.0, double 9.0,
    i64 u0x100000000, i32 5, double 13.0, double 12.0)
  ; 11111 * 2^32 + 12345
  %wrong = icmp ne i64 %sum, u0x2B6700003039
  %status = zext i1 %wrong to i32
  ret i32 %status
}
