// With less information, less is shown, and the answer says what is missing.
#include "support/debug.h"

using namespace live;

namespace {

Program builtWith(const Arguments &flags) { return swiftProgram("swift/builds.swift", flags); }

Value handlerIn(const Stop &stop) { return stop.show("--address " + stop.printed("handler")); }

void checkValues(const Value &handler) {
  REQUIRE(handler.closure->captures.size() == 3);
  CHECK(handler.at(0).mode == "box");
  CHECK(handler.at(0).value == 2);
  CHECK(handler.at(1).type == "Int");
  CHECK(handler.at(1).value == 5);
  CHECK(handler.at(2).type == "Session");
  CHECK(handler.at(2)["user"].value == "ada");
}

void checkEverything(const Value &handler, const Stop &stop) {
  CHECK(handler.closure->function->source == stop.line("handler"));
  CHECK(handler.names() == Names{"attempts", "retries", "session"});
  checkValues(handler);
}

void checkValuesWithoutNames(const Value &handler) {
  CHECK(handler.names() == Names{"#0", "#1", "#2"});
  CHECK_FALSE(handler.closure->notes.empty());
  checkValues(handler);
}

} // namespace

TEST_CASE("an optimised closure is shown whole", "[swift][builds]") {
  Arguments flags = GENERATE(Arguments{"-O", "-g"}, Arguments{"-Osize", "-g"},
                             Arguments{"-O", "-g", "-whole-module-optimization"});
  CAPTURE(flags);
  auto stop = debug(builtWith(flags)).runTo("holding an argument");
  checkEverything(handlerIn(stop), stop);
}

TEST_CASE("an optimised argument is read from its registers", "[swift][builds]") {
  auto stop = debug(builtWith({"-O", "-g"})).runTo("holding an argument");
  checkEverything(stop.show("callback"), stop);
}

TEST_CASE("a static standard library", "[swift][builds]") {
  auto stop = debug(builtWith({"-Onone", "-g", "-static-stdlib"})).runTo("holding an argument");
  checkEverything(stop.show("callback"), stop);
}

TEST_CASE("debug info in a separate file", "[swift][builds]") {
  Program program =
      builtWith({"-Onone", "-g"})
          .then({"objcopy", "--only-keep-debug", "program", "program.debug"})
          .then({"objcopy", "--strip-all", "--add-gnu-debuglink=program.debug", "program"});
  auto stop = debug(program).runToSymbol("getppid");
  checkEverything(handlerIn(stop), stop);
}

TEST_CASE("without -g there are functions and values, but no names", "[swift][builds]") {
  auto stop = debug(builtWith({"-Onone"})).runToSymbol("getppid");
  Value handler = handlerIn(stop);
  CHECK_THAT(handler.closure->function->name, mentions("makeHandler"));
  CHECK(handler.closure->function->json["line"].isNull());
  checkValuesWithoutNames(handler);

  stop.move("frame select 2");
  CHECK_THAT(stop.error("closure show callback"), mentions("-g"));
}

TEST_CASE("a stripped program still has types and values", "[swift][builds]") {
  auto stop = debug(builtWith({"-Onone"}).then({"strip", "program"})).runToSymbol("getppid");
  Value handler = handlerIn(stop);
  CHECK(handler.closure->json["function"]["name"].text().empty());
  checkValuesWithoutNames(handler);
}

TEST_CASE("without reflection metadata the body is still found", "[swift][builds]") {
  Arguments flags{"-Onone", "-g", "-Xfrontend", "-disable-reflection-metadata"};
  auto stop = debug(builtWith(flags)).runTo("holding an argument");
  CHECK(stop.show("callback").closure->function->source == stop.line("handler"));
  CHECK_THAT(stop.output("closure show callback"), mentions("reflection"));
}

TEST_CASE("a closure from a library loaded after the first command", "[swift][builds]") {
  Program library =
      compile("swiftc", {"swift/library.swift"},
              {"-Onone", "-g", "-emit-library", "-module-name", "Library"}, "library.so");
  auto program = debug(swiftProgram("swift/loader.swift").with(library));
  CHECK(program.runTo("before loading").show("early")["factor"].value == 2);

  auto stop = program.runTo("after loading");
  Value fn = stop.show("loaded");
  CHECK(fn.closure->function->source == stop.line("greeter"));
  CHECK(fn["times"].value == 3);
  CHECK(fn["greeting"].type == "Greeting");
  CHECK(fn["greeting"]["text"].value == "hello");
}

TEST_CASE("a SwiftPM package of several modules", "[swift][builds][package]") {
  std::string configuration = GENERATE("debug", "release");
  CAPTURE(configuration);
  auto stop = debug(swiftPackage("swift/package", "App", configuration)).runTo("before retrying");
  Value fn = stop.show("client.onRetry");
  CHECK(fn.closure->function->source == stop.line("retry"));
  REQUIRE(fn.closure->captures.size() == 3);
  CHECK(fn.at(0).value == 2);
  CHECK(fn.at(1).type == "Request");
  CHECK(fn.at(1)["path"].value == "/index");
  CHECK(fn.at(2).mode == "weak");

  Names names{"attempts", "request", "self"};
  for (size_t slot = 0; slot < names.size(); ++slot)
    if (configuration == "debug" || fn.at(slot).name != "#" + std::to_string(slot))
      CHECK(fn.at(slot).name == names[slot]);
}
