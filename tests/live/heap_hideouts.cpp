// Closures and leaks in the places that a search by type passes over most easily.
#include "support/cxx_program.h"
#include "support/debug.h"
#include "support/heap.h"

using namespace live;

namespace {

Stop hideoutsAt(Toolchain toolchain, const std::string &marker, const Arguments &flags = {}) {
  return debug(cxxProgram(toolchain, {"cxx/hideouts.cpp"}, flags)).runTo(marker);
}

Stop tasksAt(const std::string &marker, const Arguments &flags) {
  return debug(swiftProgram("swift/tasks.swift", flags)).runTo(marker);
}

std::string gapsOf(const Json &answer) {
  std::string gaps;
  for (const Json &gap : answer["coverage"]["gaps"].elements())
    gaps += gap.text() + "\n";
  return gaps;
}

std::string placeOf(const SourceLine &line) { return ":" + std::to_string(line.line) + " "; }

} // namespace

TEST_CASE("an intrusive queue, a finished task and a coroutine are no faults", "[cxx][heap]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = hideoutsAt(toolchain, "correct");
  Json report = stop.json("report", "");
  CHECK(gapsOf(report["cycles"]).empty());
  CHECK(report["cycles"]["cycles"].elements().empty());
  CHECK(report["check"]["findings"].elements().empty());
  CHECK(groupAt(report["list"], stop.line("queued"))["count"] == stop.printedNumber("rounds"));
  Json path = stop.json("why", "--object " + stop.printed("operation"))["paths"].at(0);
  CHECK(path["root"]["name"] == "queue");
  CHECK(path["guess"] == true);

  stop = hideoutsAt(toolchain, "leaked");
  Json findings = stop.json("check", "");
  CHECK(findings["findings"].elements().size() == 1);
  CHECK(findingAt(findings, "returned-frame", stop.line("pending")).exists());
}

TEST_CASE("nested wrappers in untyped memory count once, in either order", "[cxx][heap]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = hideoutsAt(toolchain, "correct");
  for (const Json &census : {stop.json("list", ""), stop.json("report", "")["list"]}) {
    CHECK(groupAt(census, stop.line("outer"))["count"] == 3 * stop.printedNumber("rounds"));
    for (const char *line : {"plain", "holding", "element", "vector"})
      CHECK(groupAt(census, stop.line(line))["count"] == stop.printedNumber("rounds"));
  }
}

TEST_CASE("std::any shows what it holds", "[cxx]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = hideoutsAt(toolchain, "correct");
  CHECK_THAT(stop.show("number").summary, mentions("42"));
  CHECK_THAT(stop.show("word").summary, mentions("a word"));
  CHECK(stop.show("nothing").summary == "empty");
}

TEST_CASE("cycles through deleters and std::any are named", "[cxx][heap]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = hideoutsAt(toolchain, "leaked");
  Json cycles = stop.json("cycles", "");
  CHECK(gapsOf(cycles).empty());
  CHECK(cycles["cycles"].elements().size() == 5);
  for (std::string via : {"pooled deleter", "guard deleter", "handle.deleter", "small", "large"}) {
    CHECK(cycleVia(cycles, via + " owner")["count"] == stop.printedNumber("rounds"));
    CHECK(cycleVia(cycles, via + " owner")["leaked"] == true);
  }
  CHECK(Function(cycleVia(cycles, "pooled deleter owner")["fix"]["function"]).source ==
        stop.line("pooled"));
}

TEST_CASE("one leak through raw storage is a gap that names its capture", "[cxx][heap]") {
  auto toolchain = GENERATE(Toolchain::Gcc, Toolchain::ClangWithLibcxx);
  auto stop =
      hideoutsAt(toolchain, "hidden", {GENERATE("-DHIDDEN_IN=InUnion", "-DHIDDEN_IN=InBytes")});
  CHECK_THAT(gapsOf(stop.json("cycles", "")),
             mentions(placeOf(stop.line("buried")) + "captures `holder`"));
}

TEST_CASE("so is a coroutine that holds the object that has its handle", "[cxx][heap]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = hideoutsAt(toolchain, "hidden");
  CHECK(groupAt(stop.json("list", ""), stop.line("coroutine"))["count"] == 2);
  CHECK_THAT(gapsOf(stop.json("cycles", "")),
             mentions(placeOf(stop.line("coroutine")) + "captures `self`"));
}

