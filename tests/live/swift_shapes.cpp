// Each shape of context, and each place where a closure is stored.
#include "support/debug.h"

using namespace live;

namespace {

Stop allMade() { return debug("swift/shapes.swift").runTo("all made"); }

} // namespace

TEST_CASE("a closure with nothing to capture has no context", "[swift][shapes]") {
  auto [name, body] = GENERATE(table<std::string, std::string>(
      {{"plain", "answer"}, {"noCaptures", "no captures"}, {"onlyGlobals", "only globals"}}));
  auto stop = allMade();
  Value fn = stop.show(name);
  CHECK(fn.name == name);
  CHECK(fn.type == "() -> Int");
  CHECK(fn.closure->language == "swift");
  CHECK(fn.closure->function->source == stop.line(body));
  CHECK(fn.closure->function->address == fn.closure->entry);
  CHECK(fn.closure->thunks == 0);
  CHECK(fn.closure->json["context"].isNull());
  CHECK(fn.closure->captures.empty());
}

TEST_CASE("the context of one captured var is its box", "[swift][shapes]") {
  auto stop = allMade();
  Value fn = stop.show("oneVar");
  CHECK(fn.closure->function->source == stop.line("one var"));
  CHECK_THAT(fn.closure->function->name, mentions("closure #1 in makeOneVar()"));
  CHECK(fn.closure->context->kind == "box");
  CHECK(fn.closure->context->size == 24);
  CHECK(fn.closure->context->storage == "heap");
  REQUIRE(fn.names() == Names{"count"});
  CHECK(fn["count"].mode == "box");
  CHECK(fn["count"].type == "Int");
  CHECK(fn["count"].value == 7);
  CHECK(fn["count"].box->address == fn.closure->context->address);
  CHECK(fn["count"].address == fn.closure->context->address + 16);
}

TEST_CASE("several vars make a context of boxes, in order of first use", "[swift][shapes]") {
  Value fn = allMade().show("severalVars");
  CHECK(fn.closure->context->kind == "context");
  CHECK(fn.closure->context->size == 40);
  REQUIRE(fn.names() == Names{"high", "low", "ratio"});
  CHECK(fn["high"].value == 2);
  CHECK(fn["low"].value == 1);
  CHECK(fn["ratio"].type == "Double");
  CHECK(fn["ratio"].value == 0.5);
  for (const Value &capture : fn.closure->captures) {
    CHECK(capture.mode == "box");
    CHECK(capture.box->kind == "box");
    CHECK(capture.box->refcounts->strong == 1);
  }
}

TEST_CASE("a var is boxed and a let lies in the context", "[swift][shapes]") {
  Value fn = allMade().show("varAndLet");
  REQUIRE(fn.names() == Names{"total", "step"});
  CHECK(fn["total"].mode == "box");
  CHECK(fn["total"].value == 10);
  CHECK(fn["step"].mode == "value");
  CHECK(fn["step"].value == 15);
  CHECK_FALSE(fn["step"].box);
  CHECK(fn["step"].address == fn.closure->context->address + 24);
}

TEST_CASE("a context of one let is not taken for a box", "[swift][shapes]") {
  Value fn = allMade().show("oneLet");
  CHECK(fn.closure->context->kind == "context");
  CHECK(fn["limit"].mode == "value");
  CHECK(fn["limit"].value == 99);
}

TEST_CASE("one captured object is the context itself", "[swift][shapes]") {
  auto stop = allMade();
  Value fn = stop.show("oneObject");
  CHECK(fn.closure->context->address == stop.printedAddress("clock"));
  CHECK(fn.closure->context->kind == "class");
  REQUIRE(fn.names() == Names{"clock"});
  CHECK(fn["clock"].mode == "strong");
  CHECK(fn["clock"].type == "Clock");
  CHECK(fn["clock"]["name"].value == "kitchen");
}

TEST_CASE("a bound method holds its receiver", "[swift][shapes]") {
  auto stop = allMade();
  Value fn = stop.show("method");
  CHECK(fn.closure->context->address == stop.printedAddress("clock"));
  REQUIRE(fn.closure->captures.size() == 1);
  CHECK(fn.at(0).mode == "strong");
  CHECK(fn.at(0)["ticks"].value == 3);
}

