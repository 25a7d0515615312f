// The C++ library's templates, as a program built with -fno-exceptions uses them.
#include <algorithm>
#include <atomic>
#include <complex>
#include <cstdio>
#include <functional>
#include <map>
#include <memory>
#include <numeric>
#include <random>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

struct Node {
  virtual ~Node() { alive--; }
  virtual long value() const = 0;
  static inline std::atomic<int> alive{0};
};
struct Leaf : virtual Node {
  long number;
  explicit Leaf(long number) : number(number) { alive++; }
  long value() const override { return number; }
};

thread_local std::string trail = "start";

static const std::map<std::string, std::function<double(double, double)>> &operations() {
  static const std::map<std::string, std::function<double(double, double)>> all{
      {"add", std::plus<>()},
      {"norm", [](double a, double b) { return std::norm(std::complex(a, b) * std::complex(b, a)); }},
  };
  return all;
}

int main() {
  std::mt19937_64 random(7);
  std::vector<std::shared_ptr<Node>> nodes;
  for (int i = 0; i < 200; i++) nodes.push_back(std::make_shared<Leaf>(random() % 1000));
  std::stable_sort(nodes.begin(), nodes.end(), [](auto &a, auto &b) { return a->value() < b->value(); });

  std::unordered_map<std::string, std::variant<long, std::string>> seen;
  for (auto &node : nodes) {
    auto name = std::to_string(node->value() % 17);
    if (dynamic_cast<Leaf &>(*node).number % 3) seen[name] = node->value();
    else seen[name] = trail += name;
  }
  for (auto &[name, held] : std::map(seen.begin(), seen.end())) {
    if (auto number = std::get_if<long>(&held)) printf("%s %ld\n", name.c_str(), *number);
    else printf("%s %zu\n", name.c_str(), std::get<std::string>(held).size());
  }
  for (auto &[name, operation] : operations()) printf("%s %g\n", name.c_str(), operation(1.5, nodes[9]->value()));
  nodes.resize(50);
  printf("%d %.6f\n", Node::alive.load(), std::normal_distribution<double>(3, 2)(random));
}
