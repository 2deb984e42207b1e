// Values of each kind, named directly.
#include "support/debug.h"

#include <limits>
#include <map>
#include <set>

using namespace live;

namespace {

Stop at(const std::string &marker) { return debug("swift/values.swift").runTo(marker); }

std::vector<int64_t> integersOf(const Value &collection) {
  std::vector<int64_t> result;
  result.reserve(collection.children.size());
  for (const Value &element : collection.children)
    result.push_back(element.value.integer());
  return result;
}

} // namespace

TEST_CASE("integers keep their width and sign", "[swift][values]") {
  auto stop = at("scalars");
  CHECK(stop.show("int").type == "Int");
  CHECK(stop.show("int").value == -42);
  CHECK(stop.show("int").summary == "-42");
  CHECK(stop.show("int8").type == "Int8");
  CHECK(stop.show("int8").value == -128);
  CHECK(stop.show("uint16").value == 65535);
  CHECK(stop.show("int32").value == -70000);
  CHECK(stop.show("uint64").summary == std::to_string(std::numeric_limits<uint64_t>::max()));
}

TEST_CASE("floating point and Bool", "[swift][values]") {
  auto stop = at("scalars");
  CHECK(stop.show("double").value == 2.5);
  CHECK(stop.show("float").type == "Float");
  CHECK(stop.show("float").value == -0.25);
  CHECK_THAT(stop.show("infinite").summary, mentions("inf"));
  CHECK(stop.show("yes").value == true);
  CHECK(stop.show("no").value == false);
}

TEST_CASE("small, literal and native strings", "[swift][values]") {
  auto stop = at("strings");
  CHECK(stop.show("empty").value == "");
  CHECK(stop.show("small").type == "String");
  CHECK(stop.show("small").value == "hello");
  CHECK(stop.show("fullSmall").value == "fifteen letters");
  CHECK(stop.show("literal").value == "a literal that is too long to be small");
  CHECK(stop.show("native").value == "abababababababababababab");
  CHECK(stop.show("character").type == "Character");
  CHECK(stop.show("character").value == "é");
  CHECK(stop.show("substring").type == "Substring");
  CHECK(stop.show("substring").value == "literal");
}

TEST_CASE("a string's summary is a Swift literal on one line", "[swift][values]") {
  Value text = at("strings").show("escaped");
  CHECK(text.value == "tab\t\"quoted\"\nnext");
  CHECK(text.summary == R"("tab\t\"quoted\"\nnext")");
}

TEST_CASE("names and text may be in any script", "[swift][values]") {
  auto stop = at("strings");
  CHECK(stop.show("world").value == "héllo, 世界 🌍 and then some");
  CHECK(stop.show("größe").type == "Größe");
  CHECK(stop.show("größe.幅").value == 12);
}

TEST_CASE("an Optional shows what it holds, with no extra level", "[swift][values]") {
  auto stop = at("aggregates");
  CHECK(stop.show("some").type == "Int?");
  CHECK(stop.show("some").value == 5);
  CHECK(stop.show("someText").value == "here");
  CHECK(stop.show("none").summary == "nil");
  CHECK_FALSE(stop.show("none").value.exists());
  CHECK(stop.show("noDog").type == "Dog?");
  CHECK(stop.show("noDog").summary == "nil");
}

TEST_CASE("nested Optionals", "[swift][values]") {
  auto stop = at("aggregates");
  CHECK(stop.show("twice").type == "Int??");
  CHECK(stop.show("twice").value == 8);
  CHECK(stop.show("outerNil").summary == "nil");
  CHECK_THAT(stop.show("innerNil").summary, mentions("nil"));
  CHECK(stop.show("innerNil").summary != stop.show("outerNil").summary);
}

