#include <cstdio>
#include <functional>
#include <map>
#include <string>
#include <vector>

struct Point {
  int x;
  int y;
};

static void withClosures() {
  int total = 25;
  std::function<int()> fn = [&total, step = 15] { return total += step; };
  std::vector<std::function<int()>> handlers;
  handlers.reserve(256);
  for (int index = 0; index < 256; ++index)
    handlers.emplace_back([index, &total] { return index + total; });
  std::function<int()> other = fn;
  for (int stop = 0; stop < 100; ++stop) {
    fn();    // stop here
    other(); // stop: pane
  }
}

int main() {
  Point origin = {3, 4};
  std::string label = "visits";
  std::vector<Point> points(32, origin);
  std::map<int, std::string> names = {{1, "one"}, {2, "two"}};
  double ratio = 0.5;
  withClosures();
  std::printf("%zu %zu %zu %f\n", label.size(), points.size(), names.size(), ratio);
}
