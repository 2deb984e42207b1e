// Values of C++ and of its standard library, and paths through them.
#include "support/debug.h"
#include "support/words.h"

#include <algorithm>

using namespace live;

namespace {

using Numbers = std::vector<int64_t>;
using Entries = std::multimap<std::string, int64_t>;

Program values(Toolchain toolchain) { return cxxProgram(toolchain, {"cxx/values.cpp"}); }

Stop allMade(Toolchain toolchain) { return debug(values(toolchain)).runTo("all made"); }

Numbers numbersIn(const Value &collection) {
  CHECK(collection.unavailable.empty());
  Numbers numbers;
  for (const Value &element : collection.children)
    numbers.push_back(element.value.integer());
  return numbers;
}

Entries entriesIn(const Value &map) {
  CHECK(map.unavailable.empty());
  Entries entries;
  for (const Value &entry : map.children)
    entries.emplace(entry["key"].value.text(), entry["value"].value.integer());
  return entries;
}

bool holdsNothing(const Value &value) { return !value.value.exists() && value.children.empty(); }

} // namespace

TEST_CASE("C++ scalars", "[cxx][values]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = allMade(toolchain);
  CHECK(stop.show("yes").value == true);
  CHECK_THAT(stop.show("letter").summary, mentions("'q'"));
  CHECK(stop.show("negative").value == -300);
  CHECK(stop.show("largest").summary == "18446744073709551615");
  CHECK(stop.show("smallest").value == INT64_MIN);
  CHECK(stop.show("tenth").value == 0.1);
  CHECK(stop.show("real").value == -2.5);
  CHECK(stop.show("extended").value == 1.25);
}

TEST_CASE("C++ enums and bit-fields", "[cxx][values]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = allMade(toolchain);
  CHECK(stop.show("colour").caseName == "Red");
  CHECK(stop.show("level").caseName == "High");
  CHECK(stop.show("unnamed").caseName.empty());
  CHECK_THAT(stop.show("unnamed").summary, mentions("3"));

  Value flags = stop.show("flags");
  CHECK(flags["ready"].value == 1);
  CHECK(flags["delta"].value == -7);
  CHECK(flags["wide"].value == 0x123456789a);
  CHECK(flags["level"].caseName == "High");
}

TEST_CASE("pointers and references show what they point at", "[cxx][values]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = allMade(toolchain);
  for (const char *name : {"point", "pointer", "reference"}) {
    CHECK(stop.show(name).names() == Names{"x", "y"});
    CHECK(numbersIn(stop.show(name)) == Numbers{3, 4});
  }
  CHECK(stop.show("pointer->x").address == stop.printedAddress("point"));
  CHECK(stop.show("null").children.empty());
  CHECK_THAT(stop.error("closure show null->x"), mentions("null"));
  for (const Value &member : stop.show("wild").children)
    CHECK_FALSE(member.value.exists());
  CHECK_THAT(stop.output("closure show wild"), mentions("0x10"));
}

TEST_CASE("a ring of pointers is shown once", "[cxx][values]") {
  EACH_TOOLCHAIN(toolchain);
  Value link = allMade(toolchain).show("-D 20 ring");
  CHECK(link["next"]["id"].value == 2);
  while (!link.children.empty())
    link = link["next"];
  CHECK_FALSE(link.link.empty());
}

TEST_CASE("C strings and arrays", "[cxx][values]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = allMade(toolchain);
  CHECK(stop.show("cString").value == "plain text");
  CHECK(stop.show("buffer").value == "short");
  CHECK(stop.show("unterminated").value == "abc");
  CHECK(numbersIn(stop.show("grid").at(1)) == Numbers{4, 5, 6});
  CHECK(stop.show("grid[0][2]").value == 3);
}

TEST_CASE("a C++ class shows inherited members first", "[cxx][values]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = allMade(toolchain);
  CHECK(stop.show("dog").names() == Names{"name", "legs", "tricks"});
  Value diamond = stop.show("diamond");
  CHECK(diamond.children.size() == 3);
  CHECK(diamond["shared"].value == 7);
  CHECK(diamond["left"].value == 8);
  CHECK(diamond["right"].value == 9);
}

TEST_CASE("a pointer to any base shows the dynamic type", "[cxx][values]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = allMade(toolchain);
  for (const char *name : {"firstBase", "secondBase", "uniqueBase"}) {
    Value dog = stop.show(name);
    CAPTURE(dog.json);
    CHECK_THAT(dog.json["dynamic_type"].text(), mentions("Dog"));
    CHECK(dog["name"].value == "rex");
    CHECK(dog["legs"].value == 4);
    CHECK(dog["tricks"].value == 2);
  }
}

TEST_CASE("std::string and string_view", "[cxx][values]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = allMade(toolchain);
  CHECK(stop.show("shortString").value == "größe");
  CHECK(stop.show("longString").value == "a string too long to be stored in the object itself");
  CHECK(stop.show("emptyString").value == "");
  CHECK(stop.show("view").value == "string");
  CHECK(stop.show("withControls").value.text() == std::string("a\0\x1b[2J", 6));
  CHECK(stop.output("closure show withControls").find('\x1b') == std::string::npos);
}

