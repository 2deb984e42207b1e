// `closure type`, for values and for metadata.
#include "support/debug.h"

using namespace live;

namespace {

Stop allMade() { return debug("swift/function_types.swift").runTo("all made"); }

Json typeOfMetadata(const std::string &label) {
  auto stop = allMade();
  return stop.type("--object " + stop.printed(label));
}

/// The fixture has both a variable and metadata under some labels, and they must read alike.
Json typeEitherWay(const std::string &label) {
  bool fromMetadata = GENERATE(false, true);
  UNSCOPED_INFO((fromMetadata ? "from metadata" : "from a value"));
  return fromMetadata ? typeOfMetadata(label) : allMade().type(label);
}

Names parametersOf(const Json &type) {
  Names types;
  for (const Json &parameter : type["parameters"].elements())
    types.push_back(parameter["type"].text());
  return types;
}

Names modifiersOf(const Json &type, size_t parameter) {
  return type["parameters"].at(parameter)["modifiers"].strings();
}

} // namespace

TEST_CASE("a plain function type has no effects", "[swift][types]") {
  Json type = typeEitherWay("nothing");
  CHECK(parametersOf(type).empty());
  CHECK(type["result"] == "Void");
  CHECK(type["throws"] == false);
  CHECK(type["async"] == false);
  CHECK(type["sendable"] == false);
  CHECK(type["escaping"] == true);
  CHECK(type["convention"] == "swift");
}

TEST_CASE("parameters and result", "[swift][types]") {
  Json type = typeEitherWay("binary");
  CHECK(parametersOf(type) == Names{"Int", "String"});
  CHECK(type["result"] == "Double");
}

TEST_CASE("parameters and result read as a person writes them", "[swift][types]") {
  Json type = typeEitherWay("higherOrder");
  CHECK(parametersOf(type) == Names{"[Int]", "(Int) -> Bool"});
  CHECK(type["result"] == "[String: Int]?");
}

TEST_CASE("an inout parameter", "[swift][types]") {
  Json type = typeEitherWay("changing");
  CHECK(parametersOf(type) == Names{"Int"});
  CHECK(modifiersOf(type, 0) == Names{"inout"});
}

TEST_CASE("a throwing type", "[swift][types]") {
  Json type = typeEitherWay("throwing");
  CHECK(type["throws"] == true);
  CHECK(type["result"] == "Int");
}

TEST_CASE("an async type", "[swift][types]") {
  Json type = typeEitherWay("asynchronous");
  CHECK(type["async"] == true);
  CHECK(parametersOf(type).empty());
}

TEST_CASE("a Sendable type", "[swift][types]") {
  Json type = typeEitherWay("sendable");
  CHECK(type["sendable"] == true);
}

TEST_CASE("a C function pointer", "[swift][types]") {
  Json type = typeEitherWay("cFunction");
  CHECK(type["convention"] == "c");
  CHECK(parametersOf(type) == Names{"Int32"});
}

TEST_CASE("a non-escaping argument", "[swift][types]") {
  CHECK(allMade().type("nonEscaping")["escaping"] == false);
}

TEST_CASE("variadic and ownership modifiers", "[swift][types]") {
  CHECK(modifiersOf(typeOfMetadata("variadic"), 0) == Names{"variadic"});
  CHECK(modifiersOf(typeOfMetadata("owning"), 0) == Names{"consuming"});
}

TEST_CASE("isolation, typed throws and sending", "[swift][types]") {
  CHECK(typeOfMetadata("main actor")["global_actor"] == "MainActor");
  CHECK(typeOfMetadata("typed throws")["thrown"] == "Failure");
  CHECK(typeOfMetadata("isolated any")["isolated_any"] == true);
  CHECK(typeOfMetadata("sending result")["sending_result"] == true);
}

TEST_CASE("metadata with every trailing field at once", "[swift][types]") {
  Json type = typeOfMetadata("everything");
  CHECK(parametersOf(type) == Names{"Int", "String"});
  CHECK(modifiersOf(type, 0) == Names{"inout"});
  CHECK(modifiersOf(type, 1).empty());
  CHECK(type["result"] == "Bool");
  CHECK(type["async"] == true);
  CHECK(type["throws"] == true);
  CHECK(type["sendable"] == true);
  CHECK(type["global_actor"] == "MainActor");
  CHECK(type["thrown"] == "Failure");
}

TEST_CASE("the text of a type gives its signature", "[swift][types]") {
  CHECK_THAT(allMade().output("closure type binary"), mentions("(Int, String) -> Double"));
}

TEST_CASE("other metadata is not a function type", "[swift][types]") {
  auto stop = allMade();
  CHECK_THAT(stop.error("closure type --object " + stop.printed("not a function")),
             mentions("function"));
}
