#include "render/json.h"

#include "core/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>

#include <cmath>

namespace closure {
namespace {

constexpr int schema = 1;

std::string asUnicode(llvm::StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

/// JSON lets DEL and the controls above it stand as they are, but this JSON goes to a terminal.
std::string withoutControls(std::string json) {
  if (llvm::all_of(json, llvm::isPrint))
    return json;
  std::string result;
  llvm::StringRef text = json;
  for (const llvm::UTF8 *next = text.bytes_begin(); next != text.bytes_end();) {
    const llvm::UTF8 *start = next;
    llvm::UTF32 code = 0;
    if (llvm::convertUTF8Sequence(&next, text.bytes_end(), &code, llvm::lenientConversion) !=
        llvm::conversionOK)
      next = start + 1;
    if (isControl(code))
      result += "\\u" + hex(code, 4).substr(2);
    else
      result.append(start, next);
  }
  return result;
}

} // namespace

void Json::text(llvm::StringRef key, llvm::StringRef content) {
  if (content.empty())
    attribute(key, nullptr);
  else if (llvm::json::isUTF8(content))
    attribute(key, content);
  else
    attribute(key, asUnicode(content));
}

void Json::textIfAny(llvm::StringRef key, llvm::StringRef content) {
  if (!content.empty())
    text(key, content);
}

void Json::address(llvm::StringRef key, std::optional<Address> where) {
  text(key, where ? hex(*where) : "");
}

void Json::texts(llvm::StringRef key, const std::vector<std::string> &list) {
  attributeArray(key, [&] {
    for (const std::string &item : list)
      value(asUnicode(item));
  });
}

void Json::functionFields(const Function &function) {
  text("name", function.name);
  text("file", function.file);
  attribute("line", function.line ? std::optional(function.line) : std::nullopt);
  address("address", function.address);
}

void Json::function(llvm::StringRef key, const Function &function) {
  attributeObject(key, [&] { functionFields(function); });
}

void Json::objectOf(llvm::StringRef key, const closure::Object &object) {
  attributeObject(key, [&] {
    address("address", object.address);
    text("kind", object.kind);
    attribute("storage", nameOf(object.storage));
    attribute("size", object.size);
    if (object.metadata)
      address("metadata", object.metadata);
    attribute("state", nameOf(object.state));
    if (const std::optional<RefCounts> &counts = object.refCounts)
      attributeObject("refcounts", [&] {
        attribute("strong", counts->strong);
        attribute("unowned", counts->unowned);
        attribute("weak", counts->weak);
        attribute("side_table", counts->sideTable.has_value());
        if (counts->sideTable)
          address("side_table_address", counts->sideTable);
      });
  });
}

void Json::scalar(const Scalar &scalar) {
  std::visit(
      llvm::makeVisitor([](std::monostate) {},
                        [&](const std::string &string) { attribute("value", asUnicode(string)); },
                        [&](double real) {
                          attributeBegin("value");
                          rawValue(std::isfinite(real) ? decimal(real) : "null");
                          attributeEnd();
                        },
                        [&](auto whole) { attribute("value", whole); }),
      scalar);
}

void Json::closureFields(const Value &value) {
  const Closure &closure = *value.closure;
  text("language", closure.language);
  function("function", closure.function);
  if (!closure.candidates.empty())
    objects("candidates", closure.candidates, [&](const Function &each) { functionFields(each); });
  address("entry", closure.entry);
  attribute("thunks", closure.thunks);
  if (closure.context)
    objectOf("context", *closure.context);
  else
    attribute("context", nullptr);
  if (!closure.generics.empty())
    attributeObject("generics", [&] {
      for (const auto &[parameter, argument] : closure.generics)
        text(asUnicode(parameter), argument);
    });
  for (const auto &[key, content] : closure.traits)
    text(key, content);
  values("captures", value.children);
  if (!closure.notes.empty())
    texts("notes", closure.notes);
}

void Json::valueFields(const Value &value) {
  text("name", value.name);
  text("type", value.type == "?" ? "" : value.type);
  textIfAny("dynamic_type", value.dynamicType);
  address("address", value.address);
  text("summary", value.summary);
  scalar(value.scalar);
  textIfAny("case", value.enumCase);
  if (value.mode)
    attribute("mode", nameOf(*value.mode));
  if (value.object)
    objectOf("object", *value.object);
  if (value.box)
    objectOf("box", *value.box);
  if (!value.sharedWith.empty())
    texts("shared_with", value.sharedWith);
  if (value.shape == Shape::Elements || value.shape == Shape::Entries)
    attribute("count", value.count);
  if (value.closure)
    attributeObject("closure", [&] { closureFields(value); });
  else if (value.isCallable)
    attribute("closure", nullptr);
  if (!value.closure && value.shape != Shape::Leaf && value.link.empty())
    values("children", value.children);
  textIfAny("link", value.link);
  textIfAny("unavailable", value.unavailable);
  if (value.truncated)
    attribute("truncated", true);
}

void Json::values(llvm::StringRef key, const std::vector<Value> &values) {
  objects(key, values, [&](const Value &value) { valueFields(value); });
}

void Json::words(const std::vector<WordRegion> &regions) {
  attributeArray("words", [&] {
    for (const WordRegion &region : regions)
      for (const Word &word : region.words)
        object([&] {
          address("address", word.address);
          text("raw", word.raw ? hex(*word.raw, word.size * 2) : "");
          std::vector<std::string> notes;
          notes.reserve(word.notes.size());
          for (const Word::Note &note : word.notes)
            notes.push_back(note.label + (note.meaning.empty() ? "" : ": " + note.meaning));
          text("meaning", llvm::join(notes, "; "));
        });
  });
  objects("regions", regions, [&](const WordRegion &region) {
    text("title", region.title);
    address("address", region.address);
    attribute("size", region.size);
    if (region.extent) {
      attribute("stride", region.extent->stride());
      attribute("alignment", region.extent->alignment);
    }
    if (region.truncated)
      attribute("truncated", true);
  });
}

void Json::signature(llvm::StringRef key, const Signature &signature) {
  attributeObject(key, [&] {
    text("text", signature.text);
    objects("parameters", signature.parameters, [&](const Signature::Parameter &parameter) {
      text("type", parameter.type);
      texts("modifiers", parameter.modifiers);
    });
    text("result", signature.result);
    attribute("throws", signature.throws);
    attribute("async", signature.async);
    attribute("escaping", signature.escaping);
    attribute("sendable", signature.sendable);
    text("convention", signature.convention);
    textIfAny("thrown", signature.thrown);
    textIfAny("global_actor", signature.globalActor);
    attribute("isolated_any", signature.isolatedAny);
    attribute("sending_result", signature.sendingResult);
  });
}

std::string jsonDocument(llvm::function_ref<void(Json &)> write) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  stream.SetBuffered();
  Json json(stream);
  json.object([&] {
    json.attribute("schema", schema);
    write(json);
  });
  stream.flush();
  return withoutControls(std::move(text)) + "\n";
}

} // namespace closure
