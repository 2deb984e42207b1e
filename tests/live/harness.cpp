// The other tests trust the harness to tell success from failure and to stop where it says.
#include "support/debug.h"

using namespace live;

TEST_CASE("the harness tells a command's success from its failure", "[harness]") {
  Lldb lldb;
  Reply good = lldb.run("version");
  CHECK(good.succeeded);
  CHECK_THAT(good.output, mentions("lldb"));
  CHECK(good.error.empty());

  Reply bad = lldb.run("frame select 0");
  CHECK_FALSE(bad.succeeded);
  CHECK(bad.output.empty());
  CHECK_THAT(bad.error, mentions("error: "));
}

TEST_CASE("the harness fails a test whose LLDB has gone", "[harness]") {
  Lldb lldb;
  CHECK_THROWS_WITH(lldb.start("quit"), mentions("exited"));
  CHECK_FALSE(lldb.isAlive());
}

TEST_CASE("the harness reaches markers in any order", "[harness]") {
  auto program = debug("swift/counter.swift");
  CHECK(program.runTo("after two calls").printedNumber("total") == 25);
  CHECK(program.runTo("before any call").printedNumber("total") == 0);
  CHECK(program.runTo("after one call").printedNumber("total") == 10);
}
