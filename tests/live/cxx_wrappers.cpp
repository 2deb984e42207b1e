// The relatives of std::function.
#include "support/debug.h"

using namespace live;

namespace {

Stop allMade(Toolchain toolchain) {
  Arguments flags{"-std=c++23", "-DBOOST_NO_CXX98_FUNCTION_BASE",
                  "-idirafter/usr/lib/llvm-19/include", "/usr/lib/llvm-19/lib/libLLVMSupport.a"};
  return debug(cxxProgram(toolchain, {"cxx/wrappers.cpp"}, flags)).runTo("all made");
}

Names owningWrappers(Toolchain toolchain) {
  Names names{"stdFunction", "packagedTask", "boostFunction", "anyInvocable", "uniqueFunction"};
  if (toolchain != Toolchain::ClangWithLibcxx)
    names.emplace_back("moveOnlyFunction");
  return names;
}

void checkContents(const Stop &stop, const std::string &holder) {
  Value small = stop.show(holder + ".small"), large = stop.show(holder + ".large");
  CHECK(small.closure->function->source == stop.line("small"));
  CHECK(small["mark"].value == 11);
  CHECK(large.closure->function->source == stop.line("large"));
  CHECK(large["mark"].value == 22);
  CHECK(large["last"].value == 5);
  CHECK(stop.show(holder + ".pointer").closure->function->source == stop.line("announce"));

  Json type = stop.type(holder + ".small");
  CHECK(withoutSpaces(type["parameters"].at(0)["type"].text()) == "constchar*");
  CHECK(type["result"] == "int");
  CHECK_THAT(stop.output("closure memory " + holder + ".large"), mentions("last"));
}

} // namespace

TEST_CASE("each owning wrapper shows what it holds", "[cxx][wrappers]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = allMade(toolchain);
  for (const std::string &holder : owningWrappers(toolchain)) {
    CAPTURE(holder);
    checkContents(stop, holder);
    CHECK(stop.show(holder + ".empty").json["closure"].isNull());
  }
}

TEST_CASE("each owning wrapper says where its lambda is", "[cxx][wrappers]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = allMade(toolchain);
  for (const std::string &holder : owningWrappers(toolchain))
    for (const std::string &path : {holder + ".small", holder + ".large"}) {
      CAPTURE(path);
      Value fn = stop.show(path);
      uint64_t mark = stop.printedAddress(path), size = stop.printedNumber(holder + " size");
      CHECK(fn["mark"].address == mark);
      CHECK(fn.closure->context->storage == (mark - fn.address < size ? "inline" : "heap"));
    }
}

TEST_CASE("a borrowing wrapper shows a lambda on the stack", "[cxx][wrappers]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = allMade(toolchain);
  for (const std::string holder : {"abslRef", "llvmRef"}) {
    CAPTURE(holder);
    checkContents(stop, holder);
    Value large = stop.show(holder + ".large");
    CHECK(large["mark"].address == stop.printedAddress("borrowed large"));
    CHECK(large.closure->context->storage == "stack");
  }
  CHECK(stop.show("emptyRef").json["closure"].isNull());
}

TEST_CASE("wrappers of three libraries around one lambda", "[cxx][wrappers]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = allMade(toolchain);
  Value fn = stop.show("layered");
  CHECK(fn.closure->function->source == stop.line("large"));
  CHECK(fn["mark"].value == 22);
  CHECK(fn.closure->thunks >= 2);
}

TEST_CASE("a move-only wrapper, moved from or with a qualified signature", "[cxx][wrappers]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = allMade(toolchain);
  CHECK(stop.show("movedFrom").json["closure"].isNull());
  CHECK(stop.show("movedTo")["mark"].value == 33);
  Value qualified = stop.show("qualified");
  CHECK(qualified.closure->function->source == stop.line("qualified"));
  CHECK(qualified["only"].value == 44);
}
