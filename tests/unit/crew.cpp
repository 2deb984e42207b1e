// Work on several threads, of which only one may talk to the debugger.
#include "heap/crew.h"
#include "fake_heap.h"

using namespace closure;
using namespace closure::heap;
using namespace closure::test;

TEST_CASE("every step is done once, and what is asked runs on the command's thread") {
  FakeHeap process(1);
  Crew crew(process);
  std::vector<int> done(10'001);
  std::vector<std::thread::id> askedOn;
  crew.share("counting", done.size(), 100, [&](const Slice &slice) {
    for (size_t index = slice.begin; index < slice.end; ++index)
      ++done[index];
    crew.poll();
    crew.onCommandThread([&] { askedOn.push_back(std::this_thread::get_id()); });
  });
  CHECK(done == std::vector(done.size(), 1));
  CHECK(askedOn == std::vector(101, std::this_thread::get_id()));
}

TEST_CASE("a failure on any thread stops the others, and reaches the command") {
  size_t failing = GENERATE(0, 1);
  FakeHeap process(1);
  Crew crew(process);
  auto work = [&](const Slice &slice) {
    if (slice.number == std::min(failing, crew.size - 1))
      crew.onCommandThread([] { fail("it could not be read"); });
    while (true)
      crew.poll();
  };
  CHECK_THROWS_WITH(crew.share("waiting", 2, 1, work), "it could not be read");
}
