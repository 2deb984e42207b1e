// Lambdas inside std::function: their code, their captures and where they are stored.
#include "support/debug.h"
#include "support/words.h"

using namespace live;

namespace {

Stop at(Toolchain toolchain, const std::string &marker = "all made") {
  return debug(cxxProgram(toolchain, {"cxx/lambdas.cpp"})).runTo(marker);
}

std::set<std::string> namesOf(const Value &value) {
  Names names = value.names();
  return {names.begin(), names.end()};
}

} // namespace

TEST_CASE("a lambda shows its line and the function around it", "[cxx][lambdas]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = at(toolchain);
  Value fn = stop.show("byCopy");
  CHECK(fn.closure->language == "c++");
  CHECK(fn.address == stop.printedAddress("byCopy"));
  CHECK(fn.closure->function->source == stop.line("by copy"));
  CHECK(fn.closure->function->name == "lambda in main");
  CHECK_THAT(stop.show("byThis").closure->function->name, mentions("lambda in Widget::start"));
  CHECK_THAT(stop.output("closure show byCopy"), mentions("lambdas.cpp:") && mentions("count"));

  Value plain = stop.show("plain");
  CHECK(plain.closure->function->source == stop.line("plain"));
  CHECK(plain.closure->captures.empty());
}

TEST_CASE("a copy keeps the old value and a reference sees the new", "[cxx][lambdas]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = at(toolchain);
  for (const char *name : {"byCopy", "allCopied"}) {
    Value count = stop.show(name)["count"];
    CHECK(count.mode == "value");
    CHECK(count.type == "int");
    CHECK(count.value == 3);
  }
  for (const char *name : {"byReference", "allReferenced"}) {
    Value count = stop.show(name)["count"];
    CHECK(count.mode == "reference");
    CHECK(count.value == 4);
  }
  CHECK_THAT(stop.output("closure memory byReference"),
             mentions(hex(stop.printedAddress("count")).substr(2)));
}

TEST_CASE("a global is no capture, but an unused variable in the list is", "[cxx][lambdas]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = at(toolchain);
  for (const char *name : {"allCopied", "allReferenced", "unused"})
    CHECK(namesOf(stop.show(name)) == std::set<std::string>{"count", "ratio"});
}

TEST_CASE("init-captures have the names that the source gives them", "[cxx][lambdas]") {
  EACH_TOOLCHAIN(toolchain);
  Value fn = at(toolchain).show("initialised");
  CHECK(fn.names() == Names{"twice", "total", "__reserved"});
  CHECK(fn["twice"].value == 6);
  CHECK(fn["total"].mode == "reference");
  CHECK(fn["total"].value == 77);
  CHECK(fn["__reserved"].value == 9);
}

TEST_CASE("this refers to the object and *this copies it", "[cxx][lambdas]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = at(toolchain);
  Value pointer = stop.show("byThis"), copy = stop.show("byStarThis");
  CHECK(pointer.closure->function->source == stop.line("this"));
  CHECK(pointer["this"].mode == "reference");
  CHECK(pointer["this"]["id"].value == 42);
  CHECK(copy.closure->function->source == stop.line("star this"));
  CHECK(copy["this"].mode == "value");
  CHECK(copy["this"]["id"].value == 41);
  CHECK(stop.show("byThis.this->name").value == "door");
}

TEST_CASE("smart pointers are strong and weak captures", "[cxx][lambdas]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = at(toolchain);
  Value fn = stop.show("onHeap");
  CHECK(fn.closure->function->source == stop.line("large"));
  CHECK(fn.names() == Names{"count", "title", "owner", "observer"});
  CHECK(fn["title"].type == "std::string");
  CHECK(fn["title"].value == "a title too long to be stored in the string itself");
  CHECK(fn["owner"].mode == "strong");
  CHECK(fn["owner"].value == 5);
  CHECK(fn["owner"].object->refcounts->strong == stop.printedNumber("owners"));
  CHECK(fn["observer"].mode == "weak");
}

TEST_CASE("a lambda is stored inline or on the heap", "[cxx][lambdas]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = at(toolchain);
  CHECK(stop.show("byCopy").closure->context->storage == "inline");
  CHECK(stop.show("onHeap").closure->context->storage == "heap");
  CHECK(stop.show("onHeap").closure->context->size >= stop.printedNumber("large size"));

  // It fits in both libraries, but libstdc++ keeps only trivially copyable callables inline.
  Value owning = stop.show("owning");
  CHECK(owning.closure->context->storage ==
        (toolchain == Toolchain::ClangWithLibcxx ? "inline" : "heap"));
  CHECK(owning["kept"].value == 6);
  CHECK(stop.show("aligned")["wide"]["value"].value == 13);
}

TEST_CASE("generic and nested lambdas", "[cxx][lambdas]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = at(toolchain);
  CHECK(stop.show("generic").closure->function->source == stop.line("generic"));
  CHECK(stop.show("generic")["count"].value == 3);

  Value outer = stop.show("outer");
  CHECK(outer.closure->function->source == stop.line("outer"));
  CHECK(outer["inner"].closure->function->source == stop.line("by copy"));
  CHECK(stop.show("outer.inner.count").value == 3);

  Value made = stop.show("madeByLambda");
  CHECK(made.closure->function->source == stop.line("made by a lambda"));
  CHECK_THAT(made.closure->function->name, mentions("main"));
  CHECK(made["next"].value == 4);
}