TEST_CASE("a nested function's own argument is not a capture", "[swift][shapes]") {
  auto stop = allMade();
  Value fn = stop.show("nested");
  CHECK(fn.type == "(Int) -> Int");
  CHECK_THAT(fn.closure->function->name, mentions("plus") && !mentions("partial apply"));
  CHECK(fn.closure->function->source == stop.line("plus"));
  CHECK(fn.closure->function->address != fn.closure->entry);
  REQUIRE(fn.names() == Names{"sum"});
  CHECK(fn["sum"].value == 11);
}

TEST_CASE("a trailing closure shows its line", "[swift][shapes]") {
  auto stop = allMade();
  Value fn = stop.show("trailing");
  CHECK(fn.closure->function->source == stop.line("trailing"));
  CHECK(fn["width"].value == 6);
  CHECK(fn["height"].value == 9);
}

// The compiler records no parameters for an autoclosure, so only a capture's type can name it.
TEST_CASE("an escaping autoclosure names a capture only if no other variable has its type",
          "[swift][shapes]") {
  auto stop = allMade();
  Value alike = stop.show("automatic");
  CHECK(alike.closure->function->source == stop.line("automatic"));
  REQUIRE(alike.names() == Names{"#0", "#1"});
  CHECK(alike.at(0).value == 6);
  CHECK(alike.at(1).value == 9);

  Value distinct = stop.show("labelled");
  CHECK(distinct.closure->function->source == stop.line("labelled"));
  CHECK(distinct["label"].value == "four");
  CHECK(distinct["extra"].value == 3);

  CHECK(stop.show("lone")["extra"].value == 4);
}

TEST_CASE("closures are found in fields, properties and Optionals", "[swift][shapes]") {
  auto stop = allMade();
  CHECK(stop.show("button.onPress")["limit"].value == 21);
  CHECK(stop.show("button")["onPress"]["limit"].value == 21);
  CHECK(stop.show("clock.onTick")["limit"].value == 22);
  CHECK(stop.show("clock.onTick").type == "() -> Int");
  CHECK(stop.show("present")["limit"].value == 23);
  CHECK(stop.show("present").type == "(() -> Int)?");
}

TEST_CASE("a nil closure is nil and not an error", "[swift][shapes]") {
  Value fn = allMade().show("missing");
  CHECK(fn.summary == "nil");
  CHECK(fn.json["closure"].isNull());
}

TEST_CASE("the text gives the body, the context and each capture", "[swift][shapes]") {
  auto stop = allMade();
  std::string text = stop.output("closure show varAndLet");
  CHECK_THAT(text, mentions("varAndLet: () -> Int"));
  CHECK_THAT(text, mentions("shapes.swift:" + std::to_string(stop.line("var and let").line)));
  CHECK_THAT(text, mentions(hex(stop.show("varAndLet").closure->context->address)));
  CHECK_THAT(text, mentions("strong 1"));
  CHECK_THAT(text, mentions("var total: Int = 10"));
  CHECK_THAT(text, mentions("let step: Int = 15"));
}

TEST_CASE("a boxed value changes with each call", "[swift][shapes]") {
  auto program = debug("swift/counter.swift");
  for (const char *marker : {"before any call", "after one call", "after two calls"}) {
    auto stop = program.runTo(marker);
    CHECK(stop.show("read")["total"].value == stop.printedNumber("total"));
  }
}

TEST_CASE("two closures share the box of one variable", "[swift][shapes]") {
  auto stop = debug("swift/counter.swift").runTo("after two calls");
  uint64_t total = stop.show("read")["total"].address;
  CHECK(stop.show("add")["total"].address == total);
  CHECK(stop.show("copy")["total"].address == total);
  CHECK(stop.show("otherAdd")["total"].address != total);
}

TEST_CASE("closures shown together say which of them share a box", "[swift][ownership]") {
  auto stop = debug("swift/counter.swift").runTo("after two calls");
  std::vector<Value> shown = stop.showAll("add read otherAdd");
  REQUIRE(shown.size() == 3);
  CHECK(shown[0]["total"].json["shared_with"].strings() == Names{"read"});
  CHECK(shown[1]["total"].json["shared_with"].strings() == Names{"add"});
  CHECK(shown[2]["total"].json["shared_with"].strings().empty());
}

TEST_CASE("a write to memory shows without a new stop", "[swift][shapes]") {
  auto stop = debug("swift/counter.swift").runTo("after two calls");
  stop.move("memory write --size 8 --format decimal " + hex(stop.show("read")["total"].address) +
            " 1234");
  CHECK(stop.show("read")["total"].value == 1234);
}
