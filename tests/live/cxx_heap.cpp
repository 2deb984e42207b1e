// Which C++ closures and blocks are alive, which leak, and why.
#include "support/cxx_program.h"
#include "support/debug.h"
#include "support/heap.h"

using namespace live;

namespace {

Stop leaksAt(Toolchain toolchain, const std::string &marker) {
  return debug(cxxProgram(toolchain, {"cxx/leaks.cpp"})).runTo(marker);
}

Json firstPath(const Stop &stop, const std::string &what) {
  return stop.json("why", what)["paths"].at(0);
}

} // namespace

TEST_CASE("cycles through shared_from_this, directly and in containers", "[cxx][heap]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = leaksAt(toolchain, "leaked");
  Json cycles = stop.json("cycles", "");
  CHECK(cycles["coverage"]["complete"] == true);
  CHECK(cycles["cycles"].elements().size() == 8);
  CHECK(cycleVia(cycles, "onData self")["count"] == 100);
  for (const char *field : {"onData", "handlers[1]", "routes[\"/\"]", "pending[7]", "onClose",
                            "state", "timer.onTick"}) {
    Json cycle = cycleVia(cycles, field + std::string(" self"));
    CHECK(cycle["leaked"] == true);
    CHECK(cycle["edges"].at(0)["type"] == "Session");
    CHECK(Function(cycle["fix"]["function"]).source == stop.line("handler"));
  }
  CHECK(Function(cycleVia(cycles, "retry")["fix"]["function"]).source == stop.line("retry"));
}

TEST_CASE("list and why in C++", "[cxx][heap]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = leaksAt(toolchain, "leaked");
  Json census = stop.json("list", "");
  CHECK(groupAt(census, stop.line("counter"))["count"] == 250);
  CHECK(groupAt(census, stop.line("handler"))["count"] == 106);
  CHECK(groupAt(census, stop.line("show"))["count"] == 8);

  Json observed = firstPath(stop, "events::observers[5].screen");
  CHECK(observed["root"]["name"] == "events::observers");
  CHECK(route(observed) == "[5] screen");
  CHECK(observed["guess"] == false);

  // A raw pointer owns nothing, so a path through one is a guess.
  Json queued = firstPath(stop, "--object " + stop.printed("queued"));
  CHECK(queued["root"]["name"] == "application");
  CHECK(route(queued) == "queue[0] screen");
  CHECK(queued["guess"] == true);

  Json last = firstPath(stop, "--object " + stop.printed("last"));
  CHECK(last["root"]["name"] == "chain");
  CHECK(last["edges"].at(0)["omitted"].integer() > 99'000);
}

TEST_CASE("check and show find references into returned frames and freed memory", "[cxx][heap]") {
  EACH_TOOLCHAIN(toolchain);
  CHECK(leaksAt(toolchain, "leaked").json("check", "")["findings"].elements().empty());
  auto stop = leaksAt(toolchain, "dangling");
  Json findings = stop.json("check", "");
  CHECK(findings["findings"].elements().size() == 2);
  CHECK(findingAt(findings, "freed-memory", stop.line("widget"))["capture"] == "this");
  CHECK(findingAt(findings, "returned-frame", stop.line("local"))["capture"] == "count");
  CHECK_THAT(stop.show("dangling[0]")["this"].unavailable, mentions("freed"));
  CHECK_THAT(stop.show("dangling[1]")["count"].unavailable, mentions("returned"));
}

TEST_CASE("a report says what its three commands say", "[cxx][heap]") {
  auto stop = leaksAt(Toolchain::Gcc, "dangling");
  std::string report = stop.output("closure report");
  for (const char *command : {"closure cycles", "closure check"})
    CHECK_THAT(report, mentions(stop.output(command)));
  CHECK(groupAt(stop.json("report", "")["list"], stop.line("counter"))["count"] == 250);
}

TEST_CASE("weak pointers end every C++ leak", "[cxx][heap]") {
  auto stop = debug(cxxProgram(Toolchain::Gcc, {"cxx/leaks.cpp"}, {"-DFIXED"})).runTo("leaked");
  REQUIRE(stop.printedNumber("alive") == 0);
  CHECK(stop.json("cycles", "")["cycles"].elements().empty());
}

TEST_CASE("another allocator is reported, never taken for a clean heap", "[cxx][heap]") {
  auto stop = debug(cxxProgram(Toolchain::Gcc, {"cxx/random_graph.cpp", "cxx/bump_allocator.cpp"}))
                  .runTo("built");
  Json coverage = stop.json("cycles", "")["coverage"];
  CHECK(coverage["complete"] == false);
  CHECK_THAT(coverage["gaps"].at(0).text(), mentions("allocator"));
  CHECK_THAT(stop.output("closure cycles"), mentions("Incomplete"));
}

TEST_CASE("so is an allocator that serves beside malloc", "[cxx][heap]") {
  auto stop = debug(cxxProgram(Toolchain::Gcc, {"cxx/random_graph.cpp"},
                               {"-Wl,--defsym=scalable_malloc=main"}))
                  .runTo("built");
  CHECK_THAT(stop.json("list", "")["coverage"]["gaps"].at(0).text(),
             mentions("allocator of its own"));
}

TEST_CASE("blocks that hold themselves, and one that outlives its frame", "[blocks][heap]") {
  auto runtime = GENERATE(BlocksRuntime::Debian, BlocksRuntime::Swift);
  auto program = debug(blocksProgram("blocks/leaks.m", {}, runtime));
  auto stop = program.runTo("leaked");
  Json cycles = stop.json("cycles", "");
  CHECK(cycles["cycles"].elements().size() == 2);
  CHECK(cycleVia(cycles, "retry")["count"] == 10);
  CHECK(cycleVia(cycles, "retry")["leaked"] == true);
  CHECK(Function(cycleVia(cycles, "onTick timer")["fix"]["function"]).source == stop.line("tick"));
  CHECK(groupAt(stop.json("list", ""), stop.line("retry"))["count"] == 10);
  CHECK(firstPath(stop, "kept")["root"]["name"] == "kept");
  CHECK(stop.json("check", "")["findings"].elements().empty());

  stop = program.runTo("returned");
  CHECK(findingAt(stop.json("check", ""), "stack-block", stop.line("stale")).exists());
}

TEST_CASE("releasing the blocks ends their leaks", "[blocks][heap]") {
  auto stop = debug(blocksProgram("blocks/leaks.m", {"-DFIXED"})).runTo("leaked");
  CHECK(stop.json("cycles", "")["cycles"].elements().empty());
  CHECK(stop.json("list", "")["groups"].elements().size() == 1);
}
