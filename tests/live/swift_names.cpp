// A capture is never shown under another's name. In the fixture, vNN holds the number NN.
#include "support/debug.h"

#include <regex>

using namespace live;

namespace {

struct Case {
  std::string label;
  /// The number of each capture, in order of first use.
  std::vector<int64_t> numbers;
};

std::vector<Case> cases() {
  return {
      {"firstUseOrder", {14, 11, 13, 12}},
      {"zeroSized", {12, 11}},
      {"thinMetatype", {11, 12}},
      {"ownArguments", {12, 11}},
      {"ignoredArguments", {12, 11}},
      {"splatArgument", {11}},
      {"captureList", {13, 12, 11}},
      {"boxes", {12, 13, 11}},
      {"addressOnly", {13, 12, 11}},
      {"packed", {11, 12, 13, 14}},
      {"constants", {11, 12, 13}},
      {"deadCapture", {11, 12}},
      {"twinA", {11, 12}},
      {"twinB", {21, 22}},
      {"tinyTwinA", {11}},
      {"tinyTwinB", {21}},
      {"throughLocalFunction", {12, 13, 11}},
      {"shadowed", {12, 11}},
      {"lateAndArgument", {11, 12}},
      {"lateAndDead", {11, 12}},
      {"wrappedAndArgument", {11, 12}},
      {"noncopyable", {11, 12}},
      {"asynchronous", {12, 11}},
      {"isolatedAny", {12, 11}},
      {"generic", {12, 13, 11}},
  };
}

/// The NN of a capture named vNN, or of a wrapper's _vNN. Zero for any other name.
int64_t numberInName(const Value &capture) {
  static const std::regex pattern("_?v([0-9]{2})");
  std::smatch match;
  return std::regex_match(capture.name, match, pattern) ? std::stoll(match[1]) : 0;
}

Json numberHeld(const Value &capture) {
  return capture.children.empty() ? capture.value : capture.at(0).value;
}

/// Checks that nothing shown is false, and returns the numbers of the captures that were named.
std::vector<int64_t> checkTruth(const Stop &stop, const std::string &label) {
  Value fn = stop.show("--address " + stop.printed(label));
  CAPTURE(label, fn.json);
  if (fn.closure->function && fn.closure->function->source.line != 0)
    CHECK(fn.closure->function->source == stop.line(label));

  std::vector<int64_t> named;
  for (const Value &capture : fn.closure->captures) {
    int64_t number = numberInName(capture);
    if (number == 0) {
      if (numberHeld(capture).exists())
        CHECK(capture.name.starts_with("#"));
      continue;
    }
    if (capture.unavailable.empty()) {
      CHECK(numberHeld(capture) == number);
      named.push_back(number);
    }
  }
  return named;
}

} // namespace

TEST_CASE("unoptimised, every capture has its name", "[swift][names]") {
  auto stop = debug("swift/names.swift").runTo("all kept");
  for (const auto &[label, numbers] : cases()) {
    CAPTURE(label);
    CHECK(checkTruth(stop, label) == numbers);
    CHECK(stop.show("--address " + stop.printed(label)).closure->function->source ==
          stop.line(label));
  }
}

TEST_CASE("optimised, a capture has its own name or a slot number", "[swift][names][builds]") {
  Arguments flags = GENERATE(Arguments{"-O", "-g"}, Arguments{"-Osize", "-g"},
                             Arguments{"-O", "-g", "-whole-module-optimization"});
  CAPTURE(flags);
  auto stop = debug(swiftProgram("swift/names.swift", flags)).runTo("all kept");
  size_t withNames = 0;
  for (const Case &each : cases())
    withNames += checkTruth(stop, each.label).empty() ? 0 : 1;
  // Refusing every name would be truthful too.
  CHECK(withNames >= cases().size() / 2);
}
