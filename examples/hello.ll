; What `npm start` runs on the starter CPU. It needs no C runtime: it sets up its own stack, and talks to the
; two ports, at 0x10000000 and 0x10000004, that specs/examples/starter/cpu.yaml declares.
@__stack = external global i8
@greeting = private constant [46 x i8] c"Hello from a CPU that was YAML a moment ago!\0A\00"
@label = private constant [17 x i8] c"fibonacci(20) = \00"

define void @_start() naked noreturn {
  call void @llvm.stackrestore(ptr @__stack)
  call void @main()
  unreachable
}

define void @main() {
  call void @print(ptr @greeting)
  call void @print(ptr @label)
  %result = call i32 @fibonacci(i32 20)
  call void @print_number(i32 %result)
  call void @put(i8 10)
  store volatile i8 0, ptr inttoptr (i32 268435460 to ptr)
  ret void
}

define i32 @fibonacci(i32 %n) {
entry:
  %small = icmp ult i32 %n, 2
  br i1 %small, label %base, label %recurse

base:
  ret i32 %n

recurse:
  %n1 = sub i32 %n, 1
  %n2 = sub i32 %n, 2
  %a = call i32 @fibonacci(i32 %n1)
  %b = call i32 @fibonacci(i32 %n2)
  %sum = add i32 %a, %b
  ret i32 %sum
}

define void @put(i8 %byte) {
  store volatile i8 %byte, ptr inttoptr (i32 268435456 to ptr)
  ret void
}

define void @print(ptr %text) {
entry:
  br label %test

test:
  %at = phi ptr [ %text, %entry ], [ %next, %body ]
  %byte = load i8, ptr %at
  %end = icmp eq i8 %byte, 0
  br i1 %end, label %done, label %body

body:
  call void @put(i8 %byte)
  %next = getelementptr i8, ptr %at, i32 1
  br label %test

done:
  ret void
}

; The CPU cannot divide, but below 81,920 a tenth is a product and a shift.
define void @print_number(i32 %n) {
entry:
  %scaled = mul i32 %n, 52429
  %tens = lshr i32 %scaled, 19
  %more = icmp ne i32 %tens, 0
  br i1 %more, label %upper, label %digit

upper:
  call void @print_number(i32 %tens)
  br label %digit

digit:
  %whole = mul i32 %tens, 10
  %units = sub i32 %n, %whole
  %code = add i32 %units, 48
  %byte = trunc i32 %code to i8
  call void @put(i8 %byte)
  ret void
}

declare void @llvm.stackrestore(ptr)
