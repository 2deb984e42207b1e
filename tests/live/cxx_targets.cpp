// What a std::function can hold besides a lambda.
#include "support/debug.h"

using namespace live;

namespace {

Stop allMade(Toolchain toolchain) {
  return debug(cxxProgram(toolchain, {"cxx/targets.cpp"})).runTo("all made");
}

} // namespace

TEST_CASE("a function pointer shows its target", "[cxx][targets]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = allMade(toolchain);
  for (const char *name : {"pointer", "rawPointer"}) {
    Value fn = stop.show(name);
    CHECK_THAT(fn.closure->function->name, mentions("increment"));
    CHECK(fn.closure->function->source == stop.line("increment"));
    CHECK(fn.closure->function->address == stop.printedAddress("increment"));
    CHECK(fn.closure->captures.empty());
  }
}

TEST_CASE("a member pointer shows its method", "[cxx][targets]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = allMade(toolchain);
  Value member = stop.show("member");
  CHECK_THAT(member.closure->function->name, mentions("Account::deposit"));
  CHECK(member.closure->function->source == stop.line("deposit"));
  CHECK(member.closure->captures.empty());
  // Which override runs depends on the object that it is called with.
  CHECK_THAT(stop.show("virtualMember").closure->function->name, mentions("Account::fee"));
}

TEST_CASE("a functor shows its call operator and its members", "[cxx][targets]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = allMade(toolchain);
  Value functor = stop.show("functor");
  CHECK_THAT(functor.closure->function->name, mentions("Multiplier::operator()"));
  CHECK(functor.closure->function->source == stop.line("Multiplier"));
  CHECK(functor.names() == Names{"factor", "bias"});
  CHECK(functor["factor"].value == 4);
  CHECK(functor["bias"].value == 0.5);
  CHECK(stop.show("overloaded").closure->function->source == stop.line("int overload"));
}

TEST_CASE("bind and bind_front show the target and the bound arguments", "[cxx][targets]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = allMade(toolchain);
  Value bound = stop.show("bound"), front = stop.show("boundInFront");
  CHECK(bound.closure->function->source == stop.line("weigh"));
  CHECK(bound["#0"].value == 10);
  CHECK(bound["#1"].value == "kg");
  CHECK(front.closure->function->source == stop.line("weigh"));
  CHECK(front.names() == Names{"#0", "#1"});
  CHECK(front["#0"].value == 20);
  CHECK(front["#1"].value == "lb");

  Value member = stop.show("boundMember");
  CHECK(member.closure->function->source == stop.line("deposit"));
  CHECK(member["#0"]["balance"].value == 100);
}

TEST_CASE("a reference_wrapper shows the callable as it is now", "[cxx][targets]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = allMade(toolchain);
  Value fn = stop.show("referenced");
  CHECK(fn.closure->function->source == stop.line("Multiplier"));
  CHECK(fn["factor"].value == 12);
}

TEST_CASE("a std::function inside another is seen through", "[cxx][targets]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = allMade(toolchain);
  Value converted = stop.show("converted");
  CHECK(converted.closure->function->source == stop.line("original"));
  CHECK(converted["step"].value == 3);
  CHECK(converted.closure->thunks > stop.show("original").closure->thunks);
}

TEST_CASE("an empty or moved-from std::function", "[cxx][targets]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = allMade(toolchain);
  CHECK(stop.show("empty").json["closure"].isNull());
  CHECK(stop.show("cleared").json["closure"].isNull());
  CHECK(stop.show("movedTo").closure->function->source == stop.line("moved"));
  // libc++ leaves a small callable in place.
  CHECK(stop.show("movedFrom").json["closure"].isNull() ==
        (stop.printedNumber("movedFrom holds") == 0));
  CHECK(stop.type("empty")["result"] == "int");
}
