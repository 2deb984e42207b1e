// Each form of WHAT.
#include "support/debug.h"

#include <set>

using namespace live;

namespace {

Stop at(const std::string &marker) { return debug("swift/places.swift").runTo(marker); }

/// Runs from a marker to just after the return of the marker's function.
Stop afterReturnFrom(const std::string &marker) {
  auto stop = at(marker);
  stop.move("thread step-out");
  return stop;
}

} // namespace

TEST_CASE("locals and arguments", "[swift][places]") {
  auto stop = at("variables");
  CHECK(stop.show("argument")["tag"].value == 3);
  CHECK(stop.show("changing")["tag"].value == 4);
  CHECK(stop.show("local")["tag"].value == 8);
  CHECK(stop.show("boxed")["tag"].value == 9);
}

TEST_CASE("globals and statics", "[swift][places]") {
  auto stop = at("variables");
  CHECK(stop.show("globalHandler")["tag"].value == 1);
  CHECK(stop.show("Registry.fallback")["tag"].value == 2);
}

TEST_CASE("show takes several names, in order", "[swift][places]") {
  std::vector<Value> shown = at("variables").showAll("local number argument");
  REQUIRE(shown.size() == 3);
  CHECK(shown[0].name == "local");
  CHECK(shown[1].value == 3);
  CHECK(shown[2].name == "argument");
}

TEST_CASE("show with no name gives the frame's closures", "[swift][places]") {
  std::multiset<std::string> names;
  for (const Value &value : at("variables").showAll())
    names.insert(value.name);
  CHECK(names == std::multiset<std::string>{"argument", "changing", "local", "boxed", "replace"});
}

TEST_CASE("--address takes where a closure is stored", "[swift][places]") {
  auto stop = at("variables");
  uint64_t stored = stop.printedAddress("stored");
  for (const std::string &number : {hex(stored), std::to_string(stored)}) {
    Value fn = stop.show("--address " + number);
    CHECK(fn.address == stored);
    CHECK(fn.closure->function->source == stop.line("stored"));
    CHECK(fn["number"].value == 3);
  }
}

TEST_CASE("--object takes a context, whose slots have no names", "[swift][places]") {
  auto stop = at("variables");
  uint64_t address = stop.show("local").closure->context->address;
  Value context = stop.show("--object " + hex(address));
  CHECK(context.object->address == address);
  CHECK(context.object->kind == "context");
  CHECK(context["#0"].value == 8);
  CHECK(context["#1"].value == 1000);
}

TEST_CASE("the innermost variable of a name wins", "[swift][places]") {
  CHECK(at("inner scope").show("local")["tag"].value == 10);
}

TEST_CASE("names follow the selected frame", "[swift][places]") {
  auto stop = at("in callee");
  CHECK(stop.show("local")["tag"].value == 11);
  stop.move("frame select 1");
  CHECK(stop.show("local")["tag"].value == 8);
}

TEST_CASE("fields of self", "[swift][places]") {
  CHECK(at("in class method").show("self.handler")["tag"].value == 5);
  CHECK(at("in struct method").show("self.handler")["tag"].value == 6);
  CHECK(at("in mutating method").show("self.handler")["tag"].value == 6);
}

TEST_CASE("a path goes through captures", "[swift][paths]") {
  auto stop = at("in class method");
  CHECK(stop.show("callback.self.name").value == "owner");
  CHECK(stop.show("callback.self.handler.tag").value == 5);
}

TEST_CASE("--object takes a class instance", "[swift][places]") {
  auto stop = at("in class method");
  Value owner = stop.show("--object " + hex(stop.show("self").object->address));
  CHECK(owner.type == "Owner");
  CHECK(owner["handler"]["tag"].value == 5);
}

TEST_CASE("a path goes through elements, tuples and Optionals", "[swift][paths]") {
  auto stop = at("paths");
  CHECK(stop.show("handlers[2]")["tag"].value == 22);
  CHECK(stop.show("handlers[0].tag").value == 20);
  CHECK(stop.show("pair.0")["tag"].value == 26);
  CHECK(stop.show("pair.1")["tag"].value == 27);
  CHECK(stop.show("pair.label")["tag"].value == 27);
  CHECK(stop.show("owner.handler")["tag"].value == 5);
}

TEST_CASE("a dictionary key works with or without quotes", "[swift][paths]") {
  auto stop = at("paths");
  CHECK(stop.show(R"(table["open"])")["tag"].value == 23);
  CHECK(stop.show(R"('table["open"]')")["tag"].value == 23);
  CHECK(stop.show("table[open]")["tag"].value == 23);
  CHECK(stop.show(R"(table["two words"])")["tag"].value == 24);
  CHECK(stop.show("numbered[404]")["tag"].value == 25);
}

TEST_CASE("a path that leads nowhere says where it ends", "[swift][paths]") {
  auto stop = at("paths");
  CHECK_THAT(stop.error("closure show handlers[3]"), mentions("3"));
  CHECK_THAT(stop.error("closure show table[absent]"), mentions("absent"));
  CHECK_THAT(stop.error("closure show owner.absent"), mentions("absent"));
  CHECK_THAT(stop.error("closure show nobody.handler"), mentions("nil"));
  CHECK_THAT(stop.error("closure show handlers[1"), mentions("]"));
}

TEST_CASE("--return shows the closure in rax and rdx", "[swift][places]") {
  auto stop = afterReturnFrom("returning");
  Value fn = stop.show("--return");
  CHECK(fn.closure->entry == stop.readRegister("rax"));
  CHECK(fn.closure->context->address == stop.readRegister("rdx"));
  CHECK(fn.closure->function->source == stop.line("made"));
  CHECK(fn["tag"].value == 30);
  CHECK(stop.show("--object $rdx").at(0).value == 30);
  CHECK_THAT(stop.output("closure memory --return"), mentions("tag"));
  CHECK(stop.type("--return")["result"] == "Int");
}

TEST_CASE("--return shows nil", "[swift][places]") {
  CHECK(afterReturnFrom("returning nil").show("--return").summary == "nil");
}

TEST_CASE("--return shows the result of a throwing function that did not throw",
          "[swift][places]") {
  CHECK(afterReturnFrom("not throwing").show("--return")["tag"].value == 31);
}

TEST_CASE("--return names the error that was thrown instead", "[swift][places]") {
  Reply reply = afterReturnFrom("throwing").run("closure show --return");
  CHECK_THAT(reply.output + reply.error, mentions("Refusal"));
}

TEST_CASE("--call works on an indirect call and at its target", "[swift][places]") {
  auto stop = at("before the call");
  stop.stepToIndirectCall();
  Value before = stop.show("--call");
  CHECK(before.closure->context->address == stop.readRegister("r13"));
  CHECK(before.closure->function->source == stop.line("made"));
  CHECK(before["tag"].value == 32);

  stop.move("thread step-inst");
  Value inside = stop.show("--call");
  CHECK(inside.closure->entry == stop.readRegister("rip"));
  CHECK(inside["tag"].value == 32);
}

TEST_CASE("names follow the selected thread", "[swift][places]") {
  auto stop = at("on second thread");
  CHECK(stop.show("onWorker")["tag"].value == 51);
  stop.move("thread select 1");
  CHECK_THAT(stop.error("closure show onWorker"), mentions("onWorker"));
  stop.move("frame select 0");
  while (!stop.run("closure show onMain").succeeded)
    stop.move("up");
  CHECK(stop.show("onMain")["tag"].value == 50);
}
