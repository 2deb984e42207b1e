// The parts of Swift's ABI that need no program.
#include "fakes.h"
#include "swift/alignment.h"
#include "swift/heap_object.h"
#include "swift/tree.h"

#include <set>

using namespace closure;
using namespace closure::swift;
using namespace closure::test;

namespace {

constexpr Address base = FakeMemory::base;

Object counts(Memory &memory, uint64_t word, Reached reached = Reached::Strongly) {
  Object object{.address = base};
  readCounts(memory, {word}, reached, object);
  return object;
}

/// Every item that each place has in some pairing, with -1 for none, found by trying them all.
void tryAll(const std::vector<std::vector<bool>> &fits, std::vector<int> &pairing, size_t item,
            std::vector<std::set<int>> &seen) {
  if (pairing.size() == seen.size()) {
    for (size_t place = 0; item == fits.size() && place < seen.size(); ++place)
      seen[place].insert(pairing[place]);
    return;
  }
  for (bool takes : {false, true}) {
    if (takes && (item == fits.size() || !fits[item][pairing.size()]))
      continue;
    pairing.push_back(takes ? static_cast<int>(item) : -1);
    tryAll(fits, pairing, item + takes, seen);
    pairing.pop_back();
  }
}

} // namespace

TEST_CASE("reference counts, inline and in a side table") {
  FakeMemory memory;
  CHECK(describeCounts(counts(memory, 0x3), true) == "strong 1, unowned 0, weak 0");
  CHECK(describeCounts(counts(memory, 0x8'0000'0007), false) == "strong 5, unowned 2");
  CHECK(counts(memory, 0x8000'0004'ffff'ffff).state == State::Immortal);
  CHECK(describeCounts(counts(memory, 0x1'0000'0003, Reached::Unowned), false) ==
        "deiniting, strong 0, unowned 1");
  CHECK_THROWS_AS(counts(memory, 0), Error);

  memory.put(base + 64, {base, 0, 0x2'0000'0003, 4});
  CHECK(describeCounts(counts(memory, RefCountWord::forSideTable(base + 64).bits), false) ==
        "strong 2, weak 3");
  CHECK_THROWS_AS(counts(memory, RefCountWord::forSideTable(base + 128).bits), Error);
}

TEST_CASE("fields pack into the tail padding of the one before") {
  Layout inner;
  inner.append(Layout::trivial(8));
  inner.append(Layout::trivial(1));
  Layout outer;
  outer.append(inner);
  CHECK(outer.append(Layout::trivial(1)) == 9);
  CHECK(outer.append(Layout::reference()) == 16);
  CHECK(inner.stride() == 16);
  CHECK(!outer.isTrivial);
}

TEST_CASE("a slot is named exactly when every pairing agrees on it") {
  auto random = seeded(4);
  for (int round = 0; round < 3000; ++round) {
    size_t places = random() % 7;
    std::vector<std::vector<bool>> fits(random() % 6, std::vector<bool>(places));
    for (auto &row : fits)
      for (size_t place = 0; place < places; ++place)
        row[place] = random() % 3 != 0;
    std::vector<std::set<int>> seen(places);
    std::vector<int> pairing;
    tryAll(fits, pairing, 0, seen);
    auto certain = align(fits.size(), places,
                         [&](size_t item, size_t place) -> bool { return fits[item][place]; });
    for (size_t place = 0; place < places; ++place)
      REQUIRE(static_cast<int>(certain[place].value_or(-1)) ==
              (seen[place].size() == 1 ? *seen[place].begin() : -1));
  }
}

TEST_CASE("the demangler's dump becomes a tree") {
  Tree tree = Tree::parse("kind=Type\n  kind=Structure\n    kind=Module, text=\"App\"\n    "
                          "kind=Identifier, text=\"a, \"b\"\"\n");
  CHECK(qualifiedName(tree) == std::vector<std::string>{"App", "a, \"b\""});
  CHECK_THROWS_AS(tree[2], Error);
  CHECK_THROWS_AS(Tree::parse("<<NULL>>"), Error);
}
