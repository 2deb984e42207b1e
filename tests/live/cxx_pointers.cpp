// What a pointer and a `*` stand for in a command, and what a container adaptor shows.
#include "support/debug.h"
#include "support/heap.h"

using namespace live;

namespace {

Stop pointersStop(Toolchain toolchain) {
  return debug(cxxProgram(toolchain, {"cxx/pointers.cpp"})).runTo("all made");
}

} // namespace

TEST_CASE("why answers about what a pointer points to", "[cxx][heap][pointers]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = pointersStop(toolchain);
  for (const char *what : {"raw", "*raw", "alias", "*twice", "**twice", "untyped", "member"}) {
    CAPTURE(what);
    Json holders = stop.json("why", what);
    CHECK(holders["address"] == stop.printed("item"));
    CHECK(holders["paths"].at(0)["root"]["name"] == "holder");
  }
  for (std::string what : {"text", "unique", "many"})
    for (const char *star : {"", "*"})
      CHECK(stop.json("why", star + what)["address"] == stop.printed(what));
  CHECK_THAT(stop.error("closure why null"), mentions("refers to no object"));
  CHECK_THAT(stop.error("closure why function"), mentions("captures nothing"));
}

TEST_CASE("a leading * is followed or refused", "[cxx][pointers]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = pointersStop(toolchain);
  for (const char *what : {"*raw", "**twice", "*unique", "*optional", "**maybe", "*holder.item"}) {
    CAPTURE(what);
    CHECK(stop.show(what).type == "Item");
    CHECK(stop.show(what)["id"].value == stop.printedNumber("id"));
  }
  CHECK(stop.show("*raw").address == stop.printedAddress("item"));
  CHECK(stop.show("*member").value == stop.printedNumber("id"));
  CHECK(stop.show("*numbers").value == stop.printedNumber("id"));
  CHECK(stop.show("*function").closure->function->name == "plain");
  CHECK_THAT(stop.error("closure show *null"), mentions("nullptr"));
  for (std::string what : {"*number", "**raw", "*untyped"})
    CHECK_THAT(stop.error("closure show " + what), mentions("Leave the `*` out"));
  CHECK_THAT(stop.move("closure watch *member"), mentions("at " + stop.printed("item")));
}

TEST_CASE("a container adaptor shows its closures", "[cxx][pointers]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = pointersStop(toolchain);
  for (std::string what : {"queue", "stack", "timers"})
    CHECK_THAT(stop.output("closure show " + what),
               mentions("number: int = " + stop.printed("number")));
  CHECK(stop.show("queue.c[0]").closure->function->source == stop.line("action"));
}
