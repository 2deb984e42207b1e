// Memory, value trees, paths and text, on made-up memory.
#include "core/path.h"
#include "core/text.h"
#include "core/tree.h"
#include "fakes.h"
#include "render/json.h"

using namespace closure;
using namespace closure::test;

namespace {

constexpr Address base = FakeMemory::base;

/// `length` nodes, numbered from zero, the last of which points to `last`.
Slot makeList(FakeMemory &memory, uint64_t length, Address last) {
  static const ListType type;
  for (uint64_t index = 0; index < length; ++index)
    memory.put(base + (16 * index), {index, index + 1 < length ? base + (16 * (index + 1)) : last});
  return {"list", &type, Place::ofWords({base})};
}

} // namespace

TEST_CASE("the page cache reads each page once, and stops where memory does") {
  FakeMemory memory(6000);
  memory.put(base + 4088, {1, 2});
  PageCache cache(memory);
  CHECK(cache.read<std::array<uint64_t, 2>>(base + 4088) == std::array<uint64_t, 2>{1, 2});
  CHECK(cache.word(base + 4096) == 2);
  CHECK(memory.reads == 2);
  CHECK_THROWS_AS(cache.word(base + 5996), Error);
  CHECK_THROWS_AS(cache.word(UINT64_MAX - 3), Error);

  memory.put(base + 4096, {3});
  cache.forget();
  CHECK(cache.word(base + 4096) == 3);
}

TEST_CASE("a value in pieces gives the pieces that it has") {
  FakeMemory memory;
  Place place = Place::holding({1, 2, std::nullopt, 4});
  CHECK(place.read<uint16_t>(memory) == 0x0201);
  CHECK((place + 3).read<uint8_t>(memory) == 4);
  CHECK_THROWS_AS(place.read<uint32_t>(memory), Error);
  CHECK_THROWS_AS((place + 4).read<uint8_t>(memory), Error);
}

TEST_CASE("a reference back to what is shown is a link") {
  FakeMemory memory;
  Reader reader(memory, {});
  Value list = decode(makeList(memory, 3, base + 16), reader);
  const Value &again = list.children[1].children[1].children[1];
  CHECK(again.link == "list.next");
  CHECK(again.children.empty());
}

TEST_CASE("depth is cut and marked, however much is asked for") {
  FakeMemory memory;
  uint32_t depth = GENERATE(0U, 2U, UINT32_MAX);
  Reader reader(memory, {.depth = depth});
  Value list = decode(makeList(memory, 4000, 0), reader);
  uint32_t levels = 0;
  const Value *last = &list;
  for (; !last->children.empty(); last = &last->children[1])
    ++levels;
  CHECK(levels == std::min(depth, Limits::maxDepth));
  CHECK(last->truncated);
}

TEST_CASE("one unreadable value does not hide the others") {
  FakeMemory memory;
  Reader reader(memory, {});
  Value list = decode(makeList(memory, 1, 0xdead0000), reader);
  CHECK(list.children[0].summary == "0");
  CHECK(list.children[1].children[0].unavailable.find("0xdead0000") != std::string::npos);
}

TEST_CASE("a collection is cut at the first element that it cannot find") {
  FakeMemory memory;
  Reader reader(memory, {});
  IntType type;
  auto element = [&](uint64_t index) {
    if (index >= 3)
      fail("the link is damaged");
    return Slot{elementName(index), &type, Place::at(base)};
  };
  Value list = decode(
      {.open = [&](Reader &) { return Node::sequence(Shape::Elements, 1'000'000, element); }},
      reader);
  REQUIRE(list.children.size() == 4);
  CHECK(list.children[3].unavailable == "the link is damaged");
  CHECK(list.truncated);
}

TEST_CASE("a path reads only what lies on its way") {
  FakeMemory memory;
  Reader reader(memory, {});
  Slot slot = follow(makeList(memory, 100, 0), parsePath("next->next.number"), reader);
  CHECK(memory.reads == 2);
  CHECK(reader.open(slot).value.head == "2");
  CHECK_THROWS_AS(follow(slot, parsePath("missing"), reader), Error);
}

TEST_CASE("a path means the same however it is typed") {
  std::vector<Step> expected{{"self"}, {"table"}, {"a]b c", true}, {"0"}};
  CHECK(parsePath(GENERATE("self.table[a]b c].0", R"(self.table["a]b c"].0)",
                           " self?.table['a]b c']!.0 ", "*self->table[a]b c] . 0")) == expected);
  CHECK_THROWS_AS(parsePath(GENERATE("", "a.", "a[1", "f(1)", "a + b", "[0]")), Error);
}

TEST_CASE("any text is a path or is refused") {
  auto random = seeded(1);
  const std::string alphabet = "ab0_$#.[]\"'\\->:*?! \xc3\xa9";
  for (int round = 0; round < 20'000; ++round) {
    std::string text(random() % 10, ' ');
    std::ranges::generate(text, [&] { return alphabet[random() % alphabet.size()]; });
    if (auto steps = attempt([&] { return parsePath(text); });
        steps && (steps->empty() || (*steps)[0].isSubscript))
      FAIL("no first name in " << text);
  }
  SUCCEED();
}

TEST_CASE("any bytes reach a terminal and JSON as text") {
  auto random = seeded(2);
  auto isSafe = [](llvm::StringRef text) {
    return llvm::json::isUTF8(text) && !text.contains("\xc2\x9b") &&
           llvm::none_of(text, [](unsigned char c) { return c < 0x20 || c == 0x7f; });
  };
  for (int round = 0; round < 2000; ++round) {
    std::string bytes(random() % 12, ' ');
    std::ranges::generate(bytes, [&] { return static_cast<char>(random()); });
    bytes += "\xc2\x9b";
    REQUIRE(isSafe(printable(bytes)));
    std::string json = jsonDocument([&](Json &out) {
      out.values("values", {{.name = bytes, .summary = bytes, .scalar = bytes}});
    });
    REQUIRE(isSafe(llvm::StringRef(json).drop_back()));
    REQUIRE(llvm::expectedToStdOptional(llvm::json::parse(json)).has_value());
  }
  CHECK(closure::quoted("é\"\n\x1b\xff") == R"("é\"\n\u{1b}\xff")");
}

TEST_CASE("a real number reads back as itself") {
  CHECK(decimal(0.1F) == "0.1");
  CHECK(decimal(3.0) == "3.0");
  CHECK(decimal(6.3972806e14F) == "6.3972806e+14");
}
