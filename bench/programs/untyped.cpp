// Half a million closures in a list that is linked through `void *`, as a C library's would be.

#include <dlfcn.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <memory>

struct Job {
  void *next;
  std::function<void()> run;
};

void *queue;

int main() {
  for (long id = 0; id < 500'000; ++id)
    queue = new Job{queue, [total = std::make_shared<long>(), id] { *total += id; }};
  if (void *check = dlsym(RTLD_DEFAULT, "__lsan_do_recoverable_leak_check")) {
    auto start = std::chrono::steady_clock::now();
    reinterpret_cast<int (*)()>(check)();
    std::printf("seconds %f\n",
                std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    std::fflush(nullptr);
  }
  std::_Exit(0); // stop here
}
