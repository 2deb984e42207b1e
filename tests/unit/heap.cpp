// The heap scan and the graph algorithms, on made-up arenas.
#include "fake_heap.h"
#include "heap/census.h"
#include "heap/components.h"
#include "heap/cycles.h"
#include "heap/pointer_filter.h"
#include "heap/reach.h"
#include "heap/why.h"

#include <llvm/ADT/Sequence.h>

#include <numeric>

using namespace closure;
using namespace closure::heap;
using namespace closure::test;

TEST_CASE("the vector filter marks the same words as the plain one") {
  auto random = seeded(5);
  PointerFilter filter({{0x40'0000, 0x50'0000}, {0x7f00'0000'0000, 0x7f00'0001'0000}});
  std::vector<uint64_t> words(4096);
  constexpr std::array<uint64_t, 5> edges{0, 0x40'0000, 0x50'0000, 0x7f00'0000'0000,
                                          0x7f00'0001'0000};
  std::ranges::generate(words, [&] {
    return (edges[random() % edges.size()] + (random() % 5) - 2) ^ (random() % 256) << 56;
  });
  std::vector<uint64_t> quick(64);
  std::vector<uint64_t> plain(64);
  filter.mark(words, quick.data());
  filter.markPortably(words, plain.data());
  CHECK(quick == plain);
  CHECK(plain[0] != 0);
}

TEST_CASE("in a random graph, just the objects that nothing held reaches are leaked") {
  auto random = seeded(GENERATE(range(0, 40)));
  constexpr uint64_t count = 40;
  FakeHeap process(count);
  std::array<std::array<bool, count>, count> reaches{};
  std::vector<uint64_t> held;
  for (uint64_t from = 0; from < count; ++from) {
    for (uint64_t slot = 0; slot < FakeHeap::slots; ++slot) {
      if (uint64_t to = random() % (3 * count); to < count) {
        process.link(from, slot, to);
        reaches[from][to] = true;
      }
    }
  }
  // An object that nothing refers to would not exist, so something outside must.
  for (uint64_t node = 0; node < count; ++node) {
    if (process.arena.word(FakeHeap::object(node) + wordSize) == 0) {
      process.retain(node);
      held.push_back(node);
    }
  }
  for (uint64_t via = 0; via < count; ++via)
    for (auto &row : reaches)
      for (uint64_t to = 0; to < count; ++to)
        row[to] = row[to] || (row[via] && reaches[via][to]);
  auto isLeaked = [&](uint64_t node) {
    return llvm::none_of(held, [&](uint64_t root) { return root == node || reaches[root][node]; });
  };

  Graph graph(process, {});
  Components components(graph, [](const Component &) {});
  std::array<uint64_t, 2> cyclicBytes{};
  for (uint64_t node = 0; node < count; ++node) {
    REQUIRE(components.isLeaked(graph.snapshot.nodeAt(FakeHeap::object(node))) == isLeaked(node));
    cyclicBytes[isLeaked(node)] += reaches[node][node] ? FakeHeap::chunkSize - wordSize : 0;
  }
  // Every edge here is a closure, so the cycles cover each object that lies on one, once.
  for (const Cycle &cycle : findCycles(process).cycles) {
    cyclicBytes[cycle.isLeaked] -= cycle.bytes;
    for (auto [index, step] : llvm::enumerate(cycle.steps)) {
      Address next = cycle.steps[(index + 1) % cycle.steps.size()].from;
      REQUIRE(llvm::any_of(llvm::seq(FakeHeap::slots), [&, from = step.from](uint64_t slot) {
        return process.arena.word(from + ((2 + slot) * wordSize)) == next;
      }));
    }
  }
  CHECK(cyclicBytes == std::array<uint64_t, 2>{});
}

TEST_CASE("a search that stops early has still found every holder that a variable leads to") {
  auto random = seeded(GENERATE(range(0, 40)));
  constexpr uint64_t count = 30;
  FakeHeap process(count);
  std::array<std::vector<uint64_t>, count> targets;
  for (uint64_t from = 0; from < count; ++from)
    for (uint64_t slot = 0; slot < FakeHeap::slots; ++slot)
      if (uint64_t to = random() % (2 * count); to < count)
        process.link(from, slot, targets[from].emplace_back(to));
  for (uint64_t node = 0; node < count; ++node)
    if (process.arena.word(FakeHeap::object(node) + wordSize) == 0)
      process.retain(node);
  process.holdInVariable(0);
  Graph graph(process, {});

  for (uint64_t goal = 1; goal < count; ++goal) {
    std::vector<uint64_t> reached{0};
    std::set<Address> holders;
    for (size_t next = 0; next < reached.size(); ++next) {
      for (uint64_t to : targets[reached[next]]) {
        if (to == goal)
          holders.insert(FakeHeap::object(reached[next]));
        else if (!llvm::is_contained(reached, to))
          reached.push_back(to);
      }
    }
    std::set<Address> found;
    for (const Reach::Way &way :
         Reach(graph, graph.snapshot.nodeAt(FakeHeap::object(goal)), count).ways())
      found.insert(graph.snapshot.startOf(way.links.back().from));
    REQUIRE(found == holders);
  }
}

