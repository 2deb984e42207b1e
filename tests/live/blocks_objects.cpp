// Blocks together with C++, Objective-C and Swift.
#include "support/debug.h"

using namespace live;

namespace {

Stop inCxx(Toolchain toolchain) {
  return debug(cxxProgram(toolchain, {"blocks/objects.cpp"}, {"-fblocks", "-lBlocksRuntime"}))
      .runTo("all made");
}

Stop inObjectiveC() { return debug(blocksProgram("blocks/objects.m")).runTo("all made"); }

} // namespace

TEST_CASE("a block holds C++ objects", "[blocks][objects]") {
  Toolchain toolchain = GENERATE(Toolchain::Clang, Toolchain::ClangWithLibcxx);
  CAPTURE(toolchain);
  auto stop = inCxx(toolchain);
  Value block = stop.show("objects");
  CHECK(block["title"].value == "a title too long to be stored in the string itself");
  CHECK(block["owner"].value == 5);
  CHECK(block["owner"].object->refcounts->strong == stop.printedNumber("owners"));
  CHECK(block["alias"].value == 4);
  CHECK(block["log"].mode == "box");
  CHECK(block["log"].value == stop.printed("log"));

  Value method = stop.show("byThis");
  CHECK_THAT(method.closure->function->name, mentions("block in Widget::start"));
  CHECK(method["this"]["id"].value == 41);
}

TEST_CASE("blocks and std::functions hold each other", "[blocks][objects]") {
  Toolchain toolchain = GENERATE(Toolchain::Clang, Toolchain::ClangWithLibcxx);
  CAPTURE(toolchain);
  auto stop = inCxx(toolchain);
  CHECK(stop.show("aroundFunction.function").closure->function->source == stop.line("lambda"));
  CHECK(stop.show("aroundFunction.function.count").value == 3);
  for (const Value &fn : stop.showAll("aroundBlock capturesBlock.byThis")) {
    CHECK(fn.closure->function->source == stop.line("this"));
    CHECK(fn["this"]["id"].value == 41);
  }
}

TEST_CASE("a block holds an Objective-C object with its instance variables", "[blocks][objects]") {
  auto stop = inObjectiveC();
  Value block = stop.show("typed");
  CHECK(block.closure->function->source == stop.line("typed"));
  CHECK(block["timer"].mode == "strong");
  CHECK(withoutSpaces(block["timer"].type) == "Timer*");
  CHECK(block["timer"]["name"].value == "kitchen");
  CHECK(block["timer"]["ticks"].value == 7);
}

TEST_CASE("an id or a superclass pointer shows the object's own class", "[blocks][objects]") {
  Value block = inObjectiveC().show("others");
  CHECK(block["untyped"].type == "id");
  CHECK(block["untyped"].mode == "strong");
  CHECK_THAT(block["untyped"].json["dynamic_type"].text(), mentions("Timer"));
  CHECK(block["untyped"]["ticks"].value == 8);
  CHECK(block["base"]["ticks"].value == 9);
  CHECK(block["missing"].children.empty());
}

TEST_CASE("a block in a method captures self", "[blocks][objects]") {
  auto stop = inObjectiveC();
  Value block = stop.show("started->onTick");
  CHECK(block.closure->function->source == stop.line("in a method"));
  CHECK_THAT(block.closure->function->name, mentions("-[Timer start]"));
  CHECK(block["self"]["ticks"].value == stop.printedNumber("ticks"));
}

TEST_CASE("a block around a Swift closure shows the closure", "[blocks][swift]") {
  auto stop = debug("blocks/wrapped.swift").runTo("all made");
  for (const Value &fn : stop.showAll("block bridge.block")) {
    CHECK(fn.closure->function->source == stop.line("bridged"));
    CHECK(fn["step"].value == 15);
    CHECK(fn["label"].value == "kitchen");
  }
  CHECK(stop.type("block")["convention"] == "block");
}

TEST_CASE("a Dispatch work item shows its Swift closure", "[blocks][swift]") {
  auto stop = debug("blocks/wrapped.swift").runTo("all made");
  Value fn = stop.show("item.block");
  CHECK(fn.closure->function->source == stop.line("work item"));
  CHECK(fn["step"].value == 15);
}

TEST_CASE("the block given to dispatch_async shows its Swift closure", "[blocks][swift]") {
  auto stop = debug("blocks/wrapped.swift").runTo("all made");
  stop.move("breakpoint set --one-shot true --skip-prologue false --name dispatch_async");
  stop.move("process continue");
  Value fn = stop.show("--object $rsi");
  CHECK(fn.closure->function->source == stop.line("dispatched"));
  CHECK(fn["label"].value == "kitchen");
}
