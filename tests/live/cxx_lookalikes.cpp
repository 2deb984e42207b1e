// Callables that share a name, a size, a line or their code are never taken for each other.
#include "support/debug.h"

using namespace live;

namespace {

Stop allMade(Toolchain toolchain, const std::string &level) {
  std::vector<std::string> sources{"cxx/lookalikes.cpp", "cxx/lookalikes_other.cpp",
                                   "cxx/lookalikes.h"};
  return debug(cxxProgram(toolchain, sources, {level})).runTo("all made");
}

template <class Number>
void checkClosure(const Value &fn, const SourceLine &line, const char *capture, Number value) {
  CAPTURE(fn.json);
  CHECK(fn.closure->function->source == line);
  CHECK(fn[capture].value == value);
}

} // namespace

TEST_CASE("lambdas of one shape in one function", "[cxx][lookalikes]") {
  EACH_TOOLCHAIN(toolchain);
  EACH_LEVEL(level);
  auto stop = allMade(toolchain, level);
  checkClosure(stop.show("shapeA"), stop.line("shapeA"), "whole", 1);
  checkClosure(stop.show("shapeB"), stop.line("shapeB"), "real", 2.5);
  checkClosure(stop.show("codeA"), stop.line("codeA"), "whole", 1);
  checkClosure(stop.show("codeB"), stop.line("codeB"), "other", 2);
}

TEST_CASE("lambdas on one line or from one macro", "[cxx][lookalikes]") {
  EACH_TOOLCHAIN(toolchain);
  EACH_LEVEL(level);
  auto stop = allMade(toolchain, level);
  checkClosure(stop.show("lineA"), stop.line("one line"), "whole", 1);
  checkClosure(stop.show("lineB"), stop.line("one line"), "real", 2.5);
  checkClosure(stop.show("macroA"), stop.line("one macro"), "whole", 1);
  checkClosure(stop.show("macroB"), stop.line("one macro"), "real", 2.5);
}

TEST_CASE("templates over lambdas that have the same name", "[cxx][lookalikes]") {
  EACH_TOOLCHAIN(toolchain);
  EACH_LEVEL(level);
  auto stop = allMade(toolchain, level);
  CHECK(stop.show("loggedB").closure->function->source == stop.line("Logged"));
  checkClosure(stop.show("loggedA")["inner"], stop.line("loggedA"), "whole", 1);
  checkClosure(stop.show("loggedB")["inner"], stop.line("loggedB"), "real", 2.5);
  checkClosure(stop.show("boundA"), stop.line("boundA"), "whole", 1);
  checkClosure(stop.show("boundB"), stop.line("boundB"), "real", 2.5);
  CHECK(stop.show("relayB").closure->function->source == stop.line("relay"));
  checkClosure(stop.show("relayA")["inner"], stop.line("relayA"), "whole", 1);
  checkClosure(stop.show("relayB")["inner"], stop.line("relayB"), "real", 2.5);
}

TEST_CASE("types of one name in two units", "[cxx][lookalikes]") {
  EACH_TOOLCHAIN(toolchain);
  EACH_LEVEL(level);
  auto stop = allMade(toolchain, level);
  checkClosure(stop.show("localA"), stop.line("first Local"), "whole", 1);
  checkClosure(stop.show("localB"), stop.line("second Local"), "real", 2.5);
  checkClosure(stop.show("inlineA"), stop.line("in a header"), "step", 1);
  checkClosure(stop.show("inlineB"), stop.line("in a header"), "step", 2);
}