TEST_CASE("tuples and structs", "[swift][values]") {
  auto stop = at("aggregates");
  Value tuple = stop.show("tuple");
  CHECK(tuple.type == "(Int, String)");
  CHECK(tuple.at(0).value == 1);
  CHECK(tuple.at(1).value == "two");
  Value labelled = stop.show("labelled");
  CHECK(labelled.type == "(width: Int, ratio: Double)");
  CHECK(labelled["ratio"].value == 1.5);
  Value point = stop.show("point");
  CHECK(point.type == "Point");
  CHECK(point.names() == Names{"x", "y"});
  CHECK(point["y"].value == -4);
  CHECK(point["y"].address == point.address + 8);
}

TEST_CASE("a class lists inherited fields first", "[swift][values]") {
  auto stop = at("aggregates");
  Value dog = stop.show("dog");
  CHECK(dog.type == "Dog");
  CHECK(dog.names() == Names{"legs", "name", "tricks"});
  CHECK(dog["legs"].value == 4);
  CHECK(dog["name"].value == "Rex");
  CHECK(dog["tricks"].value == 3);
  CHECK(dog.object->kind == "class");
  CHECK(dog.object->address == stop.printedAddress("dog"));
  CHECK(dog.object->metadata == stop.printedAddress("dog metadata"));
  CHECK(dog.object->size == 48);
}

TEST_CASE("a reference back to something shown is a link", "[swift][values]") {
  Value ring = at("aggregates").show("ring");
  CHECK(ring["next"]["label"].value == 2);
  Value back = ring["next"]["next"];
  CHECK(back.link == "ring");
  CHECK(back.children.empty());
}

TEST_CASE("arrays and slices", "[swift][values]") {
  auto stop = at("collections");
  Value array = stop.show("array");
  CHECK(array.type == "[Int]");
  CHECK(array.names() == Names{"[0]", "[1]", "[2]"});
  CHECK(integersOf(array) == std::vector<int64_t>{10, 20, 30});
  CHECK(stop.show("emptyArray").type == "[String]");
  CHECK(stop.show("emptyArray").children.empty());
  CHECK(stop.show("nested").type == "[[Int]]");
  CHECK(stop.show("nested[1][0]").value == 2);
  CHECK(stop.show("contiguous").type == "ContiguousArray<Int8>");
  CHECK(integersOf(stop.show("contiguous")) == std::vector<int64_t>{1, 2});
  CHECK(stop.show("slice").type == "ArraySlice<Int>");
  CHECK(integersOf(stop.show("slice")) == std::vector<int64_t>{20, 30});
}

TEST_CASE("dictionaries and sets", "[swift][values]") {
  auto stop = at("collections");
  Value dictionary = stop.show("dictionary");
  CHECK(dictionary.type == "[String: Int]");
  std::map<std::string, int64_t> entries;
  for (const Value &entry : dictionary.children)
    entries[entry["key"].value.text()] = entry["value"].value.integer();
  CHECK(entries == std::map<std::string, int64_t>{{"one", 1}, {"two", 2}, {"three", 3}});
  CHECK(stop.show("emptyDictionary").children.empty());

  CHECK(stop.show("set").type == "Set<Int>");
  std::vector<int64_t> members = integersOf(stop.show("set"));
  CHECK(std::multiset(members.begin(), members.end()) == std::multiset<int64_t>{4, 5, 6});
}

TEST_CASE("ranges read as in the source", "[swift][values]") {
  auto stop = at("collections");
  CHECK(stop.show("range").type == "Range<Int>");
  CHECK(stop.show("range").summary == "2..<7");
  CHECK(stop.show("closedRange").summary == "1...3");
}

TEST_CASE("enums with no payload and with one", "[swift][values]") {
  auto stop = at("enums");
  CHECK(stop.show("direction").caseName == "south");
  CHECK(stop.show("direction").children.empty());
  CHECK(stop.show("broken").caseName == "broken");
  CHECK(stop.show("reading").caseName == "value");
  CHECK(stop.show("reading").at(0).value == 12);
}

