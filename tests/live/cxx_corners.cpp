// Where the compiler's description or LLDB's own answer cannot be taken as it is.
#include "support/debug.h"

using namespace live;

namespace {

Program corners(Toolchain toolchain) {
  return cxxProgram(toolchain, {"cxx/corners.cpp"}, {"-std=c++23", "-O2"});
}

Stop allMade(Toolchain toolchain) { return debug(corners(toolchain)).runTo("all made"); }

} // namespace

TEST_CASE("the locals of a function with a cold part are found", "[cxx][corners]") {
  auto stop = allMade(Toolchain::Gcc);
  CHECK(stop.show("returned").address == stop.printedAddress("returned"));
}

TEST_CASE("packs that are returned, captured by reference or of one element", "[cxx][corners]") {
  const Toolchain toolchain = GENERATE(Toolchain::Gcc, Toolchain::ClangWithLibcxx);
  auto stop = allMade(toolchain);
  Value returned = stop.show("returned");
  CHECK_THAT(returned.closure->function->name, mentions("returnedPack"));
  CHECK(returned["parts#1"].value == 20000000000);
  CHECK(returned["parts#2"].value == 3);
  CHECK(stop.show("references.parts#1").value == 20000000000);
  CHECK(stop.show("references.last").value == 9);
  CHECK(stop.show("single").names() == Names{"parts#0", "last"});
}

TEST_CASE("a bound virtual method, a recursive lambda and a wide string", "[cxx][corners]") {
  const Toolchain toolchain = GENERATE(Toolchain::Gcc, Toolchain::ClangWithLibcxx);
  auto stop = allMade(toolchain);
  CHECK(stop.show("overridden").closure->function->source == stop.line("overrider"));
  CHECK(stop.show("recursive")["recursive"].link == "recursive");
  CHECK(stop.show("wide").value == "a\U0001F600");
}

TEST_CASE("a small move-only callable is inline only if it moves safely", "[cxx][corners]") {
  auto stop = allMade(Toolchain::Gcc);
  CHECK(stop.show("movesSafely").closure->context->storage == "inline");
  CHECK(stop.show("movesSafely.id").value == 4);
  CHECK(stop.show("mayThrow").closure->context->storage == "heap");
  CHECK(stop.show("mayThrow.held.id").value == 6);
}

TEST_CASE("thunks that GCC has merged are still told apart", "[cxx][corners]") {
  auto stop = allMade(Toolchain::Gcc);
  for (auto [name, capture, value] :
       {std::tuple{"twinA", "first", 1}, {"twinB", "second", 2}, {"twinC", "third", 3}}) {
    CHECK(stop.show(name).closure->function->source == stop.line(name));
    CHECK(stop.show(name)[capture].value == value);
  }
}

TEST_CASE("a formatter cannot re-enter the command that asked it", "[cxx][corners][python]") {
  auto stop = debugAlone(corners(Toolchain::ClangWithLibcxx)).runTo("all made");
  stop.output("type summary add Labelled --python-script \"r = lldb.SBCommandReturnObject(); "
              "valobj.GetTarget().GetDebugger().GetCommandInterpreter().HandleCommand("
              "'closure show labelled', r); return r.GetError()\"");
  Value labelled = stop.show("labelled");
  CHECK_THAT(labelled.summary, mentions("cannot run another"));
  CHECK(labelled["action"]["whole"].value == 3);
}

TEST_CASE("damaged containers are refused", "[cxx][corners]") {
  const Toolchain toolchain = GENERATE(Toolchain::Gcc, Toolchain::ClangWithLibcxx);
  auto stop = allMade(toolchain);
  CHECK(stop.show("labelled.label").value == "save");
  stop.move("memory write --size 8 " + hex(stop.printedAddress("vector") + 8) + " 0x10");
  CHECK_THAT(stop.error("closure show vector"), mentions("damaged"));

  // Both links of the second node now lead back to it.
  uint64_t node = stop.printedAddress("second element") - 16;
  stop.move("memory write --size 8 " + hex(node) + " " + hex(node) + " " + hex(node));
  Value list = stop.show("list");
  CHECK(list.at(1).value == 2);
  CHECK_THAT(list.at(2).unavailable, mentions("damaged"));
}
