// --return, --call and --current in C++.
#include "support/debug.h"

using namespace live;

namespace {

Stop at(Toolchain toolchain, const std::string &level, const std::string &marker) {
  return debug(cxxProgram(toolchain, {"cxx/registers.cpp"}, {level})).runTo(marker);
}

void checkMade(const Value &fn, const Stop &stop) {
  CHECK(fn.closure->function->source == stop.line("made"));
  CHECK(fn["tag"].value == 30);
}

} // namespace

TEST_CASE("--return shows a std::function, which is returned in memory", "[cxx][registers]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = at(toolchain, "-O0", "returning a wrapper");
  stop.move("thread step-out");
  checkMade(stop.show("--return"), stop);
  CHECK(stop.type("--return")["result"] == "int");
}

TEST_CASE("--return shows a lambda that is returned in registers", "[cxx][registers]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = at(toolchain, "-O0", "returning a lambda");
  stop.move("thread step-out");
  Value fn = stop.show("--return");
  CHECK(fn.closure->function->source == stop.line("bare"));
  CHECK(fn["low"].value == 31);
  CHECK(fn["high"].value == 32);
}

TEST_CASE("--call works on a wrapper's indirect call and at its target", "[cxx][registers]") {
  EACH_TOOLCHAIN(toolchain);
  EACH_LEVEL(level);
  auto stop = at(toolchain, level, "before the call");
  checkMade(stop.show("callback"), stop);
  stop.stepToIndirectCall(true);
  checkMade(stop.show("--call"), stop);
  stop.move("thread step-inst");
  checkMade(stop.show("--call"), stop);
}

TEST_CASE("--current shows the lambda that is running", "[cxx][registers]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = at(toolchain, "-O0", "in the body");
  checkMade(stop.show("--current"), stop);
  CHECK_THAT(at(toolchain, "-O0", "outside any lambda").error("closure show --current"),
             mentions("main"));
}

TEST_CASE("--current shows a lambda that was inlined into its invoker", "[cxx][registers]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = at(toolchain, "-O2", "in the body");
  Value fn = stop.show("--current");
  CAPTURE(fn.json);
  CHECK(fn.closure->function->source == stop.line("made"));
  for (const Value &capture : fn.closure->captures)
    CHECK((capture.value == 30 || !capture.unavailable.empty()));
}
