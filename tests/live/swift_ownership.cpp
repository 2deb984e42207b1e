// How a closure holds each capture.
#include "support/debug.h"

using namespace live;

namespace {

Stop allMade() { return debug("swift/ownership.swift").runTo("all made"); }

} // namespace

TEST_CASE("weak self beside a var and a let", "[swift][ownership]") {
  auto stop = allMade();
  Value fn = stop.show("tick");
  CHECK(fn["total"].value == 25);
  CHECK(fn["step"].value == 15);
  CHECK(fn["self"].mode == "weak");
  CHECK(fn["self"].type == "Clock?");
  CHECK(fn["self"].object->address == stop.printedAddress("clock"));
  CHECK_THAT(stop.output("closure show tick"), mentions("weak self: Clock?"));
}

TEST_CASE("a lone reference that does not own its target", "[swift][ownership]") {
  auto [name, mode] = GENERATE(table<std::string, std::string>(
      {{"weakOnly", "weak"}, {"unownedOnly", "unowned"}, {"unsafeOnly", "unowned-unsafe"}}));
  auto stop = allMade();
  Value clock = stop.show(name)["clock"];
  CHECK(clock.mode == mode);
  CHECK(clock.object->address == stop.printedAddress("clock"));
  CHECK(clock["name"].value == "kitchen");
}

TEST_CASE("a weak capture is nil after its target died", "[swift][ownership]") {
  Value clock = allMade().show("weakDead")["clock"];
  CHECK(clock.mode == "weak");
  CHECK_THAT(clock.summary, mentions("nil"));
  CHECK(clock.children.empty());
}

TEST_CASE("an unowned capture does not show the fields of a dead target", "[swift][ownership]") {
  Value clock = allMade().show("unownedDead")["clock"];
  CHECK(clock.mode == "unowned");
  CHECK_THAT(clock.object->state, mentions("deiniting") || mentions("freed"));
  CHECK(clock.children.empty());
  CHECK_THAT(allMade().show("unownedDead").summary, mentions("[unowned clock = <deinitialised>]"));
}

TEST_CASE("a capture list's entries have the names used in the body", "[swift][ownership]") {
  Value fn = allMade().show("renamed");
  REQUIRE(fn.names() == Names{"doubled", "observer", "owner"});
  CHECK(fn["doubled"].mode == "value");
  CHECK(fn["doubled"].value == 8);
  CHECK(fn["observer"].mode == "weak");
  CHECK(fn["owner"].mode == "strong");
}

TEST_CASE("a var that the compiler copied has no box", "[swift][ownership]") {
  Value settled = allMade().show("copied")["settled"];
  CHECK(settled.mode == "value");
  CHECK(settled.value == 8);
  CHECK_FALSE(settled.box);
}

TEST_CASE("a lazy variable has its name in the source", "[swift][ownership]") {
  auto stop = allMade();
  CHECK_FALSE(stop.show("untouched")["pending"].value.exists());
  CHECK(stop.show("touched")["computed"].value == 14);
}

TEST_CASE("a wrapped variable shows its wrapper", "[swift][ownership]") {
  Value level = allMade().show("wrapped").at(0);
  CHECK_THAT(level.name, mentions("level"));
  CHECK(level.mode == "box");
  CHECK(level["wrappedValue"].value == 15);
}

TEST_CASE("boxes that share a descriptor keep their own types", "[swift][ownership]") {
  auto stop = allMade();
  auto boxed = [&](const char *label) {
    return stop.show("--address " + stop.printed(label)).at(0);
  };
  CHECK(boxed("int box").value == 7);
  CHECK(boxed("double box").type == "Double");
  CHECK(boxed("double box").value == 1.5);
  CHECK(boxed("bool box").value == true);
  CHECK(boxed("byte box").type == "UInt8");
  CHECK(boxed("byte box").value == 200);
  CHECK(boxed("object box")["name"].value == "boxed");
  CHECK(boxed("array box").type == "[Int]");
  CHECK(boxed("array box").at(1).value == 2);
}

TEST_CASE("an inout capture refers to the caller's variable", "[swift][ownership]") {
  auto stop = debug("swift/ownership.swift").runTo("borrowing");
  Value fn = stop.show("body");
  CHECK(fn["counter"].mode == "reference");
  CHECK(fn["counter"].value == 41);
  CHECK(fn["step"].value == 2);
  stop.move("frame select 2");
  CHECK(stop.show("counter").address == fn["counter"].address);
}
