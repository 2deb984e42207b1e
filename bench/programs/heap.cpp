// COUNT sockets of about 500 bytes, each in a cycle with its own closure. One in ten is leaked.

#include <dlfcn.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <memory>
#include <numeric>
#include <vector>

struct Socket {
  std::function<long()> onData;
  std::array<long, 58> buffer;
};

std::vector<std::shared_ptr<Socket>> open;

int main() {
  const char *text = std::getenv("COUNT");
  for (long id = 0, count = text ? std::atol(text) : 1'000'000; id < count; ++id) {
    auto socket = std::make_shared<Socket>();
    std::iota(socket->buffer.begin(), socket->buffer.end(), id);
    socket->onData = [socket, id] { return socket->buffer[1] + id; };
    if (id % 10 != 0)
      open.push_back(socket);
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
