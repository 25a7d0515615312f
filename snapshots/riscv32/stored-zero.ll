; Zero comes from x0, at every width and for a float's bits.
define void @clear(ptr %p) {
  store i8 0, ptr %p
  %word = getelementptr i8, ptr %p, i32 4
  store i32 0, ptr %word
  %float = getelementptr i8, ptr %p, i32 8
  store float 0.0, ptr %float
  ret void
}
