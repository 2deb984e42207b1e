// One program, built in each way. With less information, less is shown and nothing is wrong.
#include "support/debug.h"

#include <llvm/ADT/STLExtras.h>

using namespace live;

namespace {

/// Each compiler with its own library: the third pairing brings no other kind of debug info.
#define EACH_COMPILER(name)                                                                        \
  const Toolchain name = GENERATE(Toolchain::Gcc, Toolchain::ClangWithLibcxx);                     \
  CAPTURE(name)

Program builtWith(Toolchain toolchain, const Arguments &flags) {
  return cxxProgram(toolchain, {"cxx/builds.cpp"}, flags);
}

Arguments linkWithLld(Toolchain toolchain) {
  // GCC takes no versioned linker name, so it is given the folder of the plain one.
  return toolchain == Toolchain::Gcc ? Arguments{"-B/usr/lib/llvm-19/bin", "-fuse-ld=lld"}
                                     : Arguments{"-fuse-ld=lld-19"};
}

Program folded(Toolchain toolchain, const std::string &rtti) {
  Arguments flags{"-O2", rtti, "-ffunction-sections", "-Wl,--icf=all"};
  llvm::append_range(flags, linkWithLld(toolchain));
  return builtWith(toolchain, flags);
}

void checkHandler(const Stop &stop) {
  Value handler = stop.show("handler");
  CHECK(handler.closure->function->source == stop.line("handler"));
  REQUIRE(handler.names() == Names{"retries", "attempts", "session"});
  CHECK(handler["retries"].value == 5);
  CHECK(handler["attempts"].value == 2);
  CHECK(handler["session"]["user"].value == "ada");
  CHECK(handler["session"]["id"].value == 7);
}

void checkTwin(const Value &twin, const Stop &stop) {
  bool isLeft = twin.name == "left";
  CHECK(twin.closure->function->source == stop.line(twin.name));
  CHECK(twin[isLeft ? "first" : "second"].value == (isLeft ? 1 : 2));
}

void checkEverything(const Program &program) {
  auto stop = debug(program).runToSymbol("getppid");
  checkHandler(stop);
  for (const Value &twin : stop.showAll("left right"))
    checkTwin(twin, stop);
}

/// The twin is named rightly, or else both candidates are listed and neither is claimed.
void checkTwinOrCandidates(const Value &twin, const Stop &stop) {
  CAPTURE(twin.json);
  std::set<int64_t> lines;
  for (const Json &candidate : twin.closure->json["candidates"].elements())
    lines.insert(candidate["line"].integer());
  if (lines.empty()) {
    checkTwin(twin, stop);
    return;
  }
  CHECK(lines == std::set{stop.line("left").line, stop.line("right").line});
  CHECK(twin.closure->function->json["line"].isNull());
  CHECK_FALSE(llvm::is_contained(twin.names(), twin.name == "left" ? "second" : "first"));
  CHECK_THAT(stop.output("closure show " + twin.name), mentions("fold"));
}

} // namespace

TEST_CASE("optimised C++", "[cxx][builds]") {
  EACH_TOOLCHAIN(toolchain);
  checkEverything(builtWith(toolchain, {"-O2"}));
}

TEST_CASE("link-time optimisation", "[cxx][builds]") {
  EACH_COMPILER(toolchain);
  Arguments flags{"-O2", "-flto"};
  if (toolchain != Toolchain::Gcc)
    llvm::append_range(flags, linkWithLld(toolchain));
  // Nothing else reads some of the captures, so they could be dropped from a closed program.
  flags.emplace_back("-rdynamic");
  checkEverything(builtWith(toolchain, flags));
}

TEST_CASE("each form of DWARF", "[cxx][builds]") {
  EACH_COMPILER(toolchain);
  Arguments flags = GENERATE(Arguments{"-gdwarf-4", "-gz"}, Arguments{"-gsplit-dwarf"},
                             Arguments{"-gdwarf-4", "-fdebug-types-section"},
                             Arguments{"-gdwarf-5", "-fdebug-types-section"});
  CAPTURE(flags);
  checkEverything(builtWith(toolchain, flags));
}

