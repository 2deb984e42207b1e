#include <cstdlib>
#include <functional>

std::function<long()> make(long step) {
  long total = 0, padding[3] = {};
  return [step, total, padding]() mutable {
    return total += step + padding[0]; // body
  };
}

std::function<long()> wanted, other;

int main() {
  wanted = make(7), other = make(1);
  other(); // stop here
  for (int call = 0; call < 1000; ++call)
    other();
  wanted();
  std::srand(0); // end
}
