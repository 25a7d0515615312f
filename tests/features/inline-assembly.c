/* Inline assembly with each usual kind of constraint, and assembly at the top level. */
#define CHECK(test) if (!(test)) return __LINE__
__asm__(".text\n.globl seven\nseven: li a0, 7\nret");
int seven(void);
static int cell = 5;
__attribute__((noinline)) int clobbering(int x) {
  __asm__ volatile("li a0, 0; li s1, 0; li t0, 0" ::: "a0", "s1", "t0", "memory");
  return x;
}
int main(void) {
  volatile int input = 20;
  int sum, early, counted = input, loaded, *address;
  float twice, number = input;
  __asm__("addi %0, %1, %2" : "=r"(sum) : "r"(input), "I"(-3));
  __asm__("li %0, 1\n\tadd %0, %0, %1\n\tadd %0, %0, %z2" : "=&r"(early) : "r"(sum), "J"(0));
  __asm__("1: addi %0, %0, -4\n\tbgez %0, 1b" : "+r"(counted));
  __asm__("lw %0, %2\n\tsw %3, %1" : "=&r"(loaded), "=m"(cell) : "m"(cell), "r"(0));
  __asm__("fadd.s %0, %1, %1" : "=f"(twice) : "f"(number));
  __asm__("lla %0, %1" : "=r"(address) : "s"(&cell));
  register long fixed __asm__("a4") = 8, other __asm__("t2") = input;
  __asm__("add a4, a4, t2" : "+r"(fixed) : "r"(other));
  CHECK(fixed == 28);
  CHECK(sum == 17 && early == 18 && counted == -4 && loaded == 5 && cell == 0 && twice == 40 && address == &cell);
  CHECK(clobbering(seven()) == 7 && sum == 17);
  return 0;
}