TEST_CASE("standard sequences", "[cxx][values]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = allMade(toolchain);
  for (const char *name : {"vector", "array", "list"})
    CHECK(numbersIn(stop.show(name)) == Numbers{1, 2, 3});
  for (const char *name : {"emptyVector", "emptyList", "emptyDeque"})
    CHECK(numbersIn(stop.show(name)).empty());

  Numbers deque = numbersIn(stop.show("-A deque"));
  REQUIRE(deque.size() == 1900);
  CHECK(deque.front() == 1100);
  CHECK(deque.back() == 2999);
  CHECK(std::ranges::is_sorted(deque));

  CHECK(stop.show("-A bits").children.size() == 70);
  CHECK(stop.show("bits[68]").value == false);
  CHECK(stop.show("bits[69]").value == true);
  CHECK(stop.show("huge").truncated);
  CHECK(stop.show("huge[999999]").value == 77);
}

TEST_CASE("standard sets and maps", "[cxx][values]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = allMade(toolchain);
  CHECK(numbersIn(stop.show("set")) == Numbers{1, 2, 3});
  CHECK(numbersIn(stop.show("multiset")) == Numbers{1, 2, 2});
  CHECK(std::ranges::is_permutation(numbersIn(stop.show("unorderedSet")), Numbers{1, 2, 3}));
  CHECK(stop.show("map").at(0)["key"].value == "one");
  CHECK(entriesIn(stop.show("map")) == Entries{{"one", 1}, {"two", 2}});
  CHECK(entriesIn(stop.show("multimap")) == Entries{{"one", 1}, {"one", 11}});
  CHECK(entriesIn(stop.show("unorderedMap")) == Entries{{"one", 1}, {"two", 2}});
  CHECK(entriesIn(stop.show("emptyMap")).empty());
  CHECK(stop.show("unorderedMap[\"two\"]").value == 2);
}

TEST_CASE("pair, tuple, optional and variant", "[cxx][values]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = allMade(toolchain);
  CHECK(stop.show("pair")["first"].value == 1);
  CHECK(stop.show("pair")["second"].value == "one");
  Value tuple = stop.show("tuple");
  REQUIRE(tuple.children.size() == 3);
  CHECK(tuple.at(0).value == 1);
  CHECK(tuple.at(1).value == 2.5);
  CHECK(tuple.at(2).value == "three");
  CHECK(stop.show("some").value == 5);
  CHECK(holdsNothing(stop.show("nothing")));
  CHECK(stop.show("firstChoice").value == 8);
  CHECK(stop.show("secondChoice").value == "eight");
}

TEST_CASE("smart pointers show their object and its counts", "[cxx][values]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = allMade(toolchain);
  CHECK(numbersIn(stop.show("unique")) == Numbers{5, 6});
  for (const char *name : {"shared", "weak"}) {
    Value pointer = stop.show(name);
    CHECK(numbersIn(pointer) == Numbers{7, 8});
    CHECK(pointer.object->refcounts->strong == 3);
    CHECK(pointer.object->refcounts->weak == 2);
  }
  for (const char *name : {"noUnique", "noShared", "expired"})
    CHECK(holdsNothing(stop.show(name)));
  CHECK(stop.show("expired").object->refcounts->strong == 0);
  CHECK(stop.show("expired").object->refcounts->weak == 1);
  CHECK_THAT(stop.output("closure show expired"), mentions("expired") && !mentions("987654"));
}

TEST_CASE("C++ types are named as a person writes them", "[cxx][values]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = allMade(toolchain);
  for (auto [name, type] : {std::pair{"longString", "std::string"},
                            {"view", "std::string_view"},
                            {"vector", "std::vector<int>"},
                            {"map", "std::map<std::string, int>"},
                            {"unorderedSet", "std::unordered_set<int>"},
                            {"unique", "std::unique_ptr<Point>"},
                            {"fn", "std::function<int ()>"},
                            {"cString", "const char *"},
                            {"grid", "int[2][3]"}})
    CHECK(withoutSpaces(stop.show(name).type) == withoutSpaces(type));
}

TEST_CASE("paths go through smart pointers, containers and captures", "[cxx][values]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = allMade(toolchain);
  CHECK(stop.show("peer->handlers[1]").closure->function->source == stop.line("second handler"));
  CHECK(stop.show("peer->handlers[1].id").value == 11);
  CHECK(stop.show("peer->routes[\"/index\"].id").value == 12);
  CHECK(stop.show("fn.self->name").value == "ada");
  CHECK(stop.show("fn.vector[2]").value == 3);
  CHECK_THAT(stop.error("closure show peer->handlers[2]"), mentions("out of range"));
  CHECK_THAT(stop.error("closure show fn.missing"), mentions("self"));
}

TEST_CASE("memory of a C++ struct gives its size and members", "[cxx][memory]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = allMade(toolchain);
  uint64_t point = stop.printedAddress("point");
  Json memory = stop.memory("point");
  CHECK(entryAt(memory["regions"], point)["size"] == stop.printedNumber("point size"));
  CHECK_THAT(meaningAt(memory, point), mentions("x"));
}

TEST_CASE("a user's own summary is used for a captured type", "[cxx][values]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = debugAlone(values(toolchain)).runTo("all made");
  CHECK(stop.show("fn")["price"]["cents"].value == 1250);
  stop.output("type summary add --summary-string \"${var.cents} pence\" Money");
  CHECK_THAT(stop.show("fn")["price"].summary, mentions("1250 pence"));
  CHECK_THAT(stop.output("closure show fn"), mentions("1250 pence"));
}
