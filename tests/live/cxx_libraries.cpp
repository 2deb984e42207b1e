// Closures that Asio, Boost and Abseil keep, and correct programs that `check` must leave alone.
#include "support/debug.h"
#include "support/heap.h"

using namespace live;

namespace {

Debuggee libraries(Toolchain toolchain) {
  return debug(cxxProgram(toolchain, {"cxx/libraries.cpp"},
                          {"-pthread", "-labsl_raw_hash_set", "-labsl_hashtablez_sampler"}));
}

} // namespace

TEST_CASE("Boost's and Abseil's binds, pointers and containers", "[cxx][libraries]") {
  auto stop = libraries(GENERATE(Toolchain::Gcc, Toolchain::Clang)).runTo("all made");
  Value boostBound = stop.show("boostBound");
  CHECK(boostBound.closure->function->source == stop.line("hit"));
  CHECK(boostBound["#0"].mode == "strong");
  CHECK(boostBound["#0"]["hits"].value == 7);
  CHECK(boostBound["#1"].value == 5);
  CHECK(stop.show("frontBound").closure->function->source == stop.line("hit"));
  CHECK(stop.show("frontBound")["#1"].value == 6);
  Value observer = stop.show("watcher")["observer"];
  CHECK(observer.mode == "weak");
  CHECK(observer.object->refcounts->strong == 4);
  CHECK(observer.object->refcounts->weak == 2);

  Json cycles = stop.json("cycles", "");
  Names routes{"action router", "later[1] router", "later[2] router"};
  // The layout of Abseil's tables changes with its releases.
  if (int64_t count = stop.printedNumber("routes"); count > 0) {
    routes.emplace_back("routes[4] router");
    CHECK(stop.show("router.routes").json["count"] == count);
    CHECK(stop.show("router.routes[13].key").value == 13);
    CHECK(groupAt(stop.json("list", ""), stop.line("route"))["count"] == count);
    CHECK_THAT(stop.output("closure show -D 0 router.routes"),
               mentions("absl::flat_hash_map<int, std::function<...>, ") && mentions(", ...> = "));
  }
  for (const std::string &each : routes)
    CHECK(cycleVia(cycles, each)["leaked"] == true);
}

TEST_CASE("Asio's handlers are found while they are pending", "[cxx][libraries]") {
  auto program = libraries(GENERATE(Toolchain::Gcc, Toolchain::Clang));
  auto stop = program.runTo("all made");
  for (const char *line : {"waiting", "ended", "posted"})
    CHECK(groupAt(stop.json("list", ""), stop.line(line))["count"] == 1);
  Value last = stop.show("io.impl_.op_queue_.back_->handler_");
  CHECK(last.closure->function->source == stop.line("posted"));
  CHECK(last["number"].value == 11);
  CHECK(stop.json("check", "")["findings"].elements().empty());

  // Asio keeps the memory of the handler that has ended, with its words.
  stop = program.runTo("running");
  CHECK(groupAt(stop.json("list", ""), stop.line("ended"))["count"] == 0);
  CHECK(groupAt(stop.json("list", ""), stop.line("posted"))["count"] == 1);

  stop = program.runTo("dangling posted");
  CHECK(findingAt(stop.json("check", ""), "returned-frame", stop.line("dangling")).exists());
}

TEST_CASE("check finds nothing in a correct program", "[cxx][libraries]") {
  auto program =
      debug(cxxProgram(GENERATE(Toolchain::Gcc, Toolchain::Clang), {"cxx/innocent.cpp"}));
  CHECK_THAT(program.runTo("all made").output("closure check"), mentions("No dead captures"));
  auto stop = program.runTo("without a backtrace");
  REQUIRE_THAT(stop.output("bt"), !mentions("`main"));
  CHECK_THAT(stop.output("closure check"), mentions("No dead captures"));
  CHECK(stop.show("actions[2].first").value == 1);
}
