#include "render/text.h"

#include "core/error.h"
#include "core/text.h"

#include <llvm/ADT/StringExtras.h>

namespace closure {
namespace {

constexpr size_t labelWidth = 9;

void addRow(Lines &lines, unsigned indent, const char *label, Spans spans) {
  spans.insert(spans.begin(), {padded(label, labelWidth), Tone::Faint});
  lines.add(indent, spans);
}

std::string describeContext(const Object &context) {
  constexpr std::array places{"on the heap", "on the stack", "inline", "in static memory"};
  std::string text = hex(context.address) + "  ";
  if (context.kind == "class")
    text += "the captured object itself, ";
  else if (context.kind != "context")
    text += context.kind + ", ";
  if (context.size)
    text += counted(*context.size, "byte") + " ";
  text += places[static_cast<size_t>(context.storage)];
  std::string counts = describeCounts(context, false);
  return counts.empty() ? text : text + ", " + counts;
}

std::string asideOf(const Value &value) {
  std::vector<std::string> parts;
  if (value.box) {
    parts.push_back("box " + hex(value.box->address));
    parts.push_back(describeCounts(*value.box, false));
    if (!value.sharedWith.empty())
      parts.push_back("shared with " + llvm::join(value.sharedWith, " and "));
  } else if (value.mode == Mode::Reference && value.address) {
    parts.push_back("by reference to " + hex(*value.address));
  } else if (value.object && value.object->kind != "storage" && value.link.empty()) {
    parts.push_back(describeCounts(*value.object, false));
  }
  std::erase(parts, "");
  return llvm::join(parts, ", ");
}

void addValue(Lines &lines, const Value &value, unsigned indent);

void addChildren(Lines &lines, const Value &value, unsigned indent) {
  for (const Value &child : value.children)
    addValue(lines, child, indent);
  if (value.children.size() < value.count)
    lines.add(indent, {{format("... {0} more ({1} shows them)", value.count - value.children.size(),
                               value.children.empty() ? "-D" : "-A"),
                        Tone::Faint}});
}

void addClosure(Lines &lines, const Value &value, unsigned indent) {
  const Closure &closure = *value.closure;
  Spans body = describeFunction(closure.function);
  if (closure.function.name.empty() && closure.entry)
    body.emplace_back(", entered at " + hex(*closure.entry));
  addRow(lines, indent, "body", std::move(body));
  for (const Function &candidate : closure.candidates)
    addRow(lines, indent, "may be", describeFunction(candidate));
  std::vector<std::string> generics;
  generics.reserve(closure.generics.size());
  for (const auto &[parameter, argument] : closure.generics)
    generics.push_back(format("{0} = {1}", parameter, argument));
  if (!generics.empty())
    addRow(lines, indent, "where", {llvm::join(generics, ", ")});
  if (closure.thunks > 0)
    addRow(lines, indent, "thunks", {std::to_string(closure.thunks)});
  if (!closure.contextIsUnknown)
    addRow(lines, indent, "context",
           {closure.context ? describeContext(*closure.context) : "none"});
  for (const auto &[label, text] : closure.traits)
    addRow(lines, indent, label.c_str(), {text});
  if (value.count > 0)
    lines.add(indent, {{"captures", Tone::Faint}});
  addChildren(lines, value, indent + 1);
  for (const std::string &note : closure.notes)
    addRow(lines, indent, "note", {{note, Tone::Warning}});
}

void addValue(Lines &lines, const Value &value, unsigned indent) {
  if (value.shape == Shape::Entry && value.children[0].summaryIsWhole) {
    Value entry = value.children[1];
    entry.name = "[" + value.children[0].summary + "]";
    addValue(lines, entry, indent);
    return;
  }
  Spans spans{value.keyword.empty() ? "" : value.keyword + " ", {value.name, Tone::Name}};
  if (!value.type.empty())
    spans.insert(spans.end(), {": ", {abridged(value.type), Tone::Type}});
  bool isClosure = value.closure && value.link.empty();
  bool expands = !value.summaryIsWhole && !value.children.empty();
  std::string text = expands ? value.head : value.summary;
  if (expands && text.empty() && (value.shape == Shape::Elements || value.shape == Shape::Entries))
    text = counted(value.count, "element");
  if (!isClosure && (!text.empty() || !value.dynamicType.empty())) {
    spans.emplace_back(" = ");
    if (!value.dynamicType.empty())
      spans.emplace_back("(" + abridged(value.dynamicType) + ") ", Tone::Type);
    spans.emplace_back(std::move(text), value.unavailable.empty() ? Tone::Plain : Tone::Warning);
  }
  lines.add(indent, spans, asideOf(value));
  if (isClosure)
    addClosure(lines, value, indent + 1);
  else if (expands)
    addChildren(lines, value, indent + 1);
}

const char *yesOrNo(std::optional<bool> flag) {
  if (!flag)
    return "unknown";
  return *flag ? "yes" : "no";
}

/// Nothing if its brackets do not pair, as in an operator's name.
std::optional<std::string> withArgumentsUpTo(llvm::StringRef name, unsigned levels) {
  std::string text;
  unsigned depth = 0;
  char previous = 0;
  for (char c : name) {
    bool closes = c == '>' && previous != '-';
    if (closes && depth-- == 0)
      return std::nullopt;
    if (depth <= levels)
      text += c;
    if (c == '<' && depth++ == levels)
      text += "...";
    previous = c;
  }
  return depth == 0 ? std::optional(text) : std::nullopt;
}

} // namespace

std::string abridged(const std::string &name) {
  constexpr size_t maxLength = 100;
  constexpr unsigned maxLevels = 4;
  std::string text = name;
  for (unsigned levels = maxLevels; text.size() > maxLength && levels > 0; --levels)
    text = withArgumentsUpTo(name, levels).value_or(name);
  if (text.size() <= maxLength)
    return text;
  // The first arguments say the most: the last are allocators and policies.
  llvm::StringRef start = llvm::StringRef(text).take_front(maxLength).rsplit(", ").first;
  if (text.ends_with('>') && start.size() < maxLength && start.count('(') == start.count(')') &&
      start.count('<') == start.count('>') + 1)
    return start.str() + ", ...>";
  return withArgumentsUpTo(name, 0).value_or(name);
}

Spans describeFunction(const Function &function) {
  Spans spans{function.name.empty() ? "unknown" : abridged(function.name)};
  if (std::string location = function.location(); !location.empty())
    spans.insert(spans.end(), {" at ", {location, Tone::Location}});
  return spans;
}

void renderValue(Lines &lines, const Value &value) { addValue(lines, value, 0); }

void renderWords(Lines &lines, const std::vector<WordRegion> &regions) {
  constexpr size_t addressWidth = 16;
  constexpr size_t rawWidth = 20;
  size_t width = 0;
  for (const WordRegion &region : regions)
    for (const Word &word : region.words)
      for (const Word::Note &note : word.notes)
        width = std::max(width, columnsOf(note.label) + 2);
  for (const WordRegion &region : regions) {
    std::string size = counted(region.size, "byte");
    if (region.extent)
      size = format("size {0}, stride {1}, alignment {2}", region.size, region.extent->stride(),
                    region.extent->alignment);
    lines.add(0, {{region.title, Tone::Name}, {"  (" + size + ")", Tone::Faint}});
    for (const Word &word : region.words) {
      std::string start = padded(word.address ? hex(*word.address) : "register", addressWidth) +
                          padded(word.raw ? hex(*word.raw, word.size * 2) : "unreadable", rawWidth);
      for (const Word::Note &note : word.notes)
        lines.add(0, {std::exchange(start, padded("", addressWidth + rawWidth)),
                      {padded(note.label, width), Tone::Type},
                      note.meaning});
    }
    if (region.truncated)
      lines.add(0, {{"... more follows (-A shows it)", Tone::Faint}});
  }
}

void renderSignature(Lines &lines, const std::string &name, const Signature &signature) {
  auto row = [&](const char *label, const std::string &text) {
    constexpr size_t width = 12;
    if (!text.empty())
      lines.add(1, {{padded(label, width), Tone::Faint}, text});
  };
  lines.add(0, {{name, Tone::Name}, ": ", {signature.text, Tone::Type}});
  if (signature.parameters.empty())
    row("parameters", "none");
  for (const Signature::Parameter &parameter : signature.parameters)
    row("parameter", parameter.type + (parameter.modifiers.empty()
                                           ? ""
                                           : "  (" + llvm::join(parameter.modifiers, ", ") + ")"));
  row("result", signature.result + (signature.sendingResult ? "  (sending)" : ""));
  row("throws", signature.thrown.empty() ? yesOrNo(signature.throws) : signature.thrown);
  if (signature.async || signature.sendable) {
    row("async", yesOrNo(signature.async));
    row("escaping", yesOrNo(signature.escaping));
    row("Sendable", yesOrNo(signature.sendable));
  }
  row("isolation", signature.isolatedAny ? "@isolated(any)" : signature.globalActor);
  row("convention", signature.convention);
}

} // namespace closure
