// Blocks in C, under both runtimes: storage, captures, counts and layout.
#include "support/debug.h"
#include "support/words.h"

using namespace live;

namespace {

struct Build {
  const char *level;
  BlocksRuntime runtime;

  friend std::ostream &operator<<(std::ostream &out, const Build &build) {
    return out << build.level << " with " << build.runtime;
  }
};

#define EACH_BUILD(name)                                                                           \
  const Build name =                                                                               \
      GENERATE(Build{"-O0", BlocksRuntime::Debian}, Build{"-O0", BlocksRuntime::Swift},            \
               Build{"-O2", BlocksRuntime::Debian});                                               \
  CAPTURE(name)

Stop at(const Build &build, const std::string &marker = "all made") {
  return debug(blocksProgram("blocks/blocks.c", {build.level}, build.runtime)).runTo(marker);
}

} // namespace

TEST_CASE("a block shows its line and its storage", "[blocks]") {
  EACH_BUILD(build);
  auto stop = at(build);
  Value onHeap = stop.show("onHeap");
  CHECK(onHeap.closure->language == "block");
  CHECK(onHeap.closure->function->name == "block in main");
  CHECK(onHeap.closure->function->source == stop.line("literal"));
  CHECK(onHeap.closure->entry == stop.printedAddress("invoke"));
  CHECK(onHeap.closure->context->address == stop.printedAddress("onHeap"));
  CHECK(onHeap.closure->context->size == stop.printedNumber("size"));
  CHECK(onHeap.closure->context->storage == "heap");
  CHECK(stop.show("onStack").closure->context->storage == "stack");
  CHECK(stop.show("global").closure->context->storage == "static");
  CHECK(stop.show("global").closure->function->source == stop.line("global"));
  CHECK(stop.show("none").json["closure"].isNull());
  CHECK(stop.show("--object " + stop.printed("onHeap"))["count"].value == 3);
}

TEST_CASE("a block keeps the values that its locals had", "[blocks]") {
  EACH_BUILD(build);
  auto stop = at(build);
  for (const Value &block : stop.showAll("onStack onHeap")) {
    CHECK(block["count"].mode == "value");
    CHECK(block["count"].value == 3);
    CHECK(block["small"].value == -2);
    CHECK(block["ratio"].value == 2.5);
    CHECK(block["label"].value == "plain text");
    CHECK(block["triple"]["c"].value == 3);
  }
}

TEST_CASE("statics and globals are not a block's captures", "[blocks]") {
  EACH_BUILD(build);
  auto stop = at(build);
  CHECK(stop.show("global").closure->captures.empty());
  CHECK(stop.show("onHeap").closure->captures.size() == 5);
}

TEST_CASE("blocks inside blocks, and blocks on one line", "[blocks]") {
  EACH_BUILD(build);
  auto stop = at(build);
  Value inner = stop.show("nested")["inner"];
  CHECK(inner.mode == "strong");
  CHECK(inner.closure->function->source == stop.line("inner"));
  CHECK(inner.closure->context->refcounts->strong == 2);
  CHECK(stop.show("nested.inner.count").value == 3);
  CHECK(stop.show("twinA")["count"].value == 3);
  CHECK(stop.show("twinB")["real"].value == 1.5);
  CHECK(stop.show("twinB").closure->function->source == stop.line("twins"));
}

TEST_CASE("type gives a block's parameters and result", "[blocks][type]") {
  EACH_BUILD(build);
  auto stop = at(build);
  Json type = stop.type("makeTriple");
  REQUIRE(type["parameters"].elements().size() == 2);
  CHECK(type["parameters"].at(0)["type"] == "double");
  CHECK(withoutSpaces(type["parameters"].at(1)["type"].text()) == "constchar*");
  CHECK_THAT(type["result"].text(), mentions("Triple"));
  CHECK(type["convention"] == "block");
  CHECK(stop.show("makeTriple")["count"].value == 3);
}

