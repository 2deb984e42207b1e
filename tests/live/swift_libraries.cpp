// Closures that tasks, mutexes and Foundation keep.
#include "support/debug.h"
#include "support/heap.h"

using namespace live;

namespace {

Stop allMade() { return debug("swift/libraries.swift").runTo("all made"); }

} // namespace

TEST_CASE("a task shows its state, and its closure or its result", "[swift][libraries]") {
  auto stop = allMade();
  Value suspended = stop.show("suspended");
  CHECK_THAT(suspended.summary, mentions("cancelled, suspended in Gate.wait() at libraries.swift:" +
                                         std::to_string(stop.line("wait").line)));
  CHECK(suspended["operation"].closure->function->source == stop.line("suspended"));
  CHECK(suspended["operation"]["limit"].value == 40);
  CHECK_THAT(stop.show("unstarted").summary, mentions("ready to run"));
  CHECK(stop.show("unstarted.operation.limit").value == 40);
  CHECK_THAT(stop.show("returned").summary, mentions("finished"));
  CHECK(stop.show("returned.result").object->address == stop.printedAddress("answer"));
  CHECK(stop.show("threw.error.code").value == 40);
}

TEST_CASE("a finished task holds its result and is no root", "[swift][libraries]") {
  auto stop = allMade();
  Json holders = stop.json("why", "returned.result");
  CHECK(holders["found"] == holders["strong"].integer());
  std::string answer = stop.output("closure why returned.result");
  CHECK_THAT(answer, mentions(".result -> returned.result"));
  CHECK_THAT(answer, !mentions("Task " + hex(stop.show("returned").object->address)));
  CHECK_THAT(answer, !mentions("memory at"));
}

TEST_CASE("noncopyable fields are read, and a cycle through a Mutex is found",
          "[swift][libraries]") {
  auto stop = allMade();
  Value guarded = stop.show("guarded");
  CHECK(guarded["handler"]["value"].summary == "nil");
  CHECK(guarded["calls"].value == 3);
  CHECK(guarded["descriptor"]["number"].value == 9);
  CHECK(guarded["extra"].type == "Mutex<String>");
  CHECK(guarded["extra"]["value"].value == "text");
  Json cycle = cycleVia(stop.json("cycles", ""), "handler.value self");
  CHECK(cycle["leaked"] == true);
  CHECK(Function(cycle["fix"]["function"]).source == stop.line("guarded"));
}

TEST_CASE("a library's own cycle is not reported while it is in use", "[swift][libraries]") {
  auto stop = allMade();
  Value schedule = stop.show("queue.__firstOperation._value.__schedule._block");
  REQUIRE(schedule["#1"].object->address ==
          stop.show("queue.__firstOperation._value").object->address);
  CHECK_THAT(schedule.closure->notes.at(0), !mentions("-g"));
  CHECK(stop.json("cycles", "")["cycles"].elements().size() == 1);
  CHECK(stop.json("check", "")["findings"].elements().empty());
}

TEST_CASE("list tells two closures on a line apart, and leaves out borrowed ones",
          "[swift][libraries]") {
  auto stop = allMade();
  Json census = stop.json("list", "--at libraries.swift:" + std::to_string(stop.line("pair").line));
  CHECK(census["groups"].elements().size() == 2);
  CHECK(census["instances"].elements().size() == 2);
  CHECK_FALSE(groupAt(stop.json("list", ""), stop.line("borrowed")).exists());
}

TEST_CASE("a Duration reads as seconds", "[swift][libraries]") {
  CHECK(allMade().show("delays").summary == "[1.5 seconds, 60.0 seconds, -0.000000002 seconds]");
}

TEST_CASE("an AnyHashable reads as the value inside", "[swift][libraries]") {
  auto stop = allMade();
  CHECK(stop.show("keys").summary ==
        R"(["text", 7, 8, 1.5, 2.5, true, [1, 2], [3], ["a": 4], ...])");
  CHECK(stop.show("keys[2]").type == "AnyHashable");
  CHECK(stop.json("show", "keys[2]")["values"].at(0)["dynamic_type"] == "UInt8");
  CHECK(stop.show("keys[9].name").value == "aisle");
  CHECK(stop.show("table[name]").value == 1);
  CHECK(stop.show("table[20]").value == 2);
}
