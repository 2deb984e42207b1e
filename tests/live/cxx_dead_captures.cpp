// Captures that are dead though their memory can still be read, and their correct twins.
#include "support/debug.h"
#include "support/heap.h"

using namespace live;

namespace {

Debuggee capturesProgram(Toolchain toolchain, const Arguments &flags) {
  return debug(cxxProgram(toolchain, {"cxx/dead_captures.cpp"}, flags));
}

/// How many closures have such a finding.
int64_t countOf(const Json &findings, const std::string &kind, const std::string &capture) {
  int64_t count = 0;
  for (const Json &finding : findings["findings"].elements())
    if (finding["kind"] == kind && finding["capture"] == capture)
      count += finding["count"].integer();
  return count;
}

void checkUnmarked(const Stop &stop, const Names &closures) {
  for (const std::string &name : closures) {
    CAPTURE(name);
    CHECK(stop.show(name).at(0).unavailable.empty());
  }
}

} // namespace

TEST_CASE("check and show agree on dead objects, receivers and threads", "[cxx][heap][dead]") {
  EACH_TOOLCHAIN(toolchain);
  EACH_LEVEL(level);
  auto program = capturesProgram(toolchain, {level});
  auto stop = program.runTo("all made");
  Json findings = stop.json("check", "");
  CAPTURE(stop.output("closure check"));
  CHECK(findings["findings"].elements().size() == 6);

  CHECK(findingAt(findings, "freed-memory", stop.line("ticker"))["capture"] == "this");
  CHECK(findingAt(findings, "freed-memory", stop.line("counter"))["capture"] == "count");
  CHECK(stop.show("expired")["this"].address == stop.printedAddress("shared"));
  CHECK(countOf(findings, "freed-memory", "#0") == 3);
  CHECK(stop.show("boundFreed")["#0"].address == stop.printedAddress("unique"));
  for (const char *name : {"expired", "expiredMember", "boundFreed", "frontFreed", "memberFreed"})
    CHECK_THAT(stop.show(name).at(0).unavailable, mentions("freed"));

  CHECK(countOf(findings, "returned-frame", "#0") == 2);
  for (const char *name : {"boundLocal", "boundReference"})
    CHECK_THAT(stop.show(name)["#0"].unavailable, mentions("returned"));

  for (const char *name : {"joined", "unjoined"}) {
    CHECK(findingAt(findings, "returned-frame", stop.line(name))["capture"] == "n");
    CHECK_THAT(stop.show(name)["n"].unavailable, mentions("thread that has ended"));
  }
  checkUnmarked(stop, {"keyed", "boundKey", "waiting", "inFiber", "inLocalFiber", "inResult"});

  stop = program.runTo("deeper");
  CHECK(findingAt(stop.json("check", ""), "returned-frame", stop.line("deep")).exists());
  CHECK_THAT(stop.show("deep")["local"].unavailable, mentions("returned"));
}

TEST_CASE("their correct twins have no finding", "[cxx][heap][dead]") {
  EACH_TOOLCHAIN(toolchain);
  EACH_LEVEL(level);
  auto program = capturesProgram(toolchain, {level, "-DFIXED"});
  checkUnmarked(program.runTo("on another fiber"), {"inFiber"});
  checkUnmarked(program.runTo("on a fiber in the heap"), {"belowFiber"});
  checkUnmarked(program.runTo("in a destructor"), {"closing"});
  for (const char *marker : {"on another fiber", "in a destructor", "all made", "deeper"}) {
    auto stop = program.runTo(marker);
    CAPTURE(marker, stop.output("closure check"));
    CHECK(stop.json("check", "")["findings"].elements().empty());
  }
  checkUnmarked(program.runTo("deeper"), {"expired", "expiredMember", "boundFreed", "frontFreed",
                                          "memberFreed", "joined", "unjoined", "deep"});
}