TEST_CASE("memory explains a block's header and captures", "[blocks][memory]") {
  EACH_BUILD(build);
  auto stop = at(build);
  uint64_t block = stop.printedAddress("onHeap");
  Json memory = stop.memory("onHeap");
  CHECK(entryAt(memory["regions"], block)["size"] == stop.printedNumber("size"));
  CHECK_THAT(meaningAt(memory, block), mentions("isa"));
  CHECK_THAT(meaningAt(memory, block + 8), mentions("flags"));
  CHECK(rawAt(memory, block + 16) == stop.printedAddress("invoke"));
  CHECK_THAT(meaningAt(memory, block + 24), mentions("descriptor"));
  CHECK_THAT(meaningAt(memory, stop.show("onHeap")["ratio"].address), mentions("ratio"));
  CHECK_THAT(stop.output("closure memory onHeap"), mentions("i12@?0i8"));
}

TEST_CASE("a heap block counts its references", "[blocks]") {
  EACH_BUILD(build);
  CHECK(at(build).show("onHeap").closure->context->refcounts->strong == 1);
  CHECK(at(build).show("thrice").closure->context->refcounts->strong == 3);
  CHECK(at(build, "after copying").show("thrice").closure->context->refcounts->strong == 2);
}

TEST_CASE("a __block variable is followed from the stack to the heap", "[blocks]") {
  EACH_BUILD(build);
  auto checkTotal = [](const Stop &stop, const char *block, const char *storage) {
    CAPTURE(block);
    Value total = stop.show(block)["total"];
    CHECK(total.mode == "box");
    CHECK(total.value == stop.printedNumber("total"));
    CHECK(total.address == stop.printedAddress("total's address"));
    CHECK(total.box->storage == storage);
  };
  checkTotal(at(build), "adder", "stack");

  // The stack block still points at the old cell, which holds a stale value.
  auto stop = at(build, "after copying");
  for (const char *block : {"adder", "addCopy", "reader"})
    checkTotal(stop, block, "heap");
  CHECK(stop.show("addCopy.sums.b").value == 5);
}

TEST_CASE("a __block cell is read whatever malloc left in its first word", "[blocks]") {
  auto stop = at({"-O0", BlocksRuntime::Debian}, "after copying");
  stop.move("memory write --size 8 " + hex(stop.show("addCopy")["total"].box->address) +
            " 0x55555556e");
  CHECK(stop.show("addCopy")["total"].value == stop.printedNumber("total"));
}

TEST_CASE("a __block variable can be named in its own frame", "[blocks]") {
  auto stop = at({"-O0", BlocksRuntime::Debian}, "after copying");
  CHECK(stop.show("total").value == stop.printedNumber("total"));
}

TEST_CASE("a non-escaping block is on the stack, though its flags say global", "[blocks]") {
  EACH_BUILD(build);
  auto stop = at(build, "holding a non-escaping block");
  Value block = stop.show("borrowed");
  CHECK(block.closure->function->source == stop.line("non-escaping"));
  CHECK(block.closure->context->storage == "stack");
  CHECK(block["count"].value == 4);
  CHECK(block["total"].value == stop.printedNumber("total"));
  CHECK(stop.type("borrowed")["escaping"] == false);
}

TEST_CASE("without -g a block still has its function, size and signature", "[blocks][builds]") {
  auto stop = debug(blocksProgram("blocks/blocks.c", {"-g0"})).runToSymbol("callNow");
  std::string what = "--object " + stop.printed("onHeap");
  Value block = stop.show(what);
  CHECK(block.closure->function->name == "block in main");
  CHECK(block.closure->function->json["line"].isNull());
  CHECK(block.closure->context->size == stop.printedNumber("size"));
  CHECK(stop.type(what)["result"] == "int");
  CHECK_THAT(stop.output("closure show " + what), mentions("-g"));
}
