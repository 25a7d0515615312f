/* Statements without instructions, whose operands pass through unchanged. */
int main(void) {
  int cell = 5, *pointer = &cell, low;
  volatile long long wide = 0x1122334455667788;
  __asm__ volatile("" : "+g"(pointer));
  __asm__("" : "=r"(low) : "0"(wide) : "cc");
  struct { int first, second; } pair = {0, 7};
  __asm__("" : "=g"(pair.first) : "0"(wide));
  return pair.first != low || pair.second != 7 || *pointer != 5 || low != 0x55667788;
}
