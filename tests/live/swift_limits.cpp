// Long and deep values are cut, and each cut is marked.
#include "support/debug.h"

using namespace live;

namespace {

Stop allMade() { return debug("swift/limits.swift").runTo("all made"); }

/// The last link of a chain whose fields are shown, or the one at which it was cut.
Value endOf(Value link) {
  while (!link.children.empty() && link["next"].summary != "nil")
    link = link["next"];
  return link;
}

} // namespace

TEST_CASE("a huge array is cut, and any element can still be named", "[swift][limits]") {
  auto stop = allMade();
  Value list = stop.show("holder")["list"];
  CHECK(list.truncated);
  CHECK(list.children.size() <= 256);
  CHECK(stop.show("holder.list[9999999]").value == 77);
}

TEST_CASE("-A shows every element", "[swift][limits]") {
  Value all = allMade().show("-A medium");
  CHECK(all.children.size() == 300);
  CHECK_FALSE(all.truncated);
}

TEST_CASE("-D sets the depth", "[swift][limits]") {
  auto stop = allMade();
  Value shallow = stop.show("-D 1 shortChain");
  CHECK(shallow["depth"].value == 0);
  CHECK(shallow["next"].truncated);
  CHECK(shallow["next"].children.empty());
  CHECK(endOf(stop.show("--depth 20 shortChain"))["depth"].value == 7);
}

TEST_CASE("a long list does not overflow LLDB's stack, whatever the depth", "[swift][limits]") {
  auto stop = allMade();
  CHECK(endOf(stop.show("longChain")).truncated);
  CHECK_THAT(stop.output("closure show --depth 100000 longChain"), mentions("depth"));
}

TEST_CASE("a chain of 20,000 thunks is unwrapped and pointed out", "[swift][limits]") {
  auto stop = allMade();
  Value fn = stop.show("wrapped");
  CHECK(fn.closure->thunks == 20000);
  CHECK(fn.closure->function->source == stop.line("wrapped"));
  CHECK(fn["seed"].value == 3);
  CHECK_THAT(stop.output("closure show wrapped"), mentions("20000") || mentions("20,000"));
}

TEST_CASE("LLDB's own limits apply", "[swift][limits]") {
  auto stop = debugAlone(swiftProgram("swift/limits.swift")).runTo("all made");

  stop.output("settings set target.max-children-count 5");
  CHECK(stop.show("medium").children.size() == 5);
  CHECK(stop.show("medium").truncated);

  stop.output("settings set target.max-string-summary-length 10");
  CHECK(stop.show("text").value == std::string(10, 'x'));
  CHECK(stop.show("text").truncated);

  // LLDB 14 has no setting for depth.
  if (stop.run("settings set target.max-children-depth 2").succeeded) {
    CHECK(stop.show("shortChain")["next"]["next"].truncated);
    CHECK_FALSE(stop.show("-D 5 shortChain")["next"]["next"].truncated);
  }
}
