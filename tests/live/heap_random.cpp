// Random graphs with planted cycles: every one is found, no other is, and each count is exact.
#include "support/core_file.h"
#include "support/cxx_program.h"
#include "support/debug.h"
#include "support/heap.h"
#include "support/paths.h"

using namespace live;

namespace {

Program graphIn(const std::string &language) {
  if (language == "swift")
    return swiftProgram("swift/random_graph.swift");
  return cxxProgram(language == "libc++" ? Toolchain::ClangWithLibcxx : Toolchain::Gcc,
                    {"cxx/random_graph.cpp"}, {"-O1"});
}

/// `asked` has the process of `stop`, or a core of a run with the same seed.
void checkGraph(const Stop &asked, const Stop &stop) {
  Json cycles = asked.json("cycles", "");
  CHECK(cycles["coverage"]["complete"] == true);
  std::map<std::string, int64_t> found;
  for (const Json &cycle : cycles["cycles"].elements())
    found[std::string(cycle["leaked"] == true ? "leaked" : "reached") + " rings of " +
          std::to_string(cycle["edges"].elements().size() / 2)] += cycle["count"].integer();
  int64_t ringClosures = 0;
  for (int size = 1; size <= 4; ++size) {
    for (std::string state : {"leaked", "reached"}) {
      std::string label = state + " rings of " + std::to_string(size);
      CAPTURE(label);
      CHECK(found[label] == stop.printedNumber(label));
      ringClosures += size * stop.printedNumber(label);
    }
  }
  CHECK(found.size() == 8);

  Json census = asked.json("list", "");
  CHECK(groupAt(census, stop.line("ring"))["count"] == ringClosures);
  CHECK(groupAt(census, stop.line("forward"))["count"] == stop.printedNumber("forward"));
  CHECK(groupAt(census, stop.line("weak"))["count"] == stop.printedNumber("weak"));
  CHECK(asked.json("check", "")["findings"].elements().empty());
}

} // namespace

TEST_CASE("random graphs in a live process", "[heap][random]") {
  std::string language = GENERATE("swift", "libstdc++", "libc++");
  std::string seed = GENERATE("1", "2");
  CAPTURE(language, seed);
  auto program = debugAlone(graphIn(language), {{"SEED", seed}});
  auto stop = program.runTo("built");
  checkGraph(stop, stop);

  Json reached = stop.json("why", "--object " + stop.printed("reached"));
  CHECK(reached["found"] == reached["strong"].integer());
  CHECK(reached["paths"].at(0)["root"]["name"] == "roots");
  CHECK(reached["paths"].at(0)["guess"] == false);
  Json leaked = stop.json("why", "--object " + stop.printed("leaked"));
  CHECK(leaked["leaked"] == true);
  CHECK(leaked["paths"].elements().empty());
}

TEST_CASE("a box that closures share counts for the first in the source", "[heap][random]") {
  auto stop = debug(graphIn("swift")).runTo("built");
  Json census = stop.json("list", "");
  constexpr int64_t boxSize = 24;
  for (const char *line : {"up", "down"})
    CHECK(groupAt(census, stop.line(line))["count"] == stop.printedNumber("pairs"));
  CHECK(groupAt(census, stop.line("up"))["bytes"] == boxSize * stop.printedNumber("pairs"));
  CHECK(groupAt(census, stop.line("down"))["bytes"] == 0);
}

TEST_CASE("a random graph in an ELF core and in a minidump", "[heap][random][core]") {
  std::string language = GENERATE("swift", "libstdc++");
  std::string format = GENERATE("ELF", "minidump");
  CAPTURE(language, format);
  Program program = graphIn(language);
  auto stop = debug(program).runTo("built");

  auto other = debugAlone(program);
  std::filesystem::path core = other.lldb().folder() / "core";
  saveCore(program, "built", core, format == "ELF" ? CoreFormat::Elf : CoreFormat::Minidump);
  other.lldb().output("target create " + quote(build(program) / "program") + " --core " +
                      quote(core));
  checkGraph(other.asItIs(), stop);
}

TEST_CASE("pictures tell strong edges from weak ones, and keep strings as text", "[heap][graph]") {
  auto program = debug("swift/ownership.swift");
  auto stop = program.runTo("all made");
  auto draw = [&](const Stop &at, const std::string &what, const std::string &name) {
    std::filesystem::path file = program.lldb().folder() / name;
    at.output("closure graph " + what + " --output " + quote(file));
    return readFile(file);
  };
  CHECK_THAT(draw(stop, "tick", "tick.dot"), mentions("self (weak)\", style=dashed"));
  CHECK_THAT(draw(stop, "tick", "with space.png"), mentions("PNG"));
  CHECK_THAT(draw(debug("swift/cycles.swift").runTo("leaked"), "", "cycles.svg"),
             mentions("fix: [weak socket]"));

  auto holders = debug("swift/holders.swift").runTo("held");
  CHECK_THAT(draw(holders, "--why --object " + holders.printed("observed"), "why.svg"),
             mentions("Center.observers"));
  std::string svg = draw(holders, "marked.run", "marked.svg");
  CHECK_THAT(svg, mentions("&lt;b&gt;&amp;lt;\\\\N"));
  CHECK_THAT(svg, !mentions("<b>"));
}

TEST_CASE("a picture of cycles runs from top to bottom, the largest first", "[heap][graph]") {
  auto program = debug("swift/cycles.swift");
  std::filesystem::path file = program.lldb().folder() / "order.dot";
  program.runTo("leaked").output("closure graph --output " + quote(file));
  std::istringstream layout(runTool({"dot", "-Tplain", file}, file.parent_path()));
  std::vector<double> heights;
  for (std::string word; layout >> word;)
    if (double across = 0; word == "node")
      layout >> word >> across >> heights.emplace_back();
  REQUIRE(heights.size() > 20);
  CHECK(std::ranges::adjacent_find(heights, std::less_equal()) == heights.end());
}

TEST_CASE("random nests of closures in untyped memory have exact counts", "[heap][random]") {
  EACH_TOOLCHAIN(toolchain);
  std::string seed = GENERATE("1", "2");
  CAPTURE(seed);
  auto program = debugAlone(cxxProgram(toolchain, {"cxx/random_nests.cpp"}), {{"SEED", seed}});
  auto stop = program.runTo("built");
  Json report = stop.json("report", "");
  for (const Json &census : {stop.json("list", ""), report["list"]})
    for (const char *sort : {"leaf", "direct", "pair", "vector", "list", "shared"}) {
      CAPTURE(sort);
      CHECK(groupAt(census, stop.line(sort))["count"] == stop.printedNumber(sort));
    }
  CHECK(report["cycles"]["cycles"].elements().empty());
  CHECK(report["cycles"]["coverage"]["complete"] == true);
}
