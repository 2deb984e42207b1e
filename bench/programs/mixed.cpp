// COUNT closures in the places where an application keeps them: maps, lists, variants and
// polymorphic members, among strings and weak pointers. One session in ten is leaked.

#include <dlfcn.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <variant>

struct Plugin {
  virtual ~Plugin() = default;
};

struct Logger : Plugin {
  std::optional<std::function<long()>> write;
};

struct Session {
  std::string name;
  std::variant<long, std::function<long()>> state;
  std::map<std::string, std::function<long()>> handlers;
  std::list<std::unique_ptr<Plugin>> plugins;
};

long twice(long value, const std::string &text) { return (2 * value) + text.size(); }

std::unordered_map<long, std::shared_ptr<Session>> open;

int main() {
  const char *text = std::getenv("COUNT");
  for (long id = 0, count = text ? std::atol(text) : 1'000'000; id < count / 4; ++id) {
    auto session = std::make_shared<Session>();
    session->name = "a session whose number is " + std::to_string(id);
    session->state = [session, id] { return static_cast<long>(session->name.size()) + id; };
    session->handlers["total"] = [weak = std::weak_ptr(session)] { return weak.use_count(); };
    session->handlers["name"] = std::bind(twice, id, session->name);
    auto logger = std::make_unique<Logger>();
    logger->write = [raw = session.get()] { return static_cast<long>(raw->name.size()); };
    session->plugins.push_back(std::move(logger));
    if (id % 10 != 0)
      open[id] = session;
  }
  if (void *check = dlsym(RTLD_DEFAULT, "__lsan_do_recoverable_leak_check")) {
    auto start = std::chrono::steady_clock::now();
    reinterpret_cast<int (*)()>(check)();
    std::printf("seconds %f\n",
                std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    std::fflush(nullptr);
  }
  std::_Exit(0); // stop here
}