TEST_CASE("lambdas of templates and overloads are told apart", "[cxx][lambdas]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = at(toolchain);
  CHECK(stop.show("scaleByInt").closure->function->source == stop.line("template"));
  CHECK(stop.show("scaleByInt")["factor"].value == 11);
  CHECK(stop.show("scaleByDouble")["factor"].type == "double");
  CHECK(stop.show("scaleByDouble")["factor"].value == 1.5);
  CHECK(stop.show("offsetByInt").closure->function->source == stop.line("int overload"));
  CHECK(stop.show("offsetByDouble").closure->function->source == stop.line("double overload"));
  CHECK(stop.show("offsetByDouble")["real"].value == 8.5);
}

TEST_CASE("a pack's elements are right, or else unavailable under Clang", "[cxx][lambdas]") {
  EACH_TOOLCHAIN(toolchain);
  Value fn = at(toolchain).show("pack");
  REQUIRE(fn.names() == Names{"args#0", "args#1", "args#2"});
  // Clang's DWARF gives each element the type and offset of the first.
  auto isWithheld = [&](const Value &element) {
    return toolchain != Toolchain::Gcc && !element.unavailable.empty() && !element.value.exists() &&
           element.type != "int";
  };
  CAPTURE(fn.json);
  CHECK((fn.at(0).value == 1 || (toolchain != Toolchain::Gcc && !fn.at(0).unavailable.empty())));
  CHECK((fn.at(1).value == 20000000000 || isWithheld(fn.at(1))));
  CHECK((fn.at(2).value == 2.5 || isWithheld(fn.at(2))));
}

TEST_CASE("a lambda in a variable of its own type is a closure too", "[cxx][lambdas]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = at(toolchain);
  Value fn = stop.show("bare");
  CHECK(fn.closure->function->source == stop.line("bare"));
  CHECK(fn["ratio"].value == 2.5);
  CHECK(fn["count"].value == 4);
}

TEST_CASE("show with no argument lists a C++ frame's closures", "[cxx][lambdas]") {
  EACH_TOOLCHAIN(toolchain);
  std::set<std::string> names;
  for (const Value &value : at(toolchain).showAll())
    names.insert(value.name);
  CHECK(names.contains("byCopy"));
  CHECK(names.contains("bare"));
  CHECK_FALSE(names.contains("title"));
}

TEST_CASE("memory explains a std::function and an inline capture", "[cxx][memory]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = at(toolchain);
  uint64_t start = stop.printedAddress("byCopy");
  Json memory = stop.memory("byCopy");
  CHECK(entryAt(memory["regions"], start)["size"] == stop.printedNumber("Callback size"));
  // libc++ puts a vtable pointer before the callable.
  uint64_t count = start + (toolchain == Toolchain::ClangWithLibcxx ? 8 : 0);
  CHECK(stop.show("byCopy")["count"].address == count);
  CHECK(static_cast<uint32_t>(rawAt(memory, count)) == 3);
  CHECK_THAT(meaningAt(memory, count), mentions("count"));
}

TEST_CASE("memory follows a std::function to the heap", "[cxx][memory]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = at(toolchain);
  Value fn = stop.show("onHeap");
  Json memory = stop.memory("onHeap");
  CHECK_THAT(meaningAt(memory, fn["count"].address), mentions("count"));
  CHECK_THAT(meaningAt(memory, fn["title"].address), mentions("title"));
}

TEST_CASE("type gives the signature of a wrapper or a lambda", "[cxx][type]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = at(toolchain);
  Json wrapper = stop.type("byCopy");
  REQUIRE(wrapper["parameters"].elements().size() == 1);
  CHECK(wrapper["parameters"].at(0)["type"] == "int");
  CHECK(wrapper["result"] == "int");

  Json lambda = stop.type("bare");
  REQUIRE(lambda["parameters"].elements().size() == 2);
  CHECK(lambda["parameters"].at(1)["type"] == "double");
  CHECK(lambda["result"] == "double");
}

TEST_CASE("a mutable lambda shows what its calls have left", "[cxx][lambdas]") {
  EACH_TOOLCHAIN(toolchain);
  CHECK(at(toolchain).show("tally")["sum"].value == 0);
  auto stop = at(toolchain, "after two calls");
  CHECK(stop.show("tally")["sum"].value == stop.printedNumber("sum"));
}

TEST_CASE("an overwritten std::function is not taken for a lambda", "[cxx][lambdas]") {
  EACH_TOOLCHAIN(toolchain);
  auto stop = at(toolchain, "after two calls");
  for (int64_t offset = 0; offset < stop.printedNumber("Callback size"); offset += 8)
    stop.move("memory write --size 8 " + hex(stop.printedAddress("byCopy") + offset) +
              " 0x4141414141414141");
  CHECK_THAT(stop.error("closure show byCopy"), mentions("damaged"));
  Value fn = stop.showAll("byCopy tally")[0];
  CHECK(fn.parts().empty());
  CHECK_FALSE(fn.unavailable.empty());
}
