#include "debuginfo/source_language.h"

#include "debuginfo/die.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>

namespace closure {
namespace {

struct Global {
  Image *image;
  Die die;
  SourceLanguage *language;
  std::vector<std::string> qualifiers;
};

/// Reading a library's DWARF is slow, so its symbols are asked first. Swift's names can be
/// compressed or encoded, and so be in no symbol.
bool mayDefine(Image &image, llvm::StringRef name) {
  return image.isUsable() &&
         (image.section("swift5_typeref").size() > 0 || image.module().symbols().mentions(name));
}

std::string spelled(llvm::ArrayRef<Step> names) {
  return llvm::join(llvm::map_range(names, [](const Step &step) { return step.text; }), ".");
}

[[noreturn]] void explainMissing(const Scope *scope, const std::string &name) {
  if (scope && !scope->function)
    fail("no variable named '{0}': this frame's code{1} has no debug information. Select another "
         "frame, build with -g, or use --address or --object",
         name, scope->image ? " in " + scope->image->name : "");
  bool isSwift = scope && languageOf(scope->function) == llvm::dwarf::DW_LANG_Swift;
  fail("no variable named '{0}' in this frame or among the globals. List the frame's closures "
       "with `closure show`, or select another frame{1}",
       name,
       isSwift ? ". Swift makes no closure for a `let` that is only ever called directly" : "");
}

} // namespace

SourceLanguage *Languages::readerOf(Die die) {
  for (SourceLanguage &language : each())
    if (die && language.reads(die))
      return &language;
  return nullptr;
}

std::string Languages::symbolNameAt(Address address) {
  Image *image = program.imageAt(address);
  std::optional<Symbol> symbol = image && image->isUsable()
                                     ? image->module().symbols().containing(image->toFile(address))
                                     : std::nullopt;
  if (!symbol)
    return hex(address);
  for (SourceLanguage &language : each())
    if (auto name = attempt([&] { return language.displayName(symbol->name); }); name && *name)
      return **name;
  return llvm::demangle(symbol->name);
}

std::vector<Slot> Languages::variables(const Scope &scope) {
  SourceLanguage *language = readerOf(scope.function);
  if (!language)
    return {};
  std::vector<Die> dies = scope.variables();
  llvm::StringMap<Die> visible;
  for (Die die : dies)
    visible[nameOf(die)] = die;
  std::vector<Slot> slots;
  for (Die die : dies)
    if (!nameOf(die).empty() && visible[nameOf(die)] == die)
      slots.push_back(language->variable(scope, die));
  return slots;
}

std::optional<Slot> Languages::findInFrame(const Scope &scope, const Step &first, Reader &reader) {
  SourceLanguage *language = readerOf(scope.function);
  if (!language)
    return std::nullopt;
  for (const std::string &stored : storageNames(first.text))
    if (Die die = scope.variableNamed(stored))
      return language->variable(scope, die);
  for (const Slot &owner : language->implicitOwners(scope))
    if (std::optional<Slot> member = memberNamed(reader.open(owner), first.text))
      return member;
  return std::nullopt;
}

std::optional<Slot> Languages::findGlobal(const Scope *scope, llvm::ArrayRef<Step> names) {
  const std::string &name = names.back().text;
  std::vector<Global> found;
  auto consider = [&](Image &image, llvm::ArrayRef<Die> dies) {
    for (Die die : dies) {
      SourceLanguage *language = readerOf(die);
      if (!language)
        continue;
      std::vector<std::string> qualifiers = language->qualifiersOf(die);
      if (llvm::equal(
              llvm::ArrayRef(qualifiers).take_back(names.size() - 1),
              llvm::map_range(names.drop_back(), [](const Step &step) { return step.text; })))
        found.push_back({&image, die, language, std::move(qualifiers)});
    }
  };
  if (scope && scope->function)
    consider(*scope->image, scope->image->module().debugInfo().globalsNamed(
                                *scope->function.getDwarfUnit(), name));
  for (Image &image : program.images())
    if (found.empty() && mayDefine(image, name))
      consider(image, image.module().debugInfo().globalsNamed(name));
  if (found.empty())
    return std::nullopt;

  auto depth = [](const Global &global) { return global.qualifiers.size(); };
  const Global &best = *std::ranges::min_element(found, {}, depth);
  auto slotOf = [&](const Global &global) {
    return global.language->variable(Scope(program, *global.image), global.die);
  };
  Slot slot = slotOf(best);
  for (const Global &other : found)
    if (depth(other) == depth(best) && slotOf(other).place.address() != slot.place.address())
      fail("several globals are named '{0}'. Name its type or namespace too, as in {1}.{2}, or "
           "select a frame in its file",
           spelled(names), llvm::join(best.qualifiers, "."), name);
  return slot;
}

Slot Languages::find(const Scope *scope, llvm::StringRef path, Reader &reader) {
  std::vector<Step> parsed = parsePath(path);
  llvm::ArrayRef<Step> steps = parsed;
  std::optional<Slot> root = scope ? findInFrame(*scope, steps[0], reader) : std::nullopt;
  size_t used = root ? 1 : 0;
  constexpr size_t maxQualifiers = 8;
  while (!root && used < std::min(steps.size(), maxQualifiers) && !steps[used].isSubscript)
    root = findGlobal(scope, steps.take_front(++used));
  if (!root)
    explainMissing(scope, steps[0].text);
  root->name = spelled(steps.take_front(used));
  return dereference(follow(std::move(*root), steps.drop_front(used), reader), path, reader);
}

} // namespace closure
