// Generic, wrapped, non-escaping and effectful closures.
#include "support/debug.h"

using namespace live;

namespace {

Stop at(const std::string &marker) { return debug("swift/closures.swift").runTo(marker); }

} // namespace

TEST_CASE("a generic context has its real type arguments", "[swift][closures]") {
  auto stop = at("generics");
  Value ofInt = stop.show("ofInt");
  CHECK(ofInt.closure->function->source == stop.line("generic"));
  CHECK(ofInt.names() == Names{"count", "item"});
  CHECK(ofInt["item"].type == "Int");
  CHECK(ofInt["item"].value == 9);
  CHECK(stop.show("ofByte.item").type == "Int8");
  CHECK(stop.show("ofByte.item").value == 3);
  CHECK(stop.show("ofWide.item.fourth").value == 4);
  CHECK(stop.show("ofWide.count").value == 3);
  CHECK(stop.show("ofArray.item").type == "[String]");
  CHECK(stop.show("associated.element").value == 3);
  CHECK(stop.show("associated.sequence").type == "[Int]");
}

TEST_CASE("a generic box has its real type", "[swift][closures]") {
  Value current = at("generics").show("boxed")["current"];
  CHECK(current.mode == "box");
  CHECK(current.type == "String");
  CHECK(current.value == "text");
}

TEST_CASE("dynamic Self does not hide the other captures", "[swift][closures]") {
  CHECK(at("generics").show("dynamicSelf")["count"].value == 5);
}

TEST_CASE("a closure that captures a closure is not taken for a thunk", "[swift][closures]") {
  auto stop = at("wrappers");
  Value fn = stop.show("composed");
  CHECK(fn.closure->thunks == 0);
  CHECK(fn.closure->function->source == stop.line("twice"));
  CHECK(fn["inner"].type == "(Int) -> Int");
  CHECK(fn["inner"].closure->function->source == stop.line("adder"));
  CHECK(fn["inner"]["amount"].value == 2);
}

TEST_CASE("thunks are counted and looked through", "[swift][closures]") {
  auto [path, amount, thunks] = GENERATE(table<std::string, int, int>({{"direct", 1, 0},
                                                                       {"array[0]", 3, 1},
                                                                       {"dictionary[key]", 4, 1},
                                                                       {"storage.content", 5, 1},
                                                                       {"roundTrip", 6, 2},
                                                                       {"erased", 7, 1}}));
  CAPTURE(path);
  auto stop = at("wrappers");
  Value fn = stop.show(path);
  CHECK(fn.closure->thunks == thunks);
  CHECK(fn.closure->function->source == stop.line("adder"));
  CHECK(fn["amount"].value == amount);
}

TEST_CASE("a closure that captures itself is shown once", "[swift][closures]") {
  Value again = at("wrappers").show("recursive")["again"];
  CHECK(again.mode == "box");
  CHECK(again.link == "recursive");
}

TEST_CASE("a non-escaping closure has its context on the stack", "[swift][closures]") {
  auto stop = at("mixed stack context");
  Value fn = stop.show("body");
  CHECK(fn.closure->function->source == stop.line("mixed"));
  CHECK(fn.closure->context->storage == "stack");
  CHECK_FALSE(fn.closure->context->refcounts);
  CHECK(fn["total"].mode == "reference");
  CHECK(fn["total"].value == 17);
  CHECK(fn["step"].value == 34);
  CHECK(fn["model"]["id"].value == 13);
}

TEST_CASE("a non-escaping autoclosure", "[swift][closures]") {
  auto stop = at("stack autoclosure");
  Value fn = stop.show("condition");
  CHECK(fn.closure->function->source == stop.line("condition"));
  // Neither DWARF nor reflection describes its captures, so none may be claimed.
  CHECK(fn.closure->context->storage == "stack");
  CHECK(fn.names().empty());
  CHECK_THAT(stop.output("closure show condition"), mentions("autoclosure"));
}

TEST_CASE("a non-escaping parameter may carry a heap context", "[swift][closures]") {
  Value fn = at("heap context, not escaping").show("body");
  CHECK(fn.closure->context->storage == "heap");
  CHECK(fn["left"].value == 1);
  CHECK(fn["right"].value == 2);
}

TEST_CASE("effects and isolation do not disturb the captures", "[swift][closures]") {
  std::string name = GENERATE("asynchronous", "throwing", "sendable", "onMainActor", "isolated");
  CAPTURE(name);
  auto stop = at("effects");
  Value fn = stop.show(name);
  CHECK(fn.closure->function->source == stop.line(name));
  CHECK(fn["seed"].value == 42);
}

TEST_CASE("a closure converted to async shows the original", "[swift][closures]") {
  auto stop = at("effects");
  Value fn = stop.show("madeAsync");
  CHECK(fn.closure->thunks == 1);
  CHECK(fn.closure->function->source == stop.line("adder"));
  CHECK(fn["amount"].value == 8);
}

TEST_CASE("a C function pointer has a body and no context", "[swift][closures]") {
  auto stop = at("effects");
  Value fn = stop.show("cFunction");
  CHECK(fn.closure->function->source == stop.line("cFunction"));
  CHECK_FALSE(fn.closure->context);
}

TEST_CASE("a key path used as a function", "[swift][closures]") {
  Value fn = at("effects").show("keyPath");
  CHECK(fn.type == "(Model) -> Int");
  CHECK(fn.closure->entry != 0);
  // Newer compilers turn the key path into a closure that captures nothing.
  for (const Value &capture : fn.closure->captures)
    CHECK_THAT(capture.type, mentions("KeyPath<Model, Int>"));
}