TEST_CASE("a heap that several threads trace has exact counts") {
  auto random = seeded(GENERATE(1, 2));
  constexpr uint64_t count = 150'000;
  FakeHeap process(count);
  std::vector<uint64_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, random);
  // Rings of three, whose members lie far apart. All of them capture the same few others too.
  for (uint64_t index = 0; index < count; ++index) {
    process.link(order[index], 0, order[(index / 3 * 3) + ((index + 1) % 3)]);
    if (index >= 3)
      process.link(order[index], 1, order[random() % 3]);
    if (index % 30 == 0)
      process.retain(order[index]);
  }

  std::array<uint64_t, 2> rings{};
  for (const Cycle &cycle : findCycles(process).cycles)
    rings[cycle.isLeaked] += cycle.count;
  CHECK(rings == std::array<uint64_t, 2>{count / 30, (count / 3) - (count / 30)});
  CHECK(takeCensus(process, {}, 0).groups.at(0).count == count);
}

TEST_CASE("a very long ring overflows no stack, and can be interrupted") {
  constexpr uint64_t count = 200'000;
  FakeHeap process(count);
  for (uint64_t node = 0; node < count; ++node)
    process.link(node, 0, (node + 1) % count);
  Cycles cycles = findCycles(process);
  REQUIRE(cycles.cycles.size() == 1);
  CHECK(cycles.cycles[0].bytes == count * (FakeHeap::chunkSize - wordSize));
  CHECK(cycles.coverage.allocations == count);

  process.isInterrupted = true;
  CHECK_THROWS_AS(findCycles(process), Interrupted);
}

TEST_CASE("a freed object is not counted, however much it looks alive") {
  FakeHeap process(3);
  process.retain(0);
  process.link(0, 0, 1);
  process.link(0, 1, 2);
  process.arena.put(FakeHeap::object(2) - wordSize, {FakeHeap::chunkSize});
  CHECK(takeCensus(process, std::nullopt, 0).groups.at(0).count == 1);
}

TEST_CASE("a damaged header is a gap in the coverage") {
  FakeHeap process(100);
  process.arena.put(FakeHeap::object(50) - wordSize, {0x4141'4141'4141'4141});
  Coverage coverage = findCycles(process).coverage;
  REQUIRE(!coverage.gaps.empty());
  CHECK(coverage.gaps[0].find(hex(FakeHeap::object(50))) != std::string::npos);
}

TEST_CASE("the scan survives any damage to the arena") {
  auto random = seeded(6);
  for (int round = 0; round < 300; ++round) {
    constexpr uint64_t count = 100;
    FakeHeap process(count);
    for (uint64_t node = 0; node < count; ++node)
      process.link(node, random() % FakeHeap::slots, random() % count);
    for (uint64_t hits = random() % 20; hits > 0; --hits) {
      std::array<uint64_t, 4> junk{random(), random() % 5000,
                                   FakeHeap::object(random() % count) + (random() % 48), 0x1002};
      process.arena.put(FakeMemory::base +
                            (random() % (process.arena.bytes.size() / wordSize) * wordSize),
                        {junk[random() % junk.size()]});
    }
    REQUIRE(findCycles(process).coverage.allocations <= process.arena.bytes.size() / 32);
    attempt(
        [&] { return findHolders(process, {.address = FakeHeap::object(random() % count)}, 5); });
  }
}

TEST_CASE("closures without lines are told apart, and asked for, by name") {
  Function first{"closure #1 in Bus.on(_:)"};
  Function second{"closure #2 in Bus.on(_:)"};
  CHECK(keyOf(first) != keyOf(second));
  CHECK(SourceLine::parse(first.name).matches(first));
  CHECK_FALSE(SourceLine::parse(first.name).matches(second));
}

TEST_CASE("a source line is read as people write it") {
  CHECK(
      SourceLine::parse(GENERATE("Socket.swift:12", " ./Socket.swift:12:7 ", "App/Socket.swift:12"))
          .matches({"", "/src/App/Socket.swift", 12}));
  CHECK(!SourceLine::parse("Socket.swift:12").matches({"", "/src/WebSocket.swift", 12}));
  CHECK_THROWS_AS(SourceLine::parse("Socket.swift"), Error);
}
