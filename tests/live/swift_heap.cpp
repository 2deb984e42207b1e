// Which Swift closures are alive, which leak, and why.
#include "support/debug.h"
#include "support/heap.h"

using namespace live;

namespace {

Stop leaked() { return debug("swift/cycles.swift").runTo("leaked"); }
Stop held() { return debug("swift/holders.swift").runTo("held"); }

Json why(const Stop &stop, const std::string &label) {
  return stop.json("why", "--object " + stop.printed(label));
}

} // namespace

TEST_CASE("each usual shape of retain cycle is found, with the capture to weaken",
          "[swift][heap]") {
  auto [via, marker, count] = GENERATE(table<std::string, std::string, int>({
      {"onData socket", "direct", 100},
      {"helper onDone socket", "handler", 1},
      {"handlers [1] socket", "handler", 1},
      {"routes [\"/\"] socket", "handler", 1},
      {"state.waiting.then socket", "handler", 1},
      {"listener.run socket", "handler", 1},
      {"slot content socket", "handler", 1},
      {"work _block socket", "handler", 1},
      {"source handler socket", "handler", 1},
      {"describe self", "lazy", 1},
      {"retry", "recursive", 1},
  }));
  auto stop = leaked();
  Json cycle = cycleVia(stop.json("cycles", ""), via);
  CHECK(cycle["count"] == count);
  CHECK(cycle["leaked"] == true);
  CHECK(Function(cycle["fix"]["function"]).source == stop.line(marker));
}

TEST_CASE("an outer closure and a passed method hold self, each at its own line", "[swift][heap]") {
  auto stop = leaked();
  std::map<int64_t, std::string> advice;
  for (const Json &cycle : stop.json("cycles", "")["cycles"].elements())
    if (route(cycle) == "onData self")
      advice[cycle["fix"]["function"]["line"].integer()] = cycle["fix"]["advice"].text();
  REQUIRE(advice.size() == 2);
  CHECK(advice[stop.line("outer").line] == "[weak self]");
  CHECK_THAT(advice[stop.line("method").line], mentions("self?."));
}

TEST_CASE("a cycle that a global still refers to is not leaked", "[swift][heap]") {
  auto stop = debug("swift/cycles.swift").runTo("one is in use");
  std::vector<std::string> reachable;
  for (const Json &cycle : stop.json("cycles", "")["cycles"].elements())
    if (cycle["leaked"] == false)
      reachable.push_back(route(cycle));
  CHECK(reachable == Names{"onData socket"});
}

TEST_CASE("the suggested fixes end every leak", "[swift][heap]") {
  auto stop =
      debug(swiftProgram("swift/cycles.swift", {"-Onone", "-g", "-DFIXED"})).runTo("leaked");
  REQUIRE(stop.printedNumber("alive") == 0);
  Json cycles = stop.json("cycles", "");
  CHECK(cycles["cycles"].elements().empty());
  CHECK(cycles["coverage"]["complete"] == true);
}

TEST_CASE("a correct program has no cycles and no findings", "[swift][heap]") {
  CHECK(held().json("cycles", "")["cycles"].elements().empty());
  CHECK(held().json("check", "")["findings"].elements().empty());
}

TEST_CASE("why names each step from a global to an observer", "[swift][heap]") {
  Json answer = why(held(), "observed");
  CHECK(answer["strong"] == 1);
  CHECK(answer["found"] == 1);
  REQUIRE(answer["paths"].elements().size() == 1);
  Json path = answer["paths"].at(0);
  CHECK(path["root"]["kind"] == "global");
  CHECK(path["root"]["name"] == "Center.observers");
  CHECK(route(path) == "[5] self");
  CHECK(path["guess"] == false);
}

TEST_CASE("why finds a queued block and a suspended task, and marks its guesses", "[swift][heap]") {
  auto stop = held();
  Json queued = why(stop, "queued")["paths"].at(0);
  CHECK(queued["root"]["name"] == "pausedQueue");
  CHECK(queued["guess"] == true);
  CHECK(Function(queued["edges"].elements().back()["function"]).source == stop.line("queued"));

  Json waiting = why(stop, "waiting")["paths"].at(0);
  CHECK(waiting["root"]["kind"] == "task");
  CHECK(Function(waiting["edges"].elements().back()["function"]).source == stop.line("task"));
}

TEST_CASE("why finds a local, and counts a reference that it cannot find", "[swift][heap]") {
  auto stop = held();
  Json root = stop.json("why", "local")["paths"].at(0)["root"];
  CHECK(root["kind"] == "stack");
  CHECK(root["name"] == "local");

  Json retained = why(stop, "retained");
  CHECK(retained["strong"] == 1);
  CHECK(retained["found"] == 0);
}

TEST_CASE("why shortens a very long path", "[swift][heap]") {
  int64_t length = 0;
  for (const Json &edge : why(held(), "last")["paths"].at(0)["edges"].elements())
    length += 1 + edge["omitted"].integer();
  CHECK(length == 100'000);
}

TEST_CASE("list counts each live context once, and shows the change", "[swift][heap]") {
  auto program = debugAlone(swiftProgram("swift/holders.swift"));
  auto stop = program.runTo("held");
  Json counters = groupAt(stop.json("list", ""), stop.line("counter"));
  CHECK(counters["count"] == 1000);
  CHECK(counters["bytes"] == 1000 * 32);
  CHECK(counters["change"].isNull());

  Json instance = stop.json("list", "--at holders.swift:" +
                                        std::to_string(stop.line("observer").line))["instances"]
                      .at(0);
  std::string what = "--address " + instance["address"].text();
  CHECK(stop.show(what).closure->function->source == stop.line("observer"));
  CHECK(stop.json("why", what)["paths"].at(0)["root"]["name"] == "Center.observers");

  stop = program.runTo("grown");
  Json census = stop.json("list", "");
  CHECK(groupAt(census, stop.line("counter"))["change"] == 500);
  CHECK(groupAt(census, stop.line("observer"))["count"] == 0);
  CHECK(groupAt(census, stop.line("observer"))["change"] == -6);
}

TEST_CASE("check finds a dead unowned capture, a freed context and a long chain", "[swift][heap]") {
  auto stop = debug("swift/holders.swift").runTo("dead captures");
  Json findings = stop.json("check", "");
  CHECK(findings["findings"].elements().size() == 3);
  CHECK(findingAt(findings, "unowned-deinitialised", stop.line("unowned"))["capture"] == "screen");
  CHECK(findingAt(findings, "freed-context", stop.line("counter"))["count"] == 1);
  CHECK(findingAt(findings, "thunk-chain", stop.line("growing"))["count"] == 1);
}

TEST_CASE("the heap commands say what is wrong with their input", "[swift][heap]") {
  auto stop = held();
  CHECK_THAT(stop.error("closure list --at nowhere"), mentions("source line"));
  CHECK_THAT(stop.error("closure why"), mentions("name one value"));
  CHECK_THAT(stop.error("closure graph --output picture.bmp"), mentions(".svg"));
  CHECK_THAT(stop.error("closure graph --output /no/such/folder/picture.dot"),
             mentions("cannot write"));
}