TEST_CASE("guarded pointers, leases and pooled frames are no faults", "[cxx][heap]") {
  EACH_TOOLCHAIN(toolchain);
  EACH_LEVEL(level);
  auto stop = debug(cxxProgram(toolchain, {"cxx/guarded.cpp"}, {level})).runTo("correct");
  CAPTURE(stop.output("closure report"));
  Json report = stop.json("report", "");
  CHECK(report["check"]["findings"].elements().empty());
  CHECK(report["cycles"]["cycles"].elements().empty());
  CHECK(gapsOf(report["cycles"]).empty());
  CHECK_FALSE(groupAt(report["list"], stop.line("rows")).exists());
}

TEST_CASE("a deleter that destroys its object owns it, and may outlive it", "[cxx][heap]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = debug(cxxProgram(toolchain, {"cxx/guarded.cpp"})).runTo("leaked");
  CHECK(stop.show("*aligned").address == stop.printedAddress("aligned"));
  Json cycles = stop.json("cycles", "");
  CHECK(cycles["cycles"].elements().size() == 1);
  CHECK(cycleVia(cycles, "connection.onData session")["count"] == 1);
  // libc++ destroys a deleter with the object.
  CHECK(
      llvm::StringRef(gapsOf(cycles)).contains(placeOf(stop.line("cache")) + "captures `cache`") ==
      (stop.printedNumber("caches") > 0));
}

TEST_CASE("a task that its own object holds is a cycle, and one that waits is none",
          "[swift][heap]") {
  Arguments flags{GENERATE("-Onone", "-O"), "-g"};
  Json waiting = tasksAt("waiting", flags).json("cycles", "");
  CHECK(waiting["cycles"].elements().empty());
  CHECK(gapsOf(waiting).empty());

  auto stop = tasksAt("abandoned", flags);
  Json cycles = stop.json("cycles", "");
  Json cycle = cycleVia(cycles, "task._task operation self");
  CHECK(cycle["count"] == stop.printedNumber("leaked"));
  CHECK(cycle["leaked"] == false);
  CHECK(cycle["ends_with_task"] == true);
  CHECK(cycle["fix"]["advice"] == "[weak self]");
  CHECK_THAT(gapsOf(cycles), mentions(placeOf(stop.line("listen")) + "captures `self`"));
}

TEST_CASE("[weak self] frees the task's object, and a retained block is a gap", "[swift][heap]") {
  Arguments flags{"-Onone", "-g", "-DFIXED"};
  auto stop = tasksAt("abandoned", flags);
  REQUIRE(stop.printedNumber("leaked") == 0);
  Json cycles = stop.json("cycles", "");
  CHECK(cycles["cycles"].elements().empty());
  CHECK(gapsOf(cycles).empty());

  stop = tasksAt("never left", flags);
  CHECK_THAT(gapsOf(stop.json("cycles", "")),
             mentions(placeOf(stop.line("notify")) + "captures `self`"));
}

TEST_CASE("stale words in tasks' frames add no closure", "[swift][heap]") {
  auto stop = debug(swiftProgram("swift/reused.swift", {"-O", "-g"})).runTo("suspended");
  Json census = stop.json("list", "");
  for (const char *line : {"strong", "weak"})
    CHECK(groupAt(census, stop.line(line))["count"] == stop.printedNumber("each"));
}

TEST_CASE("why follows the run loop to a timer's closure", "[swift][heap][foundation]") {
  auto stop = debug("swift/timers.swift").runTo("scheduled");
  Json path = stop.json("why", "--object " + stop.printed("poller"))["paths"].at(0);
  CHECK(path["root"]["kind"] == "global");
  CHECK(Function(path["edges"].elements().back()["function"]).source == stop.line("tick"));
  CHECK(gapsOf(stop.json("cycles", "")).empty());
}

TEST_CASE("a closure that already says [weak self] is not told to", "[swift][heap][foundation]") {
  auto stop = debug("swift/timers.swift").runTo("scheduled");
  REQUIRE(stop.printedNumber("leaked") == 1);
  Json fix = cycleVia(stop.json("cycles", ""), "onChange self")["fix"];
  CHECK(Function(fix["function"]).source == stop.line("observe"));
  CHECK_THAT(fix["advice"].text(), mentions("local function"));

  stop = debug(swiftProgram("swift/timers.swift", {"-Onone", "-g", "-DFIXED"})).runTo("scheduled");
  CHECK(stop.printedNumber("leaked") == 0);
}

TEST_CASE("why says when it has left paths out", "[swift][heap]") {
  auto stop = tasksAt("waiting", {"-Onone", "-g"});
  Json cut = stop.json("why", "-c 1 models[0]");
  CHECK(cut["paths"].elements().size() == 1);
  CHECK(cut["truncated"] == true);
  Json whole = stop.json("why", "-c 100 models[0]");
  CHECK(whole["paths"].elements().size() > 1);
  CHECK_FALSE(whole["truncated"].exists());
}
