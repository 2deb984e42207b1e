// --return, --call and --current for blocks.
#include "support/debug.h"

using namespace live;

namespace {

Stop at(const std::string &level, const std::string &marker) {
  return debug(blocksProgram("blocks/registers.c", {level})).runTo(marker);
}

void checkBlock(const Stop &stop, const std::string &what) {
  Value block = stop.show(what);
  CHECK(block.closure->function->source == stop.line("made"));
  CHECK(block["tag"].value == 30);
}

} // namespace

TEST_CASE("--return shows the block in rax", "[blocks][registers]") {
  EACH_LEVEL(level);
  auto stop = at(level, "returning");
  stop.move("thread step-out");
  checkBlock(stop, "--return");
  CHECK(stop.show("--return").closure->context->address == stop.readRegister("rax"));
}

TEST_CASE("--call works on a block's call and at its target", "[blocks][registers]") {
  EACH_LEVEL(level);
  auto stop = at(level, "before the call");
  stop.stepToIndirectCall();
  checkBlock(stop, "--call");
  stop.move("thread step-inst");
  checkBlock(stop, "--call");
}

TEST_CASE("--current shows the block that is running", "[blocks][registers]") {
  EACH_LEVEL(level);
  checkBlock(at(level, "in the body"), "--current");
}
