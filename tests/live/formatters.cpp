// `v` of C++ callables and blocks. Swift's need Swift's LLDB, and are in tests/python.
#include "support/debug.h"
#include "support/paths.h"

#include <llvm/ADT/StringExtras.h>

using namespace live;

namespace {

/// Clang's build has the other standard library, and blocks.
Program fixture(const std::string &compiler) {
  Arguments flags{"-std=c++20", "-g", "-w"};
  if (compiler != "g++")
    flags.insert(flags.end(), {"-stdlib=libc++", "-fblocks", "-lBlocksRuntime"});
  return compile(compiler, {"cxx/formatters.cpp"}, flags);
}

Debuggee withChildren(const Program &program) {
  Debuggee debuggee = debugAlone(program);
  debuggee.lldb().output("command script import " +
                         quote(pluginPath().parent_path() / "../python/lldb_closure"));
  return debuggee;
}

/// What `v` prints after the name.
std::string shown(const Stop &stop, const std::string &path) {
  return llvm::StringRef(stop.output("v " + path)).split(" = ").second.trim().str();
}

std::string at(const Stop &stop, const std::string &marker) {
  SourceLine place = stop.line(marker);
  return std::filesystem::path(place.file).filename().string() + ":" + std::to_string(place.line);
}

std::string adding(const Stop &stop, int amount) {
  return at(stop, "adder") + " [amount = " + std::to_string(amount) + "]";
}

} // namespace

TEST_CASE("v shows each callable on one line, wherever it is", "[formatters]") {
  std::string compiler = GENERATE("g++", "clang++-19");
  CAPTURE(compiler);
  auto stop = debug(fixture(compiler)).runTo("variables");
  CHECK(shown(stop, "tick") == at(stop, "tick") + " [total = 25, step = 15]");
  CHECK(shown(stop, "bare") == at(stop, "bare") + " [total = 25, origin = (x = 3, y = 4)]");
  CHECK(shown(stop, "twin") ==
        at(stop, "twin") + " [origin = (x = 3, y = 4), total = 25, step = 15]");
  CHECK(shown(stop, "task") == at(stop, "task") + " [total = 25]");
  CHECK(shown(stop, "named") == at(stop, "plain"));
  CHECK(shown(stop, "empty") == "empty");
  CHECK(shown(stop, "*pointer") == adding(stop, 2));
  CHECK_THAT(shown(stop, "rich"), mentions(R"(label = "two\nlines", numbers = [5, 6, 7])"));
  CHECK_THAT(shown(stop, "reference"), mentions(adding(stop, 2)));
  CHECK_THAT(shown(stop, "button"), mentions("action = " + adding(stop, 2)));
  CHECK_THAT(stop.output("target variable global"), mentions(adding(stop, 12)));

  if (compiler != "g++") {
    // LLDB's own formatter for libstdc++'s vector needs Python.
    CHECK_THAT(shown(stop, "list"), mentions("[1] = " + adding(stop, 5)));
    CHECK_THAT(shown(stop, "list"), mentions("[2] = empty"));
    CHECK(shown(stop, "block") == at(stop, "block") + " [shared = 9, total = 25]");
    CHECK(shown(stop, "noBlock") == "empty");
  }
}

TEST_CASE("a summary follows the program", "[formatters]") {
  auto debuggee = debug(fixture("clang++-19"));
  CHECK_THAT(shown(debuggee.runTo("variables"), "tick"), mentions("total = 25"));
  CHECK_THAT(shown(debuggee.runTo("after another tick"), "tick"), mentions("total = 40"));

  auto hidden = debuggee.runTo("hidden");
  std::string all = hidden.output("v");
  CHECK_THAT(all, mentions(") inner = " + adding(hidden, 1)));
  CHECK_THAT(all, mentions(") inner = " + adding(hidden, 13)));

  auto storing = debuggee.runTo("storing");
  CHECK_THAT(storing.output("bt"), mentions("handler=" + adding(storing, 20)));
}

TEST_CASE("a callable that cannot be read is left to LLDB", "[formatters]") {
  auto stop = debugAlone(fixture("g++")).runTo("variables");
  std::string address = hex(stop.show("inner").address + 16);
  stop.move("memory write --size 8 " + address + " 0x1234 0x5678");
  CHECK_THAT(shown(stop, "inner"), mentions("_M_manager = 0x0000000000001234"));
  stop.move("process kill");
  CHECK_THAT(stop.output("target variable global"), mentions("_M_manager"));
}

TEST_CASE("disabling the category restores LLDB's output", "[formatters]") {
  auto stop = debugAlone(fixture("g++")).runTo("variables");
  stop.output("type category disable closure");
  CHECK_THAT(shown(stop, "tick"), mentions("_M_invoker"));
  CHECK_THAT(stop.output("v"), !mentions("[amount = "));
  stop.output("type category enable closure");
  CHECK(shown(stop, "inner") == adding(stop, 1));
}

TEST_CASE("captures are children", "[formatters][python]") {
  std::string compiler = GENERATE("g++", "clang++-19");
  CAPTURE(compiler);
  auto debuggee = withChildren(fixture(compiler));

  auto others = debuggee.runTo("without closures");
  auto tokens = [&] {
    // Newer LLDBs add a note about their depth limit, the first time only.
    std::string text = llvm::StringRef(others.output("v")).split("***").first.str();
    std::erase_if(text, [](char c) { return llvm::StringRef(" \n,(){}").contains(c); });
    return text;
  };
  std::string withCategory = tokens();
  CHECK(shown(others, "unnamed.second") == "2");
  others.output("type category disable closure");
  CHECK(tokens() == withCategory);
  others.output("type category enable closure");

  auto stop = debuggee.runTo("variables");
  CHECK(shown(stop, "tick") == at(stop, "tick") + " [total = 25, step = 15]");
  CHECK(shown(stop, "tick.total") == "25");
  CHECK(shown(stop, "bare.origin.y") == "4");
  CHECK(shown(stop, "twin.step") == "15");
  CHECK(shown(stop, "rich.label") == R"("two\nlines")");
  CHECK(shown(stop, "rich.numbers[2]") == "7");
  CHECK(shown(stop, "rich.inner.amount") == "1");
  CHECK(shown(stop, "list[1].amount") == "5");
  CHECK_THAT(stop.output("v rich.origin"), mentions("(Point)"));
  CHECK_THAT(stop.output("v rich.origin.x"), mentions("(int)"));
  CHECK_THAT(shown(stop, "list"), mentions("[2] = empty"));
  CHECK_FALSE(stop.run("v tick.nothing").succeeded);
  if (compiler == "g++")
    CHECK_THAT(shown(stop, "table"), mentions(adding(stop, 7)));
  else
    CHECK(shown(stop, "block->shared") == "9");

  CHECK_THAT(shown(stop, "rich.numbers[3]"), mentions("out of range: it has 3 elements"));
  CHECK_THAT(shown(stop, "rich.numbers[2000000000]"), mentions("out of range"));
  CHECK(shown(debuggee.runTo("after another tick"), "tick.total") == "40");
}
