#include <functional>
#include <string>

std::function<int(int)> makeCounter(int step, std::string label) {
  return [step, label, total = 0](int times) mutable {
    total += step * times;
    return total + static_cast<int>(label.size());
  };
}

int main() {
  std::function<int(int)> fn = makeCounter(5, "visits");
  return fn(1) == 0; // stop here
}
