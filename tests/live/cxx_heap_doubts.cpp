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

TEST_CASE("the heap of a static program is found", "[cxx][heap]") {
  checkAllCyclesAreSeen(doubtsAt(Toolchain::Gcc, "cycles", {"-static"}));
}
