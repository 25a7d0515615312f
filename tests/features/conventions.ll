; What clang does not ask of these targets: byval, results in memory, va_arg, fastcc and whole vectors.
%pair = type { i32, [40 x i8], i64 }

define internal fastcc i64 @spoil(ptr byval(%pair) align 8 %copy) noinline #0 {
  %last = getelementptr %pair, ptr %copy, i32 0, i32 2
  %old = load i64, ptr %last
  store volatile i64 0, ptr %last
  ret i64 %old
}

define internal { i8, double, i64, i16, i128 } @many(i64 %n, <3 x i32> %lanes) noinline #0 {
  %lane = extractelement <3 x i32> %lanes, i32 2
  %wide = sext i32 %lane to i128
  %a = insertvalue { i8, double, i64, i16, i128 } { i8 1, double 2.5, i64 0, i16 4, i128 0 }, i64 %n, 2
  %b = insertvalue { i8, double, i64, i16, i128 } %a, i128 %wide, 4
  ret { i8, double, i64, i16, i128 } %b
}

define internal i64 @third(i32 %named, ...) noinline #0 {
  %list = alloca [3 x i64], align 8
  %again = alloca [3 x i64], align 8
  call void @llvm.va_start.p0(ptr %list)
  %first = va_arg ptr %list, i32
  call void @llvm.va_copy.p0(ptr %again, ptr %list)
  %second = va_arg ptr %again, double
  %third = va_arg ptr %again, i64
  %rounded = fptosi double %second to i64
  %sum = add i64 %third, %rounded
  ret i64 %sum
}

define i32 @main() #0 {
  %pair = alloca %pair, align 8
  %last = getelementptr %pair, ptr %pair, i32 0, i32 2
  store i64 5000000000, ptr %last
  %passed = call fastcc i64 @spoil(ptr byval(%pair) align 8 %pair)
  %kept = load volatile i64, ptr %last
  %results = call { i8, double, i64, i16, i128 } @many(i64 %kept, <3 x i32> <i32 1, i32 2, i32 -3>)
  %returned = extractvalue { i8, double, i64, i16, i128 } %results, 2
  %float = extractvalue { i8, double, i64, i16, i128 } %results, 1
  %wide = extractvalue { i8, double, i64, i16, i128 } %results, 4
  %sum = call i64 (i32, ...) @third(i32 0, i32 1, double %float, i64 %returned)
  %a = icmp eq i64 %passed, 5000000000
  %b = icmp eq i64 %sum, 5000000002
  %c = icmp eq i128 %wide, -3
  %ab = and i1 %a, %b
  %all = and i1 %ab, %c
  %status = select i1 %all, i32 0, i32 1
  ret i32 %status
}

declare void @llvm.va_start.p0(ptr)
declare void @llvm.va_copy.p0(ptr, ptr)
