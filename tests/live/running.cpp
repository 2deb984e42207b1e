// `closure break`, `closure step` and `closure watch`.
#include "support/cxx_program.h"
#include "support/debug.h"

#include <llvm/ADT/StringExtras.h>

using namespace live;

namespace {

/// A process that no marker's breakpoint will stop again.
class Run {
public:
  Run(const Program &program, const std::string &marker)
      : session(sessionFor(program)), lldb(session->lldb), stop(session) {
    lldb.run("watchpoint delete --force");
    lldb.run("breakpoint delete --force");
    session->runToSymbol("main");
    lldb.run("breakpoint delete --force");
    runTo(marker);
  }

  /// Runs a command that makes a breakpoint or a watchpoint, and returns its number.
  std::string make(const std::string &command) const {
    std::string reply = lldb.output(command);
    return llvm::StringRef(reply).drop_until(llvm::isDigit).take_while(llvm::isDigit).str();
  }

  std::string breakAt(const std::string &marker) const {
    SourceLine place = stop.line(marker);
    return make("breakpoint set --file " + place.file + " --line " + std::to_string(place.line));
  }

  std::string resume() const { return lldb.output("process continue"); }

  void runTo(const std::string &marker) const {
    std::string number = breakAt(marker);
    INFO(resume());
    REQUIRE(isAt(marker));
    lldb.output("breakpoint delete " + number);
  }

  SourceLine position() const {
    std::string frame = lldb.output("frame info");
    auto [file, rest] = llvm::StringRef(frame).rsplit(" at ").second.split(':');
    SourceLine place{file.str()};
    rest.consumeInteger(10, place.line);
    return place;
  }

  bool isAt(const std::string &marker) const {
    UNSCOPED_INFO("the program is at " << position());
    SourceLine wanted = stop.line(marker);
    return position() == SourceLine{std::filesystem::path(wanted.file).filename(), wanted.line};
  }

  /// Continues to a marker, and counts the stops on the way, which must all be at `expected`.
  int stopsBefore(const std::string &marker, const std::string &expected) const {
    std::string number = breakAt(marker);
    int count = 0;
    for (resume(); !isAt(marker); resume(), ++count)
      REQUIRE(isAt(expected));
    lldb.output("breakpoint delete " + number);
    return count;
  }

  /// The plugin's own breakpoints are listed only under their name.
  bool hasHiddenBreakpoints() const {
    return lldb.output("breakpoint name list").find("address = ") != std::string::npos;
  }

  std::shared_ptr<Session> session;
  Lldb &lldb;
  Stop stop;

private:
  static std::shared_ptr<Session> sessionFor(const Program &program) {
    static std::vector<Arguments> steps;
    static std::shared_ptr<Session> last;
    if (steps != program.steps || !last->lldb.isAlive())
      last = std::make_shared<Session>(program, Environment{});
    steps = program.steps;
    return last;
  }
};

Program counters(const std::string &language, bool isOptimised) {
  if (language == "Swift")
    return swiftProgram("running/counters.swift", {isOptimised ? "-O" : "-Onone", "-g"});
  Arguments flags{isOptimised ? "-O2" : "-O0"};
  Program program =
      language == "blocks"
          ? blocksProgram("running/counters.c", flags)
          : cxxProgram(language == "libstdc++" ? Toolchain::Gcc : Toolchain::ClangWithLibcxx,
                       {"running/counters.cpp"}, flags);
  program.sources.emplace_back("running/story.h");
  return program;
}

Program cxxScenes() { return cxxProgram(Toolchain::Gcc, {"running/scenes.cpp"}, {"-pthread"}); }
Program swiftScenes() { return swiftProgram("running/scenes.swift"); }

std::string change(const std::string &from, const std::string &to) {
  return "old: " + from + "\n  new: " + to + "\n";
}

} // namespace

