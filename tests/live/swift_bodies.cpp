// `--current`, and the variables of async functions.
#include "support/debug.h"

using namespace live;

namespace {

Stop at(const std::string &marker) { return debug("swift/bodies.swift").runTo(marker); }

} // namespace

TEST_CASE("--current in a closure's body", "[swift][current]") {
  auto stop = at("in closure");
  Value fn = stop.show("--current");
  CHECK(fn.closure->function->source == stop.line("closure"));
  CHECK(fn.names() == Names{"total", "step"});
  CHECK(fn["total"].value == 10);
  CHECK(fn["step"].value == 5);
  CHECK(stop.show("total").value == 10);
  CHECK(stop.type("--current")["parameters"].at(0)["type"] == "Int");
}

TEST_CASE("--current in an older frame", "[swift][current]") {
  auto stop = at("below a closure");
  stop.move("frame select 1");
  Value fn = stop.show("--current");
  CHECK(fn.closure->function->source == stop.line("closure"));
  CHECK(fn["total"].value == 20);
}

TEST_CASE("--current in a nested function", "[swift][current]") {
  auto stop = at("in nested function");
  Value fn = stop.show("--current");
  CHECK(fn.closure->function->source == stop.line("nested"));
  CHECK(fn.names() == Names{"count", "limit"});
  CHECK(fn["count"].value == 3);
  CHECK(fn["limit"].value == 9);
}

TEST_CASE("--current in a defer body", "[swift][current]") {
  auto stop = at("in defer");
  Value fn = stop.show("--current");
  CHECK(fn.closure->function->source == stop.line("defer"));
  CHECK(fn["closed"].value == 5);
  CHECK(fn["name"].value == "file");
}

TEST_CASE("variables of an async function after an await", "[swift][async]") {
  auto stop = at("in async function");
  CHECK(stop.show("local")["step"].value == 6);
  CHECK(stop.show("argument")["label"].value == "job");
  CHECK(stop.show("argument").closure->function->source == stop.line("async"));
}

TEST_CASE("--current in an async body after an await", "[swift][current][async]") {
  auto stop = at("in async closure");
  Value fn = stop.show("--current");
  CHECK(fn.closure->function->source == stop.line("async"));
  CHECK(fn["resumed"].value == 1);
  CHECK(fn["label"].value == "job");
}

TEST_CASE("a non-escaping context in a task's memory", "[swift][async]") {
  Value fn = at("borrowing async closure").show("body");
  CHECK(fn["first"].value == 34);
  CHECK(fn["second"].value == 35);
}