TEST_CASE("enums with many payloads", "[swift][values]") {
  auto stop = at("enums");
  CHECK(stop.show("quit").caseName == "quit");
  CHECK(stop.show("code").at(0).value == -7);
  CHECK(stop.show("text").at(0).value == "hi");
  CHECK(stop.show("flag").at(0).value == true);
  CHECK(stop.show("move").caseName == "move");
  CHECK(stop.show("move")["y"].value == 2);
  CHECK(stop.show("result").type == "Result<Int, Failure>");
  CHECK(stop.show("result").caseName == "failure");
  CHECK(stop.show("result").at(0)["code"].value == 9);
}

TEST_CASE("a tag in a pointer's spare bits is not part of the pointer", "[swift][values]") {
  Value side = at("enums").show("side");
  CHECK(side.caseName == "right");
  CHECK(side.at(0)["tricks"].value == 3);
}

TEST_CASE("an indirect enum is followed through its boxes", "[swift][values]") {
  Value tree = at("enums").show("tree");
  CHECK(tree.caseName == "branch");
  CHECK(tree.at(0).caseName == "leaf");
  CHECK(tree.at(0).at(0).value == 1.5);
  CHECK(tree.at(1).at(0).value == 2.5);
}

TEST_CASE("an existential shows the value inside it", "[swift][values]") {
  auto stop = at("existentials");
  CHECK(stop.show("anyInt").value == 12);
  CHECK(stop.show("anyObject")["tricks"].value == 3);
  CHECK(stop.show("inline")["y"].value == 2);
  CHECK(stop.show("boxed")["bottom"].value == 4);
  CHECK(stop.show("error")["code"].value == 3);
}

TEST_CASE("references and metatypes show their dynamic type", "[swift][values]") {
  auto stop = at("existentials");
  CHECK(stop.show("animal").names() == Names{"legs", "name", "tricks"});
  CHECK_THAT(stop.show("metatype").summary, mentions("Point"));
}

TEST_CASE("key paths, actors and pointers", "[swift][values]") {
  auto stop = at("others");
  CHECK_THAT(stop.show("keyPath").type, mentions("KeyPath<Point, Int>"));
  CHECK_THAT(stop.show("keyPath").summary, mentions(".y"));
  CHECK(stop.show("account")["balance"].value == 77);
  CHECK(stop.show("pointer").type == "UnsafeMutablePointer<Int>");
  CHECK_THAT(stop.show("pointer").summary, mentions(stop.printed("pointer")));
  CHECK_THAT(stop.show("raw").summary, mentions(stop.printed("pointer")));
}

TEST_CASE("generic, private and local types", "[swift][values]") {
  auto stop = at("others");
  CHECK(stop.show("pair").type == "Pair<Int, [String]>");
  CHECK(stop.show("pair.second[0]").value == "x");
  CHECK(stop.show("crate").type == "Crate<Double>");
  CHECK(stop.show("crate").names() == Names{"legs", "name", "content"});
  CHECK(stop.show("crate.content").value == 2.5);
  CHECK(stop.show("secret").type == "Secret");
  CHECK(stop.show("secret.pin").value == 1234);
  CHECK_THAT(stop.show("local").type, mentions("Local"));
  CHECK(stop.show("local.depth").value == 2);
}

TEST_CASE("Foundation's Data, Date, URL and UUID", "[swift][values][foundation]") {
  Value fn = debug("swift/foundation.swift").runTo("all made").show("holder");
  CHECK(fn["smallData"].type == "Data");
  CHECK_THAT(fn["smallData"].summary, mentions("3 bytes"));
  CHECK_THAT(fn["largeData"].summary, mentions("100 bytes"));
  CHECK_THAT(fn["date"].summary, mentions("2001-09-09") && mentions("01:46:40"));
  CHECK_THAT(fn["url"].summary, mentions("https://example.com/path?q=1"));
  CHECK_THAT(fn.at(4).summary, mentions("E621E1F8-C36C-495A-93FC-0C247A3E6E5F"));
}