TEST_CASE("break, step and watch work in each language", "[running]") {
  const std::string language = GENERATE("Swift", "libstdc++", "libc++", "blocks");
  const bool isOptimised = GENERATE(false, true);
  CAPTURE(language, isOptimised);
  Run run(counters(language, isOptimised), "made");

  SECTION("a breakpoint stops for every closure with that body") {
    std::string number = run.make("closure break first");
    CHECK(run.stopsBefore("called", "first line") == 6);
    CHECK_THAT(run.lldb.output("breakpoint list " + number), mentions("hit count = 6"));
  }

  SECTION("--instance stops for one closure, until it is freed") {
    std::string number = run.make("closure break --instance second");
    run.lldb.output("breakpoint command add -o 'settings show prompt' " + number);
    for (int round = 1; round <= 3; ++round) {
      CHECK_THAT(run.resume(), mentions("prompt (string)"));
      CHECK(run.isAt("first line"));
      // The other closure has just had its turn.
      CHECK(run.stop.printedNumber("total") == round);
    }
    run.breakAt("replaced");
    CHECK_THAT(run.resume(),
               mentions("Breakpoint " + number + " is now disabled: its closure was freed"));
    CHECK(run.isAt("replaced"));
    CHECK_FALSE(run.hasHiddenBreakpoints());
  }

  SECTION("a watchpoint shows each change, until the storage is freed") {
    std::string number = run.make("closure watch second.total");
    for (int total = 0; total < 30; total += 10)
      CHECK_THAT(run.resume(), mentions(change(std::to_string(total), std::to_string(total + 10))));
    run.breakAt("replaced");
    CHECK_THAT(run.resume(), mentions("the storage of second.total was freed"));
    CHECK(run.isAt("replaced"));
    CHECK_THAT(run.lldb.output("watchpoint list " + number), mentions("disabled"));
  }

  SECTION("a step ends in the body, or where next does") {
    for (const char *call : {"call", "call after sum", "call wrapped"}) {
      CAPTURE(call);
      run.runTo(call);
      run.lldb.output("closure step");
      CHECK(run.isAt("first line"));
      CHECK_FALSE(run.hasHiddenBreakpoints());
    }
    run.runTo("no call");
    CHECK_THAT(run.lldb.output("closure step"), mentions("called no closure"));
    CHECK(run.position().line == run.stop.line("no call").line + 1);
    run.runTo("leaving");
    CHECK_THAT(run.lldb.output("closure step"), mentions("exited"));
    CHECK_FALSE(run.hasHiddenBreakpoints());
  }
}

TEST_CASE("an --instance breakpoint is an ordinary one", "[running]") {
  Run run(counters("Swift", false), "made");
  std::string number = run.make("closure break --instance second");
  REQUIRE(run.hasHiddenBreakpoints());
  CHECK_THAT(run.lldb.output("breakpoint list"), !mentions("closure_helper"));

  SECTION("only its own hits count") {
    run.lldb.output("breakpoint modify --ignore-count 2 " + number);
    CHECK_THAT(run.resume(), mentions(" " + number + ".1\n"));
    CHECK(run.stop.show("second.total").value == 20);
  }
  SECTION("it can be disabled") {
    run.lldb.output("breakpoint disable " + number);
    CHECK(run.stopsBefore("called", "first line") == 0);
  }
  SECTION("its helpers go when it is deleted") {
    run.lldb.output("breakpoint delete " + number);
    CHECK(run.stopsBefore("called", "first line") == 0);
    CHECK_FALSE(run.hasHiddenBreakpoints());
  }
  SECTION("it does not outlive the process") {
    run.breakAt("called");
    run.lldb.output("process kill");
    CHECK_THAT(run.lldb.output("process launch --no-stdio"), mentions("an earlier run"));
    CHECK(run.isAt("called"));
  }
}

TEST_CASE("a plain breakpoint outlives the process", "[running]") {
  Run run(counters("libstdc++", true), "made");
  run.make("closure break first");
  run.lldb.output("process kill");
  run.lldb.output("process launch --no-stdio");
  CHECK(run.isAt("first line"));
}

TEST_CASE("a step yields to the user's breakpoints, and leaves nothing", "[running]") {
  Run run(counters("Swift", false), "call after sum");
  run.breakAt("in sum");
  run.lldb.output("closure step");
  CHECK(run.isAt("in sum"));
  CHECK_FALSE(run.hasHiddenBreakpoints());
}

TEST_CASE("a step that throws before the call leaves nothing", "[running]") {
  Run run(GENERATE(cxxScenes(), swiftScenes()), "throws first");
  run.breakAt("end");
  run.lldb.output("closure step");
  CHECK_FALSE(run.hasHiddenBreakpoints());
  CHECK(run.position().line > run.stop.line("throws first").line);
}

TEST_CASE("Swift methods are not closures, and async closures are", "[running]") {
  Run run(swiftProgram("running/scenes.swift", {GENERATE("-Onone", "-O"), "-g"}), "method");
  CHECK_THAT(run.lldb.output("closure step"), mentions("called no closure"));
  REQUIRE(run.isAt("named function"));
  run.lldb.output("closure step");
  CHECK(run.isAt("in double"));
  run.runTo("loaders");

  SECTION("step") {
    run.runTo("await");
    run.lldb.output("closure step");
    CHECK(run.isAt("loader"));
    CHECK_FALSE(run.hasHiddenBreakpoints());
  }
  SECTION("break") {
    run.make("closure break loaders[1]");
    CHECK(run.stopsBefore("end", "loader") == 3);
  }
  SECTION("break --instance") {
    run.make("closure break --instance loaders[0]");
    CHECK(run.stopsBefore("end", "loader") == 2);
  }
}

