// Virtual calls, templates, member pointers, lambdas and static constructors, without exceptions or a C++ library.
extern "C" int printf(const char *, ...);

struct Shape {
  virtual double area() const { return 0; }
};
struct Named {
  const char *name = "shape";
  virtual const char *describe() const { return name; }
};
template <typename T> struct Square : Shape, Named {
  T side;
  explicit Square(T length) : side(length) { printf("made %d\n", int(side)); }
  double area() const override { return side * side; }
  const char *describe() const override { return sizeof(T) == 1 ? "small square" : "square"; }
};

static Square<char> first(3);
inline Square<float> second(2.5f);

[[gnu::noinline]] double measure(const Shape &shape, double (Shape::*how)() const) { return (shape.*how)(); }
[[gnu::noinline]] const char *label(const Named &named) { return named.describe(); }

int main() {
  double total = 0;
  auto add = [&](const auto &square) { printf("%s %g\n", label(square), total += measure(square, &Shape::area)); };
  add(first);
  add(second);
}
