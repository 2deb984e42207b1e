// Cycles that only seem to be, cycles that are hard to see, and heaps in odd places.
#include "support/debug.h"
#include "support/heap.h"

using namespace live;

namespace {

Stop doubtsAt(Toolchain toolchain, const std::string &marker, const Arguments &flags = {}) {
  return debug(cxxProgram(toolchain, {"cxx/doubts.cpp"}, flags)).runTo(marker);
}

void checkAllCyclesAreSeen(const Stop &stop) {
  Json cycles = stop.json("cycles", "");
  CHECK(cycles["coverage"]["complete"] == true);
  CHECK(cycles["cycles"].elements().size() == 3);
  for (const char *via : {"row[2] table", "many[5] table", "current table"})
    CHECK(cycleVia(cycles, via)["count"] == 10);
  CHECK(groupAt(stop.json("list", ""), stop.line("table"))["count"] == 30);
}

} // namespace

TEST_CASE("what is not known to own makes no cycle, and what may hide one is a gap",
          "[cxx][heap]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = doubtsAt(toolchain, "no cycles");
  Json none = stop.json("cycles", "");
  CHECK(none["cycles"].elements().empty());
  CHECK(none["coverage"]["complete"] == true);
  CHECK(groupAt(stop.json("list", ""), stop.line("listed"))["count"] == 1000);
  CHECK(groupAt(stop.json("report", "")["list"], stop.line("listed"))["count"] == 1000);

  checkAllCyclesAreSeen(doubtsAt(toolchain, "cycles"));
  checkAllCyclesAreSeen(doubtsAt(toolchain, "on a fiber"));

  Json coverage = doubtsAt(toolchain, "hidden").json("cycles", "")["coverage"];
  CHECK(coverage["complete"] == false);
  CHECK_THAT(coverage["gaps"].at(0).text(), mentions("no root leads to"));
}

TEST_CASE("containers that share a pool each keep their own closures", "[cxx][heap]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = debug(cxxProgram(toolchain, {"cxx/pools.cpp"})).runTo("leaked");
  Json cycles = stop.json("cycles", "");
  CHECK(cycles["coverage"]["complete"] == true);
  CHECK(cycles["cycles"].elements().size() == 8);
  for (std::string via : {"vector[1]", "deque[1]", "list[1]", "forward[1]", "map[7]", "hashed[7]",
                          "plainList[1]", "plainVector[1]"})
    CHECK(cycleVia(cycles, via + " hub")["count"] == stop.printedNumber("each way"));
  Json census = stop.json("list", "");
  for (const char *line : {"hub", "idle"})
    CHECK(groupAt(census, stop.line(line))["count"] == stop.printedNumber("closures"));
  for (const char *line : {"queued", "stacked", "job"})
    CHECK(groupAt(census, stop.line(line))["count"] == stop.printedNumber("workers"));
  CHECK(groupAt(census, stop.line("counter"))["count"] == 2 * stop.printedNumber("workers"));

  Json path = stop.json("why", "observers[0]")["paths"].at(0);
  CHECK(path["root"]["name"] == "observers");
  CHECK(path["guess"] == false);
  CHECK(route(path) == "[0]");

  CHECK(stop.show("shown")["sorted"].summary == "[4, 9]");
  CHECK(stop.show("shown")["hashed"].summary == "[1: 2]");
  CHECK(stop.show("shown")["queue"].summary == "[5, 6, 7]");
  CHECK(stop.show("shown")["list"].summary == "[8]");
}

TEST_CASE("the heap of a static program is found", "[cxx][heap]") {
  checkAllCyclesAreSeen(doubtsAt(Toolchain::Gcc, "cycles", {"-static"}));
}