TEST_CASE("a step from a breakpoint on a call in an async function stays out of the callee",
          "[running]") {
  Run run(swiftScenes(), "end");
  auto stepFrom = [&](const std::string &marker) {
    run.breakAt(marker);
    run.resume();
    REQUIRE(run.isAt(marker));
    REQUIRE_THAT(run.lldb.output("disassemble --pc --count 1"), mentions("call"));
    return run.lldb.output("closure step");
  };
  SECTION("to the next line") {
    CHECK_THAT(stepFrom("relay without closure"), mentions("called no closure"));
    CHECK(run.isAt("relay plain"));
  }
  SECTION("into closures") {
    stepFrom("relay plain");
    CHECK(run.isAt("in double"));
    stepFrom("relay async");
    CHECK(run.isAt("loader"));
  }
  CHECK_FALSE(run.hasHiddenBreakpoints());
}

TEST_CASE("a watchpoint speaks Swift, and knows its limits", "[running]") {
  Run run(swiftScenes(), "values");

  SECTION("values") {
    run.make("closure watch change.run.account.balance");
    run.make("closure watch change.run.large.0");
    CHECK_THAT(run.resume(), mentions(change("5", "7")));
    CHECK_THAT(run.resume(), mentions(change("1", "2")));
  }
  SECTION("an enum") {
    run.make("closure watch change.run.isOn");
    CHECK_THAT(run.resume(), mentions(change(".off", ".on")));
  }
  SECTION("limits") {
    CHECK_THAT(run.lldb.error("closure watch change.run.large"), mentions("too large"));
    for (const std::string name : {"a", "b", "c", "d"})
      run.make("closure watch change.run." + name);
    CHECK_THAT(run.lldb.error("closure watch change.run.a"), mentions("already"));
    CHECK_THAT(run.lldb.error("closure watch change.run.e"), mentions("no debug register is free"));
    CHECK_THAT(run.lldb.error("closure break change.run.a"), mentions("not a closure"));
  }
}

TEST_CASE("a step finds a lambda that is called without a wrapper", "[running]") {
  const std::string level = GENERATE("-O0", "-O2");
  Run run(cxxProgram(Toolchain::ClangWithLibcxx, {"running/scenes.cpp"}, {level, "-pthread"}),
          "direct");
  run.lldb.output("closure step");
  CHECK(run.isAt("in add"));
}

TEST_CASE("a step goes through std::invoke", "[running]") {
  Run run(cxxScenes(), "invoke");
  run.lldb.output("closure step");
  CHECK(run.isAt("in add"));
}

TEST_CASE("a watchpoint on a referenced local ends with its frame", "[running]") {
  Run run(cxxScenes(), "local");
  for (auto [marker, how] : {std::pair("returned", "has returned"), {"caught", "an exception"}}) {
    run.make("closure watch bump.count");
    CHECK_THAT(run.resume(), mentions(change("0", "7")));
    run.breakAt(marker);
    CHECK_THAT(run.resume(), mentions(how));
    REQUIRE(run.isAt(marker));
    if (marker == std::string("returned"))
      run.runTo("local");
  }
}

TEST_CASE("another closure in the same stack slot is not taken for the first", "[running]") {
  Run run(cxxScenes(), "same slot");
  run.make("closure break --instance show");
  run.breakAt("workers");
  CHECK_THAT(run.resume(), mentions("another closure has taken its place"));
  CHECK(run.isAt("workers"));
}

TEST_CASE("threads that call closures at once are told apart", "[running]") {
  Run run(cxxScenes(), "workers");

  SECTION("--instance") {
    std::string number = run.make("closure break --instance workers[1]");
    run.lldb.output("breakpoint modify --auto-continue true " + number);
    run.lldb.output("breakpoint command add -o 'frame variable index' " + number);
    run.breakAt("end");
    std::string output = run.resume();
    CAPTURE(output);
    CHECK(llvm::StringRef(output).count("index = 1") == 20);
    CHECK(llvm::StringRef(output).count("index = 0") == 0);
  }
  SECTION("step") {
    run.runTo("worker");
    auto thread = [&] { return run.make("thread info"); };
    std::string before = thread();
    run.lldb.output("closure step");
    CHECK(run.isAt("in worker"));
    CHECK(thread() == before);
  }
}

TEST_CASE("a thread at a hidden trap is not selected over the one that stops", "[running]") {
  Run run(cxxProgram(Toolchain::Gcc, {"running/crowd.cpp"}, {"-pthread"}), "made");
  const bool isWatched = GENERATE(false, true);
  if (isWatched) {
    run.make("closure watch counter.total");
  } else {
    run.make("closure break --instance idle");
    run.breakAt("round");
  }
  for (int round = 0; round < 10; ++round) {
    run.resume();
    CHECK_THAT(run.lldb.output("thread backtrace"), mentions("youngest"));
    // LLDB would keep the thread that was right last time.
    run.lldb.output("thread select 1");
  }
}

TEST_CASE("a watchpoint on a __block variable says when that moves", "[running]") {
  Run run(blocksProgram("running/cell.c"), "on the stack");
  run.make("closure watch add.total");
  CHECK_THAT(run.resume(), mentions(change("1", "3")));
  run.breakAt("copied");
  CHECK_THAT(run.resume(), mentions("moving to the heap"));
  run.make("closure watch add.total");
  CHECK_THAT(run.resume(), mentions(change("3", "5")));
}
