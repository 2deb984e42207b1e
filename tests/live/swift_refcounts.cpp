// Reference counts, against the runtime's own.
#include "support/debug.h"

using namespace live;

namespace {

Stop at(const std::string &marker) { return debug("swift/refcounts.swift").runTo(marker); }

/// The runtime's unowned and weak counts include one that it keeps for the object itself.
void checkAgainstRuntime(const Object &object, const Stop &stop) {
  CHECK(object.address == stop.printedAddress("object"));
  CHECK(object.state == "live");
  CHECK(object.refcounts->strong == stop.printedNumber("strong"));
  CHECK(object.refcounts->unowned == stop.printedNumber("unowned") - 1);
  CHECK(object.refcounts->weak == stop.printedNumber("weak") - 1);
}

} // namespace

TEST_CASE("a fresh object has one strong reference", "[swift][refcounts]") {
  auto stop = at("fresh");
  Object object = *stop.show("resource").object;
  checkAgainstRuntime(object, stop);
  CHECK(object.refcounts->strong == 1);
  CHECK_FALSE(object.refcounts->hasSideTable);
}

TEST_CASE("the empty array's storage is immortal", "[swift][refcounts]") {
  auto stop = at("fresh");
  CHECK(stop.show("--object " + stop.printed("empty array")).object->state == "immortal");
}

TEST_CASE("strong and unowned counts lie in the header", "[swift][refcounts]") {
  auto stop = at("inline counts");
  Object object = *stop.show("resource").object;
  checkAgainstRuntime(object, stop);
  CHECK(object.refcounts->strong == 5);
  CHECK(object.refcounts->unowned == 2);
  CHECK_FALSE(object.refcounts->hasSideTable);
}

TEST_CASE("a weak reference moves the counts to a side table", "[swift][refcounts]") {
  auto stop = at("side table");
  Object object = *stop.show("resource").object;
  checkAgainstRuntime(object, stop);
  CHECK(object.refcounts->weak == 3);
  CHECK(object.refcounts->hasSideTable);
  CHECK_THAT(stop.output("closure memory resource"), mentions("side table"));
}

TEST_CASE("each copy of a closure counts on its context", "[swift][refcounts]") {
  auto stop = at("shared context");
  Object context = *stop.show("action.run").closure->context;
  checkAgainstRuntime(context, stop);
  CHECK(context.refcounts->strong == 3);
}

TEST_CASE("an object is deiniting during its deinit", "[swift][refcounts]") {
  auto stop = at("in deinit");
  Value dying = stop.show("--object " + stop.printed("dying"));
  CHECK(dying.type == "Dying");
  CHECK(dying.object->state == "deiniting");
}

TEST_CASE("a freed context is not shown as live", "[swift][refcounts]") {
  auto stop = at("freed context");
  Value fn = stop.show("--address " + stop.printed("dangling"));
  CHECK_THAT(fn.closure->function->name, mentions("makeAction"));
  CHECK(fn.closure->context->state == "freed");
}
