// `closure memory`: each word, and what it means.
#include "support/debug.h"
#include "support/words.h"

using namespace live;

TEST_CASE("memory explains a closure's two words and its box", "[swift][memory]") {
  auto stop = debug("swift/shapes.swift").runTo("all made");
  Value fn = stop.show("nested");
  uint64_t box = fn.closure->context->address;
  Json memory = stop.memory("nested");
  CHECK(memory["words"].elements().size() == 5);
  CHECK(rawAt(memory, fn.address) == fn.closure->entry);
  CHECK_THAT(meaningAt(memory, fn.address), mentions("plus"));
  CHECK(rawAt(memory, fn.address + 8) == box);
  CHECK_THAT(meaningAt(memory, fn.address + 8), mentions("context"));
  CHECK_THAT(meaningAt(memory, box), mentions("metadata"));
  CHECK_THAT(meaningAt(memory, box + 8), mentions("strong 1"));
  CHECK(rawAt(memory, box + 16) == 11);
  CHECK_THAT(meaningAt(memory, box + 16), mentions("sum"));
}

TEST_CASE("memory gives the words that LLDB reads", "[swift][memory]") {
  auto stop = debug("swift/shapes.swift").runTo("all made");
  std::vector<Json> words = stop.memory("severalVars")["words"].elements();
  REQUIRE(words.size() >= 7);
  for (const Json &word : words) {
    std::string line =
        stop.output("memory read --size 8 --format hex --count 1 " + word["address"].text());
    CHECK(std::stoull(line.substr(line.find(": ") + 2), nullptr, 16) == word["raw"].address());
  }
}

TEST_CASE("memory of a closure with no context is two words", "[swift][memory]") {
  Json words = debug("swift/shapes.swift").runTo("all made").memory("plain")["words"];
  REQUIRE(words.elements().size() == 2);
  CHECK(words.at(1)["raw"].address() == 0);
}

TEST_CASE("memory of a struct gives its fields, padding and layout", "[swift][memory]") {
  auto stop = debug("swift/values.swift").runTo("aggregates");
  uint64_t start = stop.show("padded").address;
  Json memory = stop.memory("padded");
  Json region = entryAt(memory["regions"], start);
  CHECK(region["size"] == stop.printedNumber("padded size"));
  CHECK(region["stride"] == stop.printedNumber("padded stride"));
  CHECK(region["alignment"] == stop.printedNumber("padded alignment"));
  CHECK_THAT(meaningAt(memory, start), mentions("flag"));
  CHECK_THAT(meaningAt(memory, start + 8), mentions("count"));
  CHECK_THAT(meaningAt(memory, start + 16), mentions("tail"));
  CHECK_THAT(stop.output("closure memory padded"), mentions("padding") && mentions("stride"));
}

TEST_CASE("memory of a class gives its header, fields and size", "[swift][memory]") {
  auto stop = debug("swift/values.swift").runTo("aggregates");
  uint64_t dog = stop.printedAddress("dog");
  Json memory = stop.memory("dog");
  CHECK(entryAt(memory["regions"], dog)["size"] == 48);
  CHECK(rawAt(memory, dog) == stop.printedAddress("dog metadata"));
  CHECK_THAT(meaningAt(memory, dog), mentions("Dog"));
  CHECK_THAT(meaningAt(memory, dog + 8), mentions("strong"));
  CHECK_THAT(meaningAt(memory, dog + 16), mentions("legs"));
  CHECK_THAT(meaningAt(memory, dog + 24), mentions("name"));
  CHECK_THAT(meaningAt(memory, dog + 40), mentions("tricks"));
}

TEST_CASE("memory explains an object fresh from swift_allocObject", "[swift][memory]") {
  auto stop = debug("swift/places.swift").runTo("before allocating");
  stop.move("breakpoint set --one-shot true --skip-prologue false --name swift_allocObject");
  stop.move("process continue");
  // LLDB cannot step out to the allocating initialiser, which has no line.
  std::string top = stop.output("memory read --format x --size 8 --count 1 --force $rsp");
  stop.move("breakpoint set --one-shot true --address " + top.substr(top.rfind("0x"), 18));
  stop.move("process continue");
  uint64_t object = stop.readRegister("rax");
  Json memory = stop.memory("--object $rax");
  CHECK(entryAt(memory["regions"], object)["size"] == 48);
  CHECK_THAT(meaningAt(memory, object), mentions("Owner"));
  CHECK_THAT(meaningAt(memory, object + 8), mentions("strong 1"));
  CHECK_THAT(meaningAt(memory, object + 32), mentions("handler"));
}