TEST_CASE("split DWARF in a package", "[cxx][builds]") {
  EACH_COMPILER(toolchain);
  checkEverything(builtWith(toolchain, {"-gdwarf-4", "-gsplit-dwarf"})
                      .then({"llvm-dwp-19", "-e", "program", "-o", "program.dwp"})
                      .then({"find", ".", "-name", "*.dwo", "-delete"}));
}

TEST_CASE("C++ debug info in a separate file", "[cxx][builds]") {
  EACH_COMPILER(toolchain);
  checkEverything(
      builtWith(toolchain, {})
          .then({"objcopy", "--only-keep-debug", "program", "program.debug"})
          .then({"objcopy", "--strip-all", "--add-gnu-debuglink=program.debug", "program"}));
}

TEST_CASE("template names without their arguments", "[cxx][builds]") {
  checkEverything(builtWith(Toolchain::ClangWithLibcxx, {"-gsimple-template-names"}));
}

TEST_CASE("a std::string that Clang's debug info only declares", "[cxx][builds]") {
  checkEverything(builtWith(Toolchain::Clang, {"-std=c++17"}));
}

TEST_CASE("without run-time type information", "[cxx][builds]") {
  EACH_COMPILER(toolchain);
  checkEverything(builtWith(toolchain, {"-fno-rtti"}));
}

TEST_CASE("folded code is told apart by its type information", "[cxx][builds]") {
  EACH_COMPILER(toolchain);
  checkEverything(folded(toolchain, "-frtti"));
}

TEST_CASE("folded code without type information is never misnamed", "[cxx][builds]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = debug(folded(toolchain, "-fno-rtti")).runToSymbol("getppid");
  checkHandler(stop);
  for (const Value &twin : stop.showAll("left right"))
    checkTwinOrCandidates(twin, stop);
}

TEST_CASE("without -g the function around a lambda is still named", "[cxx][builds]") {
  EACH_COMPILER(toolchain);
  auto stop = debug(builtWith(toolchain, {"-g0"})).runToSymbol("getppid");
  std::string what = "--address " + stop.printed("handler");
  Value handler = stop.show(what);
  CHECK_THAT(handler.closure->function->name, mentions("makeHandler"));
  CHECK(handler.closure->function->json["line"].isNull());
  CHECK_THAT(stop.output("closure show " + what), mentions("-g"));
}

TEST_CASE("an operator() inherited from a library's class", "[cxx][builds]") {
  EACH_COMPILER(toolchain);
  Program program =
      cxxProgram(toolchain, {"cxx/inherited_library.cpp"}, {"-shared", "-fPIC"}, "library.so")
          .with(cxxProgram(toolchain, {"cxx/inherited.cpp"}, {"./library.so"}));
  program.executable = "program";
  auto stop = debug(program).runTo("made");
  CHECK(stop.show("fn").closure->function->address == stop.printedAddress("body"));
}

TEST_CASE("a lambda from a library loaded after the first command", "[cxx][builds]") {
  EACH_COMPILER(toolchain);
  bool hasDebugInfo = GENERATE(true, false);
  CAPTURE(hasDebugInfo);
  Program library = cxxProgram(toolchain, {"cxx/library.cpp"},
                               {"-shared", "-fPIC", hasDebugInfo ? "-g" : "-g0"}, "library.so");
  auto program = debug(cxxProgram(toolchain, {"cxx/loader.cpp"}).with(library));
  CHECK(program.runTo("before loading").show("early")["factor"].value == 2);

  auto stop = program.runTo("after loading");
  Value fn = stop.show("loaded");
  CHECK_THAT(fn.closure->function->name, mentions("makeGreeter"));
  if (hasDebugInfo) {
    CHECK(fn.closure->function->source == stop.line("greeter"));
    CHECK(fn["times"].value == 3);
    CHECK(fn["greeting"]["text"].value == "hello");
  } else {
    CHECK(fn.closure->function->json["line"].isNull());
    CHECK_THAT(stop.output("closure show loaded"), mentions("-g"));
  }
}
