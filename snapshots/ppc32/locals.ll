declare void @use(ptr)

; The address of a local is an offset from the stack pointer.
define void @address() {
  %local = alloca i32
  call void @use(ptr %local)
  ret void
}

; Offsets into the frame fold into loads and stores.
define i32 @folded(i32 %x) {
  %cells = alloca [4 x i32]
  %second = getelementptr [4 x i32], ptr %cells, i32 0, i32 1
  %last = getelementptr [4 x i32], ptr %cells, i32 0, i32 3
  store volatile i32 %x, ptr %second
  %value = load volatile i32, ptr %last
  ret i32 %value
}

; Past the reach of an offset, the scratch register holds the address.
define void @far(i8 %x) {
  %bytes = alloca [8192 x i8]
  %last = getelementptr i8, ptr %bytes, i32 8191
  store volatile i8 %x, ptr %last
  ret void
}
